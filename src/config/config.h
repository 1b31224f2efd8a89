/* config.ini: what the user has settled once for every run. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* A line of [keys]. Only the screen knows the actions, so it is the one to check them. */
typedef struct {
    char *action;
    char *keys;
    int line;
} KeySetting;

typedef enum {
    STACKS_ABOVE,
    STACKS_LEFT,
} StackPlacement;

typedef struct Config {
    char *path;  /* NULL where there is no file */
    char *theme; /* a name or a path; NULL for the default */
    int theme_line;
    bool ascii;
    bool mouse;
    int tab_width;

    StackPlacement stacks;
    int stacks_percent; /* of the screen */
    int native_percent; /* of the two stacks' room */
    int side_percent;   /* of the source's width, for the panes beside it */
    char **open_panes;  /* NULL-ended names */
    int open_panes_line;

    GArray *keys;         /* KeySetting */
    char **fold_patterns; /* NULL-ended globs of function names and paths */
    char **unfold_patterns;
    bool debuginfod;
    char *build_command; /* or NULL */
} Config;

/* With a NULL path it reads ltui/config.ini under the XDG config folder, if that exists. */
Config *config_load(const char *path, GError **error);
void config_free(Config *config);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Config, config_free)
