/* What each commit changed, as far as walks have had to find out. Most commits leave a file alone,
 * and the walk for a second file learns that without reading them again. */
#pragma once

#include "base/progress.h"
#include "git/repository.h"

typedef struct ChangeMemo ChangeMemo;

ChangeMemo *change_memo_new(Repository *repository);
void change_memo_free(ChangeMemo *memo);

/* Goes back along first parents for as long as that file surely stays the same, and gives the last
 * commit, which may be `commit` itself. `count` grows by the commits that were passed. */
const git_oid *change_memo_skip(ChangeMemo *memo, const git_oid *commit, const char *path,
                                const Progress *progress, uint64_t *count);
