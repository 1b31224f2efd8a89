/* The log of warnings and errors. */
#include "panes/classes.h"
#include "widgets/messages.h"

typedef struct {
    Pane pane;
    GArray *lines; /* Message; NULL until it is first shown */
    uint64_t log_version;
    int wrapped_width;
} MessagesPane;

static void update(Pane *pane) {
    MessagesPane *self = (MessagesPane *)pane;
    const Messages *messages = pane->ui->messages;
    if (pane->visible &&
        (self->log_version != messages->log_version || self->wrapped_width != pane->width)) {
        g_clear_pointer(&self->lines, g_array_unref);
        self->lines = messages_wrap(messages->log, pane->width);
        self->log_version = messages->log_version;
        self->wrapped_width = pane->width;
    }
}

static size_t row_count(Pane *pane) {
    const GArray *lines = ((MessagesPane *)pane)->lines;
    return lines ? lines->len : 0;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Message *line = &g_array_index(((MessagesPane *)pane)->lines, Message, index);
    row_add(row, line->role, line->text);
}

const PaneClass messages_pane_class = {
    .name = "messages",
    .title = "Messages",
    .place = PLACE_BOTTOM,
    .size = sizeof(MessagesPane),
    .keys = "M",
    .help = "the warnings and errors so far",
    .follows_end = true,
    .empty_text = "There has been no warning or error.",
    .update = update,
    .row_count = row_count,
    .draw_row = draw_row,
};
