/* The commits that a revision contains, found only as far back as they are asked about. */
#pragma once

#include "git/repository.h"

typedef struct Ancestry Ancestry;

Ancestry *ancestry_new(Repository *repository, const char *revision, GError **error);
void ancestry_free(Ancestry *ancestry);

/* False for NULL, the work tree. */
bool ancestry_contains(Ancestry *ancestry, const git_commit *commit);
