/* The Cargo workspace that a test command runs in: where its programs lie, and its harnesses. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *folders;    /* that may hold a program or its debug info, now or after a build */
    char *output_folder;   /* has the newest build */
    char *missing_feature; /* what to add where a harness lacks its debugger; or NULL */
} Workspace;

/* Outside a workspace the current folder stands for one. */
Workspace workspace_read(char *const *command);
void workspace_clear(Workspace *workspace);
