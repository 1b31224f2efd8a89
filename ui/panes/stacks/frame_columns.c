#include "panes/stacks/frame_columns.h"

#include "base/path.h"
#include "draw/fit.h"
#include "workspace.h"

#include <inttypes.h>
#include <string.h>

enum {
    GAP = 1,
    /* What a name and a place may claim before the commit and the author get any room. */
    PREFERRED_NAME = 26,
    PREFERRED_PLACE = 24,
    /* What a place keeps even from the age. */
    LEAST_PLACE = 16,
    NARROWEST_AUTHOR = 6,
    WIDEST_AUTHOR = 16,
    SHORTEST_FILE = 5,
    LEAST_ROOM_BESIDE_UNITS = 30,
};

typedef struct {
    int name;
    int place;
    bool age;
    bool commit;
    int author;
} Columns;

void frame_text_set_position(FrameText *text, Position position, bool with_column) {
    if (!position.file) {
        return;
    }
    int length =
        g_snprintf(text->place, sizeof text->place, "%.255s", path_base_name(position.file));
    char *end = text->place + length;
    size_t room = sizeof text->place - (size_t)length;
    if (position.line && position.column && with_column) {
        g_snprintf(end, room, ":%u:%u", position.line, position.column);
    } else if (position.line) {
        g_snprintf(end, room, ":%u", position.line);
    }
    text->file_length = (size_t)length;
    text->has_source = true;
}

void frame_text_set_code(FrameText *text, const NativeFrame *frame) {
    if (text->name) {
        g_strlcpy(text->place, frame->module ? path_base_name(frame->module) : "",
                  sizeof text->place);
        text->file_length = strlen(text->place);
        return;
    }
    if (frame->module) {
        g_snprintf(text->address, sizeof text->address, "%.255s+0x%" PRIx64,
                   path_base_name(frame->module), frame->module_offset);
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

static char *units_text(Units units) {
    return units.are_known ? g_strdup_printf(" %" PRIu64 " CU", units.count) : NULL;
}

void frame_widths_take(FrameWidths *widths, const FrameText *text) {
    g_autofree char *units = units_text(text->units);
    widths->units = MAX(widths->units, row_measure(units));
    widths->name = MAX(widths->name, name_width(text));
    widths->place = MAX(widths->place, row_measure(text->place));
    widths->has_history |= text->annotation != NULL;
    if (text->annotation && text->annotation->commit) {
        int author = row_measure(text->annotation->commit->author);
        widths->author = MAX(widths->author, MIN(author, WIDEST_AUTHOR));
    }
}

static Columns plan_columns(const FrameWidths *widths, int room, int marks) {
    Columns columns = {0};
    int spare = room - MIN(widths->name, PREFERRED_NAME) - GAP -
                MIN(widths->place, PREFERRED_PLACE) - marks;
    int age = git_marks_columns(false, 0);
    int place_could_give = MAX(MIN(widths->place, PREFERRED_PLACE) - LEAST_PLACE, 0);
    columns.age = widths->has_history && spare + place_could_give >= age;
    if (columns.age) {
        columns.commit = spare >= git_marks_columns(true, 0);
        int author = MIN(spare - git_marks_columns(true, 0) - 1, widths->author);
        columns.author = author >= MIN(NARROWEST_AUTHOR, widths->author) ? author : 0;
        room -= git_marks_columns(columns.commit, columns.author) + marks;
    }
    room -= GAP;
    int place_share = MAX(room - widths->name, MIN(PREFERRED_PLACE, (room + 1) / 2));
    columns.place = MAX(MIN(widths->place, place_share), 0);
    /* One more than it needs, where there is room, sets the columns further apart. */
    columns.name = MAX(MIN(widths->name + 1, room - columns.place), 0);
    return columns;
}

static void add_name(Row *row, const FrameText *text, int width) {
    int end = row->column + width;
    row_pad_to(row, MIN(row->column + text->indent, end));
    int room = end - row->column;
    g_autofree char *name = short_name(shown_name(text), room);
    row_add_fitted(row, text->role, name, MIN(row_measure(name), room));
    row_add_fitted(row, ROLE_TYPE, text->detail, MIN(row_measure(text->detail), end - row->column));
    room = end - row->column;
    row_add_fitted(row, ROLE_DIM, row_measure(text->remark) <= room ? text->remark : NULL, room);
}

/* A place that is too long loses the end of the file's name, and keeps its line. */
static void add_place(Row *row, const FrameText *text, int width) {
    Role role = text->has_source ? ROLE_LOCATION : ROLE_DIM;
    const char *line = text->place + text->file_length;
    int end = row->column + width;
    int room = width - row_measure(line);
    g_autofree char *file = g_strndup(text->place, text->file_length);
    if (room >= MIN(row_measure(file), SHORTEST_FILE)) {
        if (text->place_at_right) {
            row_pad_to(row, end - row_measure(text->place));
        }
        row_add_fitted(row, role, file, MIN(row_measure(file), room));
        row_add(row, role, line);
    }
    row_pad_to(row, end);
}

/* How many columns of this row pass from the place to the name, or with a negative number back.
 * Each takes what the other leaves, and the name even more, for its class and method. */
static int shift_to_name(const FrameText *text, Columns columns) {
    int name_lacks = name_width(text) - columns.name;
    int place_lacks = row_measure(text->place) - columns.place;
    if (name_lacks <= 0) {
        return -CLAMP(place_lacks, 0, -name_lacks);
    }
    int least = text->indent + MIN(short_name_least(shown_name(text)), PREFERRED_NAME);
    int shift = MAX(MIN(name_lacks, -place_lacks), least - columns.name);
    return CLAMP(shift, 0, columns.place);
}

void frame_columns_add(const Ui *ui, Row *row, const FrameWidths *widths, const FrameText *text) {
    if (row_is_searched(row)) {
        row_add(row, ROLE_TEXT, shown_name(text));
        row_add(row, ROLE_TEXT, text->detail);
        row_align_right(row);
        row_add(row, ROLE_TEXT, text->place);
        return;
    }
    bool since = ui->options->since != NULL;
    int room = row->width - row->column;
    int units_width = room - widths->units >= LEAST_ROOM_BESIDE_UNITS ? widths->units : 0;
    Columns columns = plan_columns(widths, room - units_width, since ? 2 : 1);
    int shift = shift_to_name(text, columns);
    add_name(row, text, columns.name + shift);
    row_pad_to(row, row->column + GAP);
    add_place(row, text, columns.place - shift);
    g_autofree char *units = units_width ? units_text(text->units) : NULL;
    if (units) {
        row_printf(row, ROLE_DIM, "%*s", units_width, units);
    }
    if (!columns.age) {
        return;
    }
    int history = git_marks_columns(columns.commit, columns.author);
    row_pad_to(row, row->width - history - (since ? 2 : 1));
    git_marks_add_columns(row, text->annotation, columns.commit, columns.author);
    if (since) {
        git_marks_add_change_mark(row, text->annotation);
    }
    if (text->newest) {
        row_glyph(row, ROLE_AGE_FRESH, GLYPH_NEWEST);
    }
}
