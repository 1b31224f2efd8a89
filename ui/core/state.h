/* The screen's own state. Panes see it through workspace.h alone. */
#pragma once

#include "config/config.h"
#include "draw/surface.h"
#include "keymap.h"
#include "workspace.h"

typedef enum {
    REVEAL_NOTHING,
    REVEAL_NEAREST,
    REVEAL_CENTRED,
} Reveal;

typedef struct PaneState {
    bool open;
    bool visible;
    uint64_t opened_at; /* among all panes: the later, the larger */
    Rect box;           /* with the border */
    uint64_t refreshed_at;

    Reveal reveal;    /* how the next paint brings the cursor into view */
    int sideways;     /* columns scrolled out to the left */
    bool at_end;      /* a log that shows its end */
    bool seeking_end; /* of a list that is still being read */
} PaneState;

typedef struct {
    int fd;
    Pane *pane;
    void (*ready)(Pane *pane);
} Watch;

struct Ui {
    Options *options;
    SessionSetup setup;
    const Config *config;
    Keymap *keymap;
    struct Annotator *annotator;

    GPtrArray *panes; /* every one, in the order in which Tab visits them */
    Pane *native;
    Pane *logical;
    Pane *source;
    Pane *focus;
    Pane *earlier_focus;
    bool maximised;
    Key key; /* the one that called the running action */
    uint64_t openings;
    /* Grows with the stop number and with each change of the selected frame. */
    uint64_t view_serial;

    struct Run *run;
    struct Requests *requests;
    struct Selection *selection;
    struct Messages *messages;
    struct Prompt *prompt;
    struct Search *search;
    GArray *watches;

    bool leaving;
    int exit_status;
    char *failure;
};
