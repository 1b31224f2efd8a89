/* The list of keys and marks. */
#include "panes/classes.h"
#include "state/run.h"
#include "widgets/list.h"

#include <string.h>

enum {
    KEY_COLUMNS = 12,
    /* From this width there is room for each action's name in config.ini. */
    WIDTH_FOR_NAMES = 100,
};

/* A heading has no `keys`, and a gap no `text` either. */
typedef struct {
    const char *keys;
    const char *text;
    const Action *action;
    bool is_introduction;
} HelpLine;

typedef struct {
    Pane pane;
    GArray *lines; /* HelpLine; NULL while it is closed */
} HelpPane;

static void add_heading(GArray *lines, const char *text) {
    g_array_append_val(lines, (HelpLine){0});
    g_array_append_val(lines, ((HelpLine){.text = text}));
}

static void add_bindings(GArray *lines, const Keymap *keymap, const PaneClass *current,
                         bool of_current) {
    const char *group = "";
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        if ((binding_scope(binding) == current) != of_current) {
            continue;
        }
        if (strcmp(group, binding->group) != 0) {
            group = binding->group;
            add_heading(lines, group);
        }
        HelpLine line = {binding->all_names, binding->action.help, &binding->action};
        g_array_append_val(lines, line);
    }
}

/* The keys of the pane that the user comes from stand first. */
static void list_lines(Pane *pane) {
    const Ui *ui = pane->ui;
    GArray *lines = ((HelpPane *)pane)->lines = g_array_new(FALSE, FALSE, sizeof(HelpLine));
    g_array_append_val(lines, ((HelpLine){.is_introduction = true}));
    add_bindings(lines, ui->keymap, ui->earlier_focus->class, true);
    add_bindings(lines, ui->keymap, ui->earlier_focus->class, false);
    add_heading(lines, "Marks");
    for (Glyph glyph = 0; glyph < GLYPH_COUNT; glyph++) {
        if (glyph_meaning(glyph)) {
            g_array_append_val(lines, ((HelpLine){glyph_text(glyph), glyph_meaning(glyph)}));
        }
    }
    list_set_cursor(pane, 0);
}

static void update(Pane *pane) {
    if (!pane->open) {
        g_clear_pointer(&((HelpPane *)pane)->lines, g_array_unref);
    } else if (!((HelpPane *)pane)->lines) {
        list_lines(pane);
    }
}

static size_t row_count(Pane *pane) {
    const GArray *lines = ((HelpPane *)pane)->lines;
    return lines ? lines->len : 0;
}

static void add_introduction(const Ui *ui, Row *row) {
    static const char *const basics[][2] = {
        {"next-pane", "next pane"}, {"down", "down"},       {"up", "up"},
        {"activate", "unfold"},     {"command", "command"}, {"quit", "leave"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(basics); i++) {
        row_add(row, ROLE_KEY, ui_key_for(ui, basics[i][0]));
        row_printf(row, ROLE_TEXT, " %s   ", basics[i][1]);
    }
}

static void draw_row(Pane *pane, size_t index, Row *row) {
    const HelpLine *line = &g_array_index(((HelpPane *)pane)->lines, HelpLine, index);
    row_add(row, ROLE_TEXT, " ");
    if (line->is_introduction) {
        add_introduction(pane->ui, row);
        return;
    }
    if (!line->keys) {
        row_add(row, ROLE_HEADING, line->text);
        return;
    }
    bool usable = !line->action || run_can(pane->ui, line->action->needs);
    row_printf(row, usable ? ROLE_KEY : ROLE_DIM, " %s ", *line->keys ? line->keys : "(no key)");
    row_pad_to(row, KEY_COLUMNS + 2);
    row_add(row, usable ? ROLE_TEXT : ROLE_DIM, line->text);
    if (line->action && row->width >= WIDTH_FOR_NAMES) {
        row_align_right(row);
        row_printf(row, ROLE_DIM, "%s ", line->action->name);
    }
}

static void prepare(Pane *pane, PaneLabels *labels) {
    const Ui *ui = pane->ui;
    row_printf(&labels->footer, ROLE_TEXT, "%s and %s page, %s searches, %s closes",
               ui_key_for(ui, "page-down"), ui_key_for(ui, "page-up"), ui_key_for(ui, "search"),
               ui_key_for(ui, "cancel"));
}

const PaneClass help_pane_class = {
    .name = "help",
    .title = "Help",
    .place = PLACE_OVERLAY,
    .size = sizeof(HelpPane),
    .keys = "? F1",
    .help = "the keys, and what the marks mean",
    .hint = "help",
    .update = update,
    .row_count = row_count,
    .prepare = prepare,
    .draw_row = draw_row,
};
