#include "widgets/messages.h"

#include "draw/fit.h"
#include "draw/surface.h"

#include <string.h>
#include <unistd.h>

enum {
    LOG_LIMIT = 500,
    SHOWN_ROW_LIMIT = 5,
    MESSAGE_BYTE_LIMIT = 4096,
    MARK_COLUMNS = 3,
};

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

/* A message takes the place of its duplicate, and of a mere remark. */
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

static void add_to_log(Ui *ui, Role role, const char *text) {
    append(ui->messages->log, role, text, LOG_LIMIT);
    ui->messages->log_version++;
}

static void tell(Ui *ui, Role role, const char *text) {
    append(ui->messages->shown, role, text, SHOWN_ROW_LIMIT + 1);
    if (role != ROLE_TEXT) {
        add_to_log(ui, role, text);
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

void messages_read_captured(Ui *ui) {
    char text[MESSAGE_BYTE_LIMIT];
    ssize_t length = read(ui->tty.captured_fd, text, sizeof text - 1);
    if (length > 0) {
        text[length] = '\0';
        add_to_log(ui, ROLE_DIM, text);
    }
}

void messages_dismiss(Ui *ui) {
    g_array_set_size(ui->messages->shown, 0);
}

GArray *messages_wrap(const GArray *messages, int width) {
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
    g_autoptr(GArray) lines = messages_wrap(ui->messages->shown, screen.width);
    int count = MIN((int)lines->len, CLAMP(screen.height / 4, 1, SHOWN_ROW_LIMIT));
    for (int i = 0; i < count; i++) {
        const Message *line = &g_array_index(lines, Message, i);
        Row row;
        row_begin(&row, screen.width);
        row_add(&row, line->role, line->text);
        if (i == count - 1 && count < (int)lines->len) {
            row_align_right(&row);
            row_add(&row, ROLE_KEY, ui_key_for(ui, "messages"));
            row_add(&row, ROLE_TEXT, " more ");
        }
        surface_put_row(&row, 0, last_row - count + 1 + i);
    }
}
