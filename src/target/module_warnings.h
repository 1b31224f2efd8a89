/* What the user is told of the files that a target could not find. */
#pragma once

#include "target/target.h"

G_BEGIN_DECLS

/* `path` is read from memory instead. */
void warn_of_lost_file(const TargetSetup *setup, const char *path, bool is_local);
void warn_of_wrong_program(const TargetSetup *setup);
/* Says what the user lacks, and what they gave in vain. `program` is NULL where it is not known. */
void warn_of_missing_debug_info(const TargetSetup *setup, const Module *program,
                                bool is_from_memory);

G_END_DECLS
