/* Which files belong to the user's project, and which to what it depends on. */
#pragma once

#include <stdbool.h>

typedef struct Project Project;

/* `main_file` is the source that was compiled into `main`, or NULL. Both paths are copied. */
Project *project_new(const char *main_file, const char *working_directory);
void project_free(Project *project);

/* Of a source file or a shared library. The file system is asked once for each path. */
bool project_is_dependency(Project *project, const char *path);
