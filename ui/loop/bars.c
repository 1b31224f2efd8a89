#include "loop/bars.h"

#include "base/path.h"
#include "core/state.h"
#include "draw/surface.h"
#include "input/line_editor.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/messages.h"

enum {
    GAP = 2,
    WIDEST_NAME = 24,
    WIDEST_THREAD_NAME = 16,
};

static void add_target_name(const Ui *ui, Row *row) {
    const Options *options = ui->options;
    const char *names[] = {ui_target(ui)->name, options->program, options->process,
                           options->remote,     options->sbpf,    "ltui"};
    const char *const *name = names;
    while (!*name) {
        name++;
    }
    const char *base = path_base_name(*name);
    row_add_fitted(row, ROLE_FUNCTION, base, MIN(row_measure(base), WIDEST_NAME));
}

static void add_stop(const Stop *stop, Row *row) {
    bool fatal = stop->reason == STOP_SIGNAL || stop->reason == STOP_FAULT || stop->signal;
    const char *lead = stop->reason == STOP_EXIT         ? ""
                       : stop->reason == STOP_BREAKPOINT ? "stopped at "
                                                         : "stopped: ";
    row_printf(row, fatal ? ROLE_ERROR : ROLE_TEXT, "%s%s", lead,
               stop->description ? stop->description : "");
}

static void add_state(const Ui *ui, Row *row) {
    switch (ui_run_state(ui)) {
    case RUN_STARTING:
        row_add(row, ROLE_TEXT, "starting");
        break;
    case RUN_RUNNING:
        row_add(row, ROLE_GOOD, "running");
        break;
    case RUN_STOPPED:
    case RUN_EXITED:
        if (selection_awaits_stop(ui)) {
            row_add(row, ROLE_TEXT, "reading the stack");
        } else {
            add_stop(ui_stop(ui), row);
        }
        break;
    case RUN_LOST:
        row_printf(row, ROLE_ERROR, "lost: %s", run_loss(ui));
        break;
    }
}

/* The details give way to the state, and to those before them. */
static void add_detail(Row *row, Role role, const char *text) {
    if (text && row_column(row) + row_measure(text) + 1 + GAP <= row_width(row)) {
        row_printf(row, role, "  %s", text);
    }
}

static void add_badge(Pane *pane, Row *row) {
    const char *words = pane->class->badge(pane);
    if (words) {
        g_autofree char *badge =
            g_strdup_printf("%s (%s)", words, ui_key_for(pane->ui, pane->class->name));
        add_detail(row, ROLE_WARNING, badge);
    }
}

static char *describe_thread(const Ui *ui) {
    uint32_t place = 0;
    uint32_t count = 0;
    const Thread *thread = selection_thread(ui, &place, &count);
    if (!thread || count < 2) {
        return NULL;
    }
    bool named = thread->name && g_strcmp0(thread->name, ui_target(ui)->name) != 0;
    return g_strdup_printf("thread %u/%u%s%.*s", place + 1, count, named ? " " : "",
                           WIDEST_THREAD_NAME, named ? thread->name : "");
}

static void paint_top_bar(Ui *ui, bool hints_hidden) {
    Row row;
    row_begin(&row, surface_area().width);
    row_set_background(&row, ROLE_BAR);
    row_add(&row, ROLE_TEXT, " ");
    add_target_name(ui, &row);
    row_pad_to(&row, row_column(&row) + GAP);
    add_state(ui, &row);

    row_align_right(&row);
    bool at_rest = ui_run_state(ui) == RUN_STOPPED || ui_run_state(ui) == RUN_EXITED;
    add_detail(&row, ROLE_TEXT, at_rest ? ui_stop(ui)->status : NULL);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->badge && !pane_is_visible(pane)) {
            add_badge(pane, &row);
        }
    }
    g_autofree char *thread = describe_thread(ui);
    add_detail(&row, ROLE_TEXT, thread);
    int process_id = ui_target(ui)->process_id;
    g_autofree char *process = process_id ? g_strdup_printf("pid %d", process_id) : NULL;
    add_detail(&row, ROLE_DIM, process);
    g_autofree char *help = g_strdup_printf("%s help", ui_key_for(ui, "help"));
    add_detail(&row, ROLE_KEY, hints_hidden ? help : NULL);
    if (row_column(&row) + 1 < row_width(&row)) {
        row_add(&row, ROLE_TEXT, " ");
    }
    surface_put_row(&row, 0, 0);
}

static bool is_hinted(const Ui *ui, const Binding *binding) {
    const Action *action = &binding->action;
    if (!action->hint || binding->key_count == 0 ||
        keymap_find(ui->keymap, ui->focus->class, binding->keys[0]) != binding) {
        return false;
    }
    const Pane *pane = binding->owner ? ui_pane(ui, binding->owner) : ui->focus;
    return !action->hint_applies || action->hint_applies(pane);
}

static int hint_width(const Binding *binding) {
    return row_measure(binding->first_name) + 1 + row_measure(binding->action.hint) + GAP;
}

static void add_hint(const Ui *ui, const Binding *binding, Row *row) {
    bool usable = ui_can(ui, binding->action.needs);
    row_printf(row, usable ? ROLE_KEY : ROLE_DIM, " %s", binding->first_name);
    row_printf(row, usable ? ROLE_TEXT : ROLE_DIM, " %s ", binding->action.hint);
}

/* The focused pane's own come first, and the way to the help is always there. */
static void add_hints(const Ui *ui, Row *row) {
    const Binding *help = keymap_named(ui->keymap, "help");
    int room = row_width(row) + 1 - hint_width(help);
    const PaneClass *scopes[] = {ui->focus->class, NULL};
    for (size_t scope = 0; scope < G_N_ELEMENTS(scopes); scope++) {
        const Binding *binding = NULL;
        for (size_t i = 0; (binding = keymap_at(ui->keymap, i)); i++) {
            if (binding != help && binding_scope(binding) == scopes[scope] &&
                is_hinted(ui, binding) && row_column(row) + hint_width(binding) <= room) {
                add_hint(ui, binding, row);
            }
        }
    }
    if (is_hinted(ui, help)) {
        add_hint(ui, help, row);
    }
}

static void add_progress(const Ui *ui, const Event *progress, Row *row) {
    row_printf(row, ROLE_WARNING, " %s%s", progress->text, glyph_text(GLYPH_ELLIPSIS));
    if (progress->total > 0) {
        row_printf(row, ROLE_TEXT, " %.0f%%",
                   100.0 * (double)progress->done / (double)progress->total);
    } else if (progress->done > 0) {
        row_printf(row, ROLE_TEXT, " %" G_GUINT64_FORMAT, progress->done);
    }
    row_align_right(row);
    row_add(row, ROLE_KEY, ui_key_for(ui, "cancel"));
    row_add(row, ROLE_TEXT, " cancels ");
}

void bars_paint(Ui *ui) {
    Rect screen = surface_area();
    int foot = screen.height - 1;
    const Event *progress = run_progress(ui);
    bool foot_is_taken = line_editor_is_open(ui) || progress;
    paint_top_bar(ui, !line_editor_is_open(ui) && (progress || messages_are_shown(ui)));

    Row row;
    row_begin(&row, screen.width);
    const PaneClass *focused = ui->focus->class;
    const char *way_out = focused->way_out ? focused->way_out(ui->focus) : NULL;
    if (way_out) {
        row_printf(&row, ROLE_KEY, " %s", way_out);
    } else if (progress) {
        add_progress(ui, progress, &row);
    } else {
        add_hints(ui, &row);
    }
    surface_put_row(&row, 0, foot);
    line_editor_paint(ui, foot);
    messages_paint(ui, foot - foot_is_taken);
}
