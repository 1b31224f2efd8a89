/* The parts of the screen, each of which belongs to the module of its name. */
#pragma once

#include "keymap.h"
#include "session/session.h"
#include "tty/tty.h"

/* The poll loop calls `ready` while the descriptor is readable. */
typedef struct {
    int fd;
    Pane *pane;
    void (*ready)(Pane *pane);
} Watch;

struct Ui {
    Options *options;
    const Config *config;
    Keymap *keymap;
    SessionSetup setup;
    TtyInfo tty;
    Session *session;            /* NULL until it has started */
    struct Annotator *annotator; /* NULL with --no-git */

    Pane *panes; /* the first of them all */
    Pane *native;
    Pane *logical;
    Pane *source;
    Pane *focus;
    Pane *earlier_focus;
    bool maximised;
    uint64_t last_use; /* the largest `used_at` of a pane */

    struct Messages *messages;
    struct Prompt *prompt;
    struct Search *search;
    struct Run *run;
    struct Selection *selection;
    struct Execution *execution;
    GQueue requests; /* see state/requests.h */
    GArray *watches;
    Key key; /* the one that called the running action */

    bool leaving;
    int exit_status;
    char *failure;
};

Pane *ui_pane(const Ui *ui, const PaneClass *class);
bool pane_has_focus(const Pane *pane);
void pane_watch(Pane *pane, int fd, void (*ready)(Pane *pane));
/* The name of the first key of that action, as the user has it, for a hint. */
const char *ui_key_for(const Ui *ui, const char *action);
/* Leaves. A failure has its line printed once the terminal is restored; else `message` is NULL. */
void ui_quit(Ui *ui, int status, const char *message);
