#include "widgets/messages.h"

#include "core/state.h"
#include "draw/surface.h"
#include "draw/wrap.h"

#include <string.h>
#include <unistd.h>

enum {
    KEPT_LIMIT = 500,
    SHOWN_ROW_LIMIT = 5,
    MESSAGE_BYTE_LIMIT = 4096,
    MARK_COLUMNS = 3,
};

typedef struct {
    Role role;
    char *text;
} Message;

struct Messages {
    GArray *kept;
    GArray *shown;
};

typedef struct {
    Pane pane;
    GArray *lines; /* Message */
} MessagesPane;

static void clear_message(void *element) {
    g_free(((Message *)element)->text);
}

static GArray *message_list_new(void) {
    GArray *list = g_array_new(FALSE, FALSE, sizeof(Message));
    g_array_set_clear_func(list, clear_message);
    return list;
}

Messages *messages_new(void) {
    Messages *messages = g_new(Messages, 1);
    *messages = (Messages){message_list_new(), message_list_new()};
    return messages;
}

void messages_free(Messages *messages) {
    g_array_unref(messages->kept);
    g_array_unref(messages->shown);
    g_free(messages);
}

/* A message takes the place of its twin, and of a mere remark. */
static void append(GArray *list, Role role, const char *text, guint limit) {
    const Message *last = list->len ? &g_array_index(list, Message, list->len - 1) : NULL;
    if (last && (last->role == ROLE_TEXT || strcmp(last->text, text) == 0)) {
        g_array_remove_index(list, list->len - 1);
    }
    if (list->len == limit) {
        g_array_remove_index(list, 0);
    }
    Message message = {role, g_strndup(text, strnlen(text, MESSAGE_BYTE_LIMIT))};
    g_array_append_val(list, message);
}

static void keep(Ui *ui, Role role, const char *text) {
    append(ui->messages->kept, role, text, KEPT_LIMIT);
    pane_invalidate(ui_pane(ui, &messages_pane_class));
}

static void tell(Ui *ui, Role role, const char *text) {
    append(ui->messages->shown, role, text, SHOWN_ROW_LIMIT + 1);
    if (role != ROLE_TEXT) {
        keep(ui, role, text);
    }
}

void messages_info(Ui *ui, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell(ui, ROLE_TEXT, text);
}

void messages_error(Ui *ui, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    tell(ui, ROLE_ERROR, text);
}

void messages_warn(Ui *ui, const char *text) {
    tell(ui, ROLE_WARNING, text);
}

void messages_read_captured(Ui *ui, int fd) {
    char text[MESSAGE_BYTE_LIMIT];
    ssize_t length = read(fd, text, sizeof text - 1);
    if (length > 0) {
        text[length] = '\0';
        keep(ui, ROLE_DIM, text);
    }
}

void messages_dismiss(Ui *ui) {
    g_array_set_size(ui->messages->shown, 0);
}

bool messages_are_shown(const Ui *ui) {
    return ui->messages->shown->len > 0;
}

/* Each line is a message of its own, with the mark or indentation that goes before it. */
static GArray *wrap_all(const GArray *messages, int width) {
    GArray *wrapped = message_list_new();
    for (guint i = 0; i < messages->len; i++) {
        const Message *message = &g_array_index(messages, Message, i);
        bool marked = message->role == ROLE_WARNING || message->role == ROLE_ERROR;
        g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
        wrap_text(lines, message->text, width - (marked ? MARK_COLUMNS : 1));
        for (guint at = 0; at < lines->len; at++) {
            const char *mark = at == 0 ? glyph_text(GLYPH_WARNING) : " ";
            Message line = {message->role, g_strconcat(" ", marked ? mark : "", marked ? " " : "",
                                                       lines->pdata[at], NULL)};
            g_array_append_val(wrapped, line);
        }
    }
    return wrapped;
}

void messages_paint(const Ui *ui, int last_row) {
    Rect screen = surface_area();
    g_autoptr(GArray) lines = wrap_all(ui->messages->shown, screen.width);
    int count = MIN((int)lines->len, CLAMP(screen.height / 4, 1, SHOWN_ROW_LIMIT));
    for (int i = 0; i < count; i++) {
        const Message *line = &g_array_index(lines, Message, i);
        Row row;
        row_begin(&row, screen.width);
        row_add(&row, line->role, line->text);
        if (i == count - 1 && count < (int)lines->len) {
            row_align_right(&row);
            row_add(&row, ROLE_KEY, ui_key_for(ui, messages_pane_class.name));
            row_add(&row, ROLE_TEXT, " more ");
        }
        surface_put_row(&row, 0, last_row - count + 1 + i);
    }
}

static void destroy(Pane *pane) {
    g_clear_pointer(&((MessagesPane *)pane)->lines, g_array_unref);
}

static void refresh(Pane *pane) {
    destroy(pane);
    ((MessagesPane *)pane)->lines = wrap_all(pane->ui->messages->kept, pane->width);
}

static size_t row_count(Pane *pane) {
    const GArray *lines = ((MessagesPane *)pane)->lines;
    return lines ? lines->len : 0;
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const Message *line = &g_array_index(((MessagesPane *)pane)->lines, Message, index);
    row_add(row, line->role, line->text);
}

static const char *empty_text(G_GNUC_UNUSED Pane *pane) {
    return "There has been no warning or error.";
}

const PaneClass messages_pane_class = {
    .name = "messages",
    .title = "Messages",
    .place = PLACE_BOTTOM,
    .size = sizeof(MessagesPane),
    .keys = "M",
    .help = "the warnings and errors so far",
    .follows_end = true,
    .destroy = destroy,
    .resized = pane_invalidate,
    .refresh = refresh,
    .row_count = row_count,
    .draw_row = draw_row,
    .empty_text = empty_text,
};
