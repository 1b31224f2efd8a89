/* A pane supplies rows and actions. Borders, titles, scrolling, search and the mouse are shared.
 * The whole screen is painted again after each key, reply or ready descriptor. */
#pragma once

#include "draw/row.h"
#include "input/action.h"
#include "session/session.h"
#include "tty/key.h"

typedef struct Ui Ui;
typedef struct Pane Pane;

typedef enum {
    PLACE_NATIVE,
    PLACE_LOGICAL,
    PLACE_SOURCE,  /* instead of the source, while it is open */
    PLACE_SIDE,    /* beside the source; several share the column */
    PLACE_BOTTOM,  /* the whole width, under the source; one at a time */
    PLACE_OVERLAY, /* over the others; it closes when it loses the focus */
} PanePlace;

/* Every function is optional but `row_count` and `draw_row`. */
typedef struct PaneClass {
    const char *name;  /* in config.ini, and that of the action that opens it */
    const char *title; /* also heads its actions in the help */
    PanePlace place;
    size_t size; /* of the pane's own struct, which starts zeroed */

    /* The action that opens and focuses it, or closes it where it has the focus. NULL for none. */
    const char *keys;
    const char *help;
    const char *hint;
    unsigned needs;
    const Action *actions; /* ended by a row without a name */

    /* Shown by itself in the source's place while the selected frame has no source. */
    bool stands_in_for_source;
    /* A log: it has no cursor at rest, and keeps its last row in view until the user moves up. */
    bool follows_end;
    /* A question: until it closes, no other pane opens or takes the focus. */
    bool modal;

    /* Each pane is made once, before the session starts, and lives until the screen ends. */
    void (*init)(Pane *pane);
    void (*destroy)(Pane *pane);
    /* After the first paint. False holds the session back until `ui_start_session`. */
    bool (*before_session)(Pane *pane, Options *options, SessionSetup *setup);
    /* The user has asked for a restart, which the session has yet to hear of. */
    void (*before_restart)(Pane *pane);
    void (*opened)(Pane *pane);
    void (*closed)(Pane *pane);
    /* `width` or `height` has changed. A closed pane is told the size that it would have. */
    void (*resized)(Pane *pane);

    /* Before a paint that shows it, if the stop number or the selected frame has changed since the
     * last call, or `pane_invalidate` was called: the time to ask for what it shows. */
    void (*refresh)(Pane *pane);
    /* Every event, open or closed, replies to others included, once the screen has taken it in. */
    void (*event)(Pane *pane, const Event *event);

    size_t (*row_count)(Pane *pane);
    /* Before each paint, once `top` is settled: the time to measure columns. */
    void (*prepare)(Pane *pane);
    /* Also called for rows out of view, to search them. */
    void (*draw_row)(Pane *pane, size_t index, Row *row);
    /* The view or a search nears the last row: ask for more, unless that is under way. False once
     * the list is whole. */
    bool (*load_more)(Pane *pane);
    /* Why there is no row. */
    const char *(*empty_text)(Pane *pane);
    /* The user has put the cursor on that row. */
    void (*moved)(Pane *pane, size_t index);
    /* Enter, or a click on the cursor's row. */
    void (*activate)(Pane *pane, size_t index);
    /* A click has put the cursor on its row; then a second click does not activate. */
    void (*clicked)(Pane *pane, int column);
    /* Right and Left in a tree; without it they scroll sideways. */
    void (*set_open)(Pane *pane, size_t index, bool open);

    /* The text in the top border, instead of `title`, and that in the bottom border. */
    void (*draw_title)(Pane *pane, Row *row);
    void (*draw_footer)(Pane *pane, Row *row);
    /* A few words for the top bar while the pane is out of sight, such as "new output"; or NULL. */
    const char *(*badge)(Pane *pane);

    /* With the focus it sees each key before any action, Ctrl-C and Ctrl-Z too; true takes it. */
    bool (*key)(Pane *pane, Key key);
    /* True takes it; a pane without this ignores pastes. */
    bool (*paste)(Pane *pane, const char *text);
    /* While the usual keys do not work: what the hint bar says instead of its hints. Else NULL. */
    const char *(*way_out)(const Pane *pane);
} PaneClass;

/* The first member of each pane's own struct. Panes read it, and the screen writes it. */
struct Pane {
    const PaneClass *class;
    Ui *ui;
    int width; /* inside the border */
    int height;
    size_t cursor;
    size_t top;
    struct PaneState *state;
};

void layout_open(Pane *pane, bool focus);
void layout_close(Pane *pane);
bool pane_is_visible(const Pane *pane);
bool pane_has_focus(const Pane *pane);
/* Has `refresh` called before the pane is next painted. */
void pane_invalidate(Pane *pane);

/* Moves the cursor, without a call of `moved`; the next paint scrolls as little as shows it. */
void list_set_cursor(Pane *pane, size_t index);
/* The same, but a row that is out of view comes to the middle. */
void list_jump_to(Pane *pane, size_t index);
/* The same, but the row comes to the top. */
void list_show_from(Pane *pane, size_t index);
/* Puts a log back at rest, at its end. */
void list_follow_end(Pane *pane);

/* Owns the reply, which may hold an error. */
typedef void ReplyHandler(Pane *pane, Event *reply, uint64_t tag);

/* A stale reply never reaches the handler. With a NULL handler an error goes to the status line. */
void pane_request(Pane *pane, const Request *request, ReplyHandler *handler, uint64_t tag);
/* Drops the replies that this pane still waits for. */
void pane_forget_requests(Pane *pane);

/* From now on the poll loop calls `ready` while the descriptor is readable. */
void pane_watch(Pane *pane, int fd, void (*ready)(Pane *pane));
