#include "loop/bars.h"

#include "base/path.h"
#include "draw/surface.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

enum {
    GAP = 2,
    WIDEST_NAME = 24,
    WIDEST_THREAD_NAME = 16,
};

static void add_target_name(const Ui *ui, Row *row) {
    const Options *options = ui->options;
    const char *names[] = {ui->run->target.name, options->program, options->process,
                           options->remote,      options->sbpf,    "ltui"};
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
    if (ui->run->build == BUILD_UNDER_WAY) {
        row_add(row, ROLE_TEXT, "building");
        return;
    }
    switch (ui->run->state) {
    case RUN_STARTING:
        row_add(row, ROLE_TEXT, ui->run->build == BUILD_FAILED ? "not built" : "starting");
        break;
    case RUN_RUNNING:
        row_add(row, ROLE_GOOD, "running");
        break;
    case RUN_STOPPED:
    case RUN_EXITED:
        if (selection_awaits_stop(ui)) {
            row_add(row, ROLE_TEXT, "reading the stack");
        } else {
            add_stop(&ui->run->stop->stop, row);
        }
        break;
    case RUN_LOST:
        row_printf(row, ROLE_ERROR, "lost: %s", ui->run->failure->error);
        break;
    }
}

/* The details give way to the state, and to those before them. */
static void add_detail(Row *row, Role role, const char *text) {
    if (text && row->column + row_measure(text) + 1 + GAP <= row->width) {
        row_printf(row, role, "  %s", text);
    }
}

static void add_badge(const Pane *pane, Row *row) {
    g_autofree char *badge =
        g_strdup_printf("%s (%s)", pane->badge, ui_key_for(pane->ui, pane->class->name));
    add_detail(row, ROLE_WARNING, badge);
}

static char *describe_thread(const Ui *ui) {
    uint32_t place = 0;
    uint32_t count = 0;
    const Thread *thread = selection_thread(ui, &place, &count);
    if (!thread || count < 2) {
        return NULL;
    }
    bool named = thread->name && g_strcmp0(thread->name, ui->run->target.name) != 0;
    return g_strdup_printf("thread %u/%u%s%.*s", place + 1, count, named ? " " : "",
                           WIDEST_THREAD_NAME, named ? thread->name : "");
}

static void paint_top_bar(Ui *ui, bool hints_hidden) {
    Row row;
    row_begin(&row, surface_area().width);
    row_set_background(&row, ROLE_BAR);
    row_add(&row, ROLE_TEXT, " ");
    add_target_name(ui, &row);
    row_pad_to(&row, row.column + GAP);
    add_state(ui, &row);

    row_align_right(&row);
    bool has_stop = ui->run->state == RUN_STOPPED || ui->run->state == RUN_EXITED;
    add_detail(&row, ROLE_TEXT, has_stop ? ui->run->stop->stop.status : NULL);
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (pane->badge && !pane->visible) {
            add_badge(pane, &row);
        }
    }
    g_autofree char *thread = describe_thread(ui);
    add_detail(&row, ROLE_TEXT, thread);
    int process_id = ui->run->target.process_id;
    g_autofree char *process = process_id ? g_strdup_printf("pid %d", process_id) : NULL;
    add_detail(&row, ROLE_DIM, process);
    g_autofree char *help = g_strdup_printf("%s help", ui_key_for(ui, "help"));
    add_detail(&row, ROLE_KEY, hints_hidden ? help : NULL);
    if (row.column + 1 < row.width) {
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
    /* A motion that the target lacks is dimmed. A pane that it lacks is of no concern. */
    if (action->run == layout_toggle && !run_can(ui, action->needs)) {
        return false;
    }
    const Pane *pane = binding->owner ? ui_pane(ui, binding->owner) : ui->focus;
    return !action->hint_applies || action->hint_applies(pane);
}

static int hint_width(const Binding *binding) {
    return row_measure(binding->first_name) + 1 + row_measure(binding->action.hint) + GAP;
}

static void add_hint(const Ui *ui, const Binding *binding, Row *row) {
    bool usable = run_can(ui, binding->action.needs);
    row_printf(row, usable ? ROLE_KEY : ROLE_DIM, " %s", binding->first_name);
    row_printf(row, usable ? ROLE_TEXT : ROLE_DIM, " %s ", binding->action.hint);
}

/* The focused pane's own come first, and the way to the help is always there. */
static void add_hints(const Ui *ui, Row *row) {
    const Binding *help = keymap_named(ui->keymap, "help");
    int room = row->width + 1 - hint_width(help);
    const PaneClass *scopes[] = {ui->focus->class, NULL};
    for (size_t scope = 0; scope < G_N_ELEMENTS(scopes); scope++) {
        const Binding *binding = NULL;
        for (size_t i = 0; (binding = keymap_at(ui->keymap, i)); i++) {
            if (binding != help && binding_scope(binding) == scopes[scope] &&
                is_hinted(ui, binding) && row->column + hint_width(binding) <= room) {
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
    const Event *progress = ui->run->progress;
    bool foot_is_taken = prompt_is_open(ui) || progress;
    paint_top_bar(ui, !prompt_is_open(ui) && (progress || ui->messages->shown->len > 0));

    Row row;
    row_begin(&row, screen.width);
    if (ui->focus->key_hint) {
        row_printf(&row, ROLE_KEY, " %s", ui->focus->key_hint);
    } else if (progress) {
        add_progress(ui, progress, &row);
    } else {
        add_hints(ui, &row);
    }
    surface_put_row(&row, 0, foot);
    prompt_paint(ui, foot);
    messages_paint(ui, foot - foot_is_taken);
}
