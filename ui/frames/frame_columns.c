#include "frames/frame_columns.h"

#include "workspace.h"

#include <inttypes.h>
#include <string.h>

enum {
    GAP = 1,
    /* What a name and a place may claim before the commit and the author get any room. */
    FAIR_NAME = 26,
    FAIR_PLACE = 24,
    /* What they keep even from the age. */
    LEAST_FOR_NAME_AND_PLACE = 28,
    NARROWEST_AUTHOR = 6,
    WIDEST_AUTHOR = 16,
    NAME_BYTE_LIMIT = 2048,
};

typedef struct {
    int name;
    int place;
    bool age;
    bool commit;
    int author;
} Columns;

static const char *base_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

void frame_text_set_position(FrameText *text, Position position, bool with_column) {
    if (!position.file) {
        return;
    }
    int length = g_snprintf(text->place, sizeof text->place, "%.255s", base_name(position.file));
    char *end = text->place + length;
    size_t room = sizeof text->place - (size_t)length;
    if (position.line && position.column && with_column) {
        g_snprintf(end, room, ":%u:%u", position.line, position.column);
    } else if (position.line) {
        g_snprintf(end, room, ":%u", position.line);
    }
    text->has_source = true;
}

void frame_text_set_code(FrameText *text, const NativeFrame *frame) {
    if (text->name) {
        g_strlcpy(text->place, frame->module ? base_name(frame->module) : "", sizeof text->place);
        return;
    }
    if (frame->module) {
        g_snprintf(text->address, sizeof text->address, "%.255s+0x%" PRIx64,
                   base_name(frame->module), frame->module_offset);
    } else {
        g_snprintf(text->address, sizeof text->address, "0x%" PRIx64, frame->pc);
    }
}

static const char *shown_name(const FrameText *text) {
    return text->name ? text->name : *text->address ? text->address : "??";
}

static int name_width(const FrameText *text) {
    return text->indent + row_measure(shown_name(text)) + row_measure(text->detail) +
           row_measure(text->remark);
}

void frame_widths_take(FrameWidths *widths, const FrameText *text) {
    widths->name = MAX(widths->name, name_width(text));
    widths->place = MAX(widths->place, row_measure(text->place));
    widths->has_history |= text->annotation != NULL;
    if (text->annotation && text->annotation->commit) {
        int author = row_measure(text->annotation->commit->author);
        widths->author = MAX(widths->author, MIN(author, WIDEST_AUTHOR));
    }
}

static Columns plan(const FrameWidths *widths, int room, int marks) {
    Columns columns = {0};
    int spare = room - MIN(widths->name, FAIR_NAME) - GAP - MIN(widths->place, FAIR_PLACE) - marks;
    int age = history_columns(false, 0);
    columns.age =
        widths->has_history && (spare >= age || room - marks - age >= LEAST_FOR_NAME_AND_PLACE);
    if (columns.age) {
        columns.commit = spare >= history_columns(true, 0);
        int author = MIN(spare - history_columns(true, 0) - 1, widths->author);
        columns.author = author >= MIN(NARROWEST_AUTHOR, widths->author) ? author : 0;
        room -= history_columns(columns.commit, columns.author) + marks;
    }
    room -= GAP;
    int place_share = MAX(room - widths->name, MIN(FAIR_PLACE, (room + 1) / 2));
    columns.place = MAX(MIN(widths->place, place_share), 0);
    /* One more than it needs, where there is room, sets the columns further apart. */
    columns.name = MAX(MIN(widths->name + 1, room - columns.place), 0);
    return columns;
}

/* `a<b<c>, d>::e` becomes `a<…>::e`. */
static char *without_template_arguments(const char *name) {
    GString *result = g_string_new(NULL);
    int depth = 0;
    for (const char *at = name; *at && result->len < NAME_BYTE_LIMIT; at++) {
        bool opens = *at == '<' && (depth > 0 || (at > name && !strchr("<:", at[-1]) &&
                                                  !g_str_has_suffix(result->str, "operator")));
        depth -= *at == '>' && depth > 0 && at[-1] != '-';
        if (depth == 0) {
            g_string_append_c(result, *at);
        }
        if (opens && depth++ == 0) {
            g_string_append(result, glyph_text(GLYPH_ELLIPSIS));
        }
    }
    return g_string_free(result, FALSE);
}

/* A long name loses its template arguments, and then its outer namespaces. */
static void add_name(Row *row, const FrameText *text, int width) {
    int end = row_column(row) + width;
    row_pad_to(row, MIN(row_column(row) + text->indent, end));
    int room = end - row_column(row);
    g_autofree char *shorter =
        row_measure(shown_name(text)) > room ? without_template_arguments(shown_name(text)) : NULL;
    const char *name = shorter ? shorter : shown_name(text);
    row_add_tail(row, text->role, name, MIN(row_measure(name), room));
    row_add_fitted(row, ROLE_TYPE, text->detail,
                   MIN(row_measure(text->detail), end - row_column(row)));
    row_add_fitted(row, ROLE_DIM, text->remark, end - row_column(row));
}

void frame_columns_add(const Ui *ui, Row *row, const FrameWidths *widths, const FrameText *text) {
    if (row_is_searched(row)) {
        row_add(row, ROLE_TEXT, shown_name(text));
        row_add(row, ROLE_TEXT, text->detail);
        row_align_right(row);
        row_add(row, ROLE_TEXT, text->place);
        return;
    }
    bool since = ui_options(ui)->since != NULL;
    Columns columns = plan(widths, row_width(row) - row_column(row), since ? 2 : 1);
    /* A long name or place takes the room that the other leaves in this row. */
    int lent =
        CLAMP(name_width(text) - columns.name, 0, MAX(columns.place - row_measure(text->place), 0));
    lent -=
        CLAMP(row_measure(text->place) - columns.place, 0, MAX(columns.name - name_width(text), 0));
    columns.place -= lent;
    add_name(row, text, columns.name + lent);
    row_pad_to(row, row_column(row) + GAP);
    row_add_tail(row, text->has_source ? ROLE_LOCATION : ROLE_DIM, text->place, columns.place);
    if (!columns.age) {
        return;
    }
    int history = history_columns(columns.commit, columns.author);
    row_pad_to(row, row_width(row) - history - (since ? 2 : 1));
    history_add_columns(row, text->annotation, columns.commit, columns.author);
    if (since) {
        history_add_change_mark(row, text->annotation);
    }
    if (text->newest) {
        row_glyph(row, ROLE_AGE_FRESH, GLYPH_NEWEST);
    }
}

void frame_columns_add_last_name(Row *row, Role role, const char *name) {
    if (row_is_searched(row)) {
        row_add(row, role, name);
        return;
    }
    g_autofree char *shorter = without_template_arguments(name);
    const char *scope = g_strrstr(shorter, "::");
    const char *last = scope ? scope + 2 : shorter;
    size_t length = g_str_has_prefix(last, "operator") ? strlen(last) : strcspn(last, "<");
    row_add_bytes(row, role, last, length > 0 ? length : strlen(last));
}
