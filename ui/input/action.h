/* A row of the one table that feeds the keys, the help, the hint bar, config.ini and the manual. */
#pragma once

#include <stdbool.h>

typedef struct Pane Pane;

typedef struct {
    const char *name; /* in config.ini; unique, such as "variables-hex" */
    const char *keys; /* the defaults, apart by spaces: "d Delete" */
    const char *help; /* a short phrase in lower case */
    /* Given the pane whose class lists it; the screen's own actions get the focused pane. */
    void (*run)(Pane *pane);
    const char *hint; /* a word for the hint bar; NULL to stay out of it */
    unsigned needs;   /* Ability flags; without them it is greyed out, and says so */
    /* A pane's action works while that pane has the focus, where its keys hide the screen's own.
     * With this it works from any pane, and while its own is closed. */
    bool anywhere;
    /* Whether the hint is of use just now; NULL for always. */
    bool (*hint_applies)(const Pane *pane);
} Action;
