/* A temporary folder in which the real git makes repositories, apart from the user's settings. */
#pragma once

#include "git/annotator.h"

/* cmocka's set-up and tear-down for a group. */
int sandbox_enter(void **state);
int sandbox_leave(void **state);

/* Makes an empty repository with that name, and goes there. */
void sandbox_init(const char *name);
/* Runs a shell command that must succeed. The output, trimmed, lasts until the sandbox is left. */
const char *shell(const char *command);
/* Commits all that is in the work tree; gives the id. */
const char *commit_all(void);

const Annotation *wait_for_line(Annotator *annotator, const char *file, uint32_t line);
/* Each line's commit, both in the whole file and asked about alone, is the one git blame names. */
void assert_agrees_with_git(const char *file);
