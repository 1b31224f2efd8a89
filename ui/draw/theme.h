/* A look for each role, read from a theme's INI text. */
#pragma once

#include "draw/role.h"
#include "draw/style.h"

#include <glib.h>
#include <stdbool.h>

#define THEME_DEFAULT "dark"
#define THEME_WITHOUT_COLOUR "monochrome"

typedef struct {
    Style rich[ROLE_COUNT];  /* on 256 colours */
    Style basic[ROLE_COUNT]; /* on 8 or 16 */
} Theme;

/* The file that a theme's name stands for: a path, taken from `folder` if it is relative, or
 * NAME.ini among the user's themes. NULL for a built-in theme, and after failing. */
char *theme_locate(const char *name, const char *folder, GError **error);
/* Changes the roles that the file names; all of them, if it names a base. */
bool theme_read_file(Theme *theme, const char *path, GError **error);
/* `name` is that of a built-in theme. */
void theme_read_built_in(Theme *theme, const char *name);
