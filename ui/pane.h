/* A pane supplies rows and actions. Borders, scrolling, search, keys and the mouse are shared.
 * The whole screen is painted again after each key, reply or ready descriptor. */
#pragma once

#include "draw/surface.h"

#include <stdint.h>

typedef struct Ui Ui;
typedef struct Pane Pane;

/* A row of the one table that feeds the keys, the help, the hint bar, config.ini and the manual. */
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
    bool (*hint_applies)(const Pane *pane); /* NULL for always */
    /* In place of `run`, for actions that differ only in a number, such as a direction. */
    void (*run_with)(Pane *pane, int argument);
    int argument;
} Action;

typedef enum {
    PLACE_NATIVE,
    PLACE_LOGICAL,
    PLACE_SOURCE,  /* instead of the source, while it is open */
    PLACE_SIDE,    /* beside the source; several share the column */
    PLACE_BOTTOM,  /* the whole width, under the source; one at a time */
    PLACE_OVERLAY, /* over the others; it closes when it loses the focus */
} PanePlace;

/* The text around a pane's rows. */
typedef struct {
    Row title; /* has the pane's title so far */
    Row footer;
    const char *empty_text; /* shown if there is no row */
} PaneLabels;

/* Every function is optional but `row_count` and `draw_row`. */
typedef struct {
    const char *name;  /* in config.ini, and that of the action that opens it */
    const char *title; /* also heads its actions in the help */
    PanePlace place;
    size_t size; /* of the pane's own struct, which starts zeroed */

    /* The action that opens and focuses it, or closes it where it has the focus. NULL for none. */
    const char *keys;
    const char *help;
    const char *hint;
    unsigned needs;
    const Action *actions;     /* ended by a row without a name */
    const char *margin_action; /* the name of the action that a click in the margin runs, or NULL */
    const char *empty_text;    /* shown if there is no row, unless `prepare` gives another */

    /* Shown by itself in the source's place while the source is `unavailable`. */
    bool stands_in_for_source;
    /* A log: it keeps its last row in view, with no cursor, until the user moves up. */
    bool follows_end;
    /* At the bottom, it is no higher than its rows need. */
    bool fits_rows;
    /* The same, but only on a small screen. */
    bool shrinks;
    /* A question: until it closes, no other pane opens or takes the focus. */
    bool modal;

    /* Each pane is made once, before the session starts, and lives as long as the process. */
    void (*init)(Pane *pane);
    /* Catches up with the stop, the selected frame, and its own size and state. Called as it opens
     * or closes, and before each paint, in sight or not; for the stacks and the source also after
     * each key, since the next key may be about their cursors. */
    void (*update)(Pane *pane);

    size_t (*row_count)(Pane *pane);
    /* The view or a search nears the last row. False once there are no more to ask for. */
    bool (*load_more)(Pane *pane);
    /* Before its rows are painted, once `top` is final: the time to measure and to label them. */
    void (*prepare)(Pane *pane, PaneLabels *labels);
    /* Also called for rows out of view, to search them. */
    void (*draw_row)(Pane *pane, size_t index, Row *row);

    /* The user has put the cursor on a row. */
    void (*select)(Pane *pane);
    /* Enter, or a second click. This and the next come only while the cursor is on a row. */
    void (*activate)(Pane *pane);
    /* Right and Left, in a tree. Any other pane scrolls sideways. */
    void (*set_open)(Pane *pane, bool open);
} PaneClass;

/* How the next paint brings the cursor into view. */
typedef enum {
    REVEAL_NOTHING,
    REVEAL_NEAREST,
    REVEAL_CENTRED,
} Reveal;

/* The first member of each pane's own struct. */
struct Pane {
    const PaneClass *class;
    Ui *ui;
    Pane *next; /* in the order in which Tab visits them */

    /* Set by the pane. All but the title may be NULL. */
    const char *title;
    const char *badge;       /* for the top bar while it is out of sight, such as "new output" */
    const char *key_hint;    /* replaces the hint bar, while the usual keys do not work */
    const char *unavailable; /* why another pane has to stand in for it */
    bool is_idle;            /* it has nothing to show for the selected stack */

    uint64_t shown_version; /* see `selection_claim_refresh` */

    /* The layout's. A closed pane has the size that it would have if open. */
    bool open;
    bool visible;
    uint64_t used_at; /* among all panes: the later it was opened or focused, the larger */
    Rect box;         /* with the border */
    int width;        /* inside the border */
    int height;

    /* The list widget's. */
    size_t cursor;
    size_t top;
    int sideways; /* columns scrolled out to the left */
    Reveal reveal;
    bool at_end;      /* a log that shows its end */
    bool seeking_end; /* of a list that is still being read */
};
