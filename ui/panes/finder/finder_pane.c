/* Opens a file or function of the program by a few letters of its name. */
#include "base/intern.h"
#include "base/mailbox.h"
#include "base/path.h"
#include "panes/classes.h"
#include "panes/finder/place_search.h"
#include "panes/labels.h"
#include "panes/source/source_pane.h"
#include "state/requests.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

enum {
    PLACES_PER_SLICE = 2000, /* a few milliseconds, after which keys are served again */
};

typedef struct {
    Pane pane;
    Event *places; /* NULL until they have come */
    char *typed;   /* NULL while it is closed */
    PlaceSearch search;
    Mailbox *unfinished; /* keeps the loop awake while the search has more to do */
    bool accepted;       /* Enter came before the search had ended */
} FinderPane;

static void go_to_choice(Pane *pane) {
    FinderPane *self = (FinderPane *)pane;
    size_t index = MIN(pane->cursor, self->search.best_count - 1);
    Position position = self->search.best[index].place->position;
    position.line = MAX(self->search.line ? self->search.line : position.line, 1);
    position.file = intern(position.file); /* closing frees the places */
    layout_close(pane);
    source_pane_show(pane->ui, position, true);
}

static void finish_if_accepted(FinderPane *self) {
    Pane *pane = &self->pane;
    if (!self->accepted || !self->places || self->search.searched < self->search.place_count) {
        return;
    }
    if (self->search.best_count > 0) {
        go_to_choice(pane);
    } else {
        messages_error(pane->ui, "no file or function matches '%s'", self->typed);
        layout_close(pane);
    }
}

static void search_a_slice(Pane *pane) {
    FinderPane *self = (FinderPane *)pane;
    mailbox_take(self->unfinished);
    if (place_search_advance(&self->search, PLACES_PER_SLICE)) {
        mailbox_post(self->unfinished, self);
    }
    finish_if_accepted(self);
}

static void start_search(FinderPane *self) {
    Page page = self->places ? self->places->page : (Page){0};
    place_search_start(&self->search, page.places, page.count, self->typed);
    list_set_cursor(&self->pane, 0);
    search_a_slice(&self->pane);
}

static void typed_more(Pane *pane, const char *text) {
    FinderPane *self = (FinderPane *)pane;
    g_free(self->typed);
    self->typed = g_strdup(text);
    start_search(self);
}

static void take_places(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    FinderPane *self = owner;
    self->places = reply;
    start_search(self);
}

static void accept_choice(Pane *pane, G_GNUC_UNUSED const char *text) {
    FinderPane *self = (FinderPane *)pane;
    self->accepted = true;
    finish_if_accepted(self);
}

static bool move_choice(Pane *pane, Key key) {
    size_t count = ((FinderPane *)pane)->search.best_count;
    bool down = key == KEYCODE_DOWN || key == KEYCODE_TAB || key == KEYCODE_CONTROL('n');
    bool up = key == KEYCODE_UP || key == KEYCODE_BACK_TAB || key == KEYCODE_CONTROL('p');
    if ((down || up) && count > 0) {
        list_set_cursor(pane, (pane->cursor + (down ? 1 : count - 1)) % count);
    }
    return down || up;
}

static void init(Pane *pane) {
    FinderPane *self = (FinderPane *)pane;
    self->unfinished = mailbox_new(NULL);
    pane_watch(pane, mailbox_fd(self->unfinished), search_a_slice);
}

static void update(Pane *pane) {
    FinderPane *self = (FinderPane *)pane;
    if (pane->open && !self->typed) {
        typed_more(pane, "");
        requests_ask(pane->ui, &(Request){REQUEST_PLACES}, take_places, pane, NULL);
        prompt_open(pane, &(PromptSpec){
                              .label = "open: ",
                              .accept = accept_choice,
                              .cancel = layout_close,
                              .changed = typed_more,
                              .key = move_choice,
                          });
    } else if (!pane->open && self->typed) {
        requests_forget(pane->ui, pane);
        prompt_close(pane->ui);
        place_search_clear(&self->search);
        g_clear_pointer(&self->places, event_free);
        g_clear_pointer(&self->typed, g_free);
        self->accepted = false;
    }
}

static size_t row_count(Pane *pane) {
    return ((FinderPane *)pane)->search.best_count;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Place *place = ((FinderPane *)pane)->search.best[index].place;
    g_autofree char *location = label_location(place->position);
    row_add(row, ROLE_TEXT, " ");
    if (place->function) {
        label_add_name(row, ROLE_FUNCTION, place->function,
                       row->width - row_measure(location) - (int)sizeof "  ");
        row_align_right(row);
        row_printf(row, ROLE_LOCATION, "  %s", location);
        return;
    }
    g_autofree char *folder = g_path_get_dirname(place->position.file);
    row_printf(row, ROLE_LOCATION, "%s  ", path_base_name(place->position.file));
    int room = row->width - row->column;
    row_align_right(row);
    row_add_tail(row, ROLE_DIM, folder, CLAMP(room, 1, row_measure(folder)));
}

static const char *empty_text(const Event *places) {
    if (!places) {
        return "Reading the program's files and functions...";
    }
    if (places->error) {
        return places->error;
    }
    return places->page.count > 0 ? "Nothing matches."
                                  : "The program has no debug info that names its files.";
}

static void prepare(Pane *pane, PaneLabels *labels) {
    FinderPane *self = (FinderPane *)pane;
    labels->empty_text = empty_text(self->places);
    if (self->search.place_count > 0) {
        g_autofree char *matches = label_count(self->search.match_count);
        g_autofree char *all = label_count(self->search.place_count);
        row_printf(&labels->footer, ROLE_DIM, "%s of %s", matches, all);
    }
}

const PaneClass finder_pane_class = {
    .name = "open",
    .title = "Files and functions",
    .place = PLACE_OVERLAY,
    .size = sizeof(FinderPane),
    .keys = "o",
    .help = "open a file or function by a few letters of its name",
    .init = init,
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
    .activate = go_to_choice,
};
