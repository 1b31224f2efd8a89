#include "loop/dispatch.h"

#include "core/state.h"
#include "input/line_editor.h"
#include "state/run.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"

#include <string.h>

enum {
    WHEEL_ROWS = 3,
};

static void perform(Ui *ui, const Binding *binding, Key key) {
    const Action *action = &binding->action;
    Pane *pane = binding->owner ? ui_pane(ui, binding->owner) : ui->focus;
    /* A pane can always be closed, and be opened before it is known what the target can do. */
    bool is_free = !action->run && (pane_has_focus(pane) || ui_run_state(ui) == RUN_STARTING);
    if (!is_free && !ui_can(ui, action->needs)) {
        messages_info(ui, "%s (%s)",
                      ui_run_state(ui) == RUN_STARTING ? ui_why_not_stopped(ui)
                                                       : "This kind of target cannot do that.",
                      action->name);
    } else if (action->run) {
        ui->key = key;
        action->run(pane);
    } else {
        layout_toggle(pane);
    }
}

bool ui_perform(Pane *pane, const char *action_name) {
    const Binding *binding = keymap_named(pane->ui->keymap, action_name);
    if (binding) {
        perform(pane->ui, binding, binding->keys[0]);
    }
    return binding != NULL;
}

/* A prompt leaves these to the screen: Ctrl-C while there is something to interrupt, too. */
static bool passes_prompt(const Ui *ui, const Binding *binding) {
    static const char *const always[] = {"page-up", "page-down", "suspend", "redraw", NULL};
    bool busy = ui_run_state(ui) == RUN_RUNNING || run_progress(ui);
    return binding && (g_strv_contains(always, binding->action.name) ||
                       (busy && strcmp(binding->action.name, "interrupt") == 0));
}

static void take_key(Ui *ui, Key key) {
    Pane *focus = ui->focus;
    const Binding *binding = keymap_find(ui->keymap, focus->class, key);
    if (line_editor_is_open(ui)) {
        if (line_editor_take_key(ui, key)) {
            return;
        }
        if (passes_prompt(ui, binding)) {
            perform(ui, binding, key);
        } else if (key == KEYCODE_CONTROL('C')) {
            line_editor_cancel(ui);
        }
    } else if (focus->class->key && focus->class->key(focus, key)) {
        return;
    } else if (binding) {
        perform(ui, binding, key);
    } else {
        g_autofree char *name = key_label(key);
        messages_info(ui, "%s does nothing here. %s lists the keys.", name, ui_key_for(ui, "help"));
    }
}

static void take_paste(Ui *ui, const char *text) {
    Pane *focus = ui->focus;
    if (line_editor_is_open(ui)) {
        line_editor_paste(ui, text);
    } else if (!focus->class->paste || !focus->class->paste(focus, text)) {
        messages_info(
            ui, "A paste goes into a prompt or the program's terminal; this one was ignored.");
    }
}

static void take_click(Pane *pane, Input click) {
    bool had_focus = pane_has_focus(pane);
    if (!had_focus) {
        line_editor_cancel(pane->ui);
        layout_focus(pane);
    }
    int y = click.y - pane->state->box.y - 1;
    size_t index = pane->top + (size_t)y;
    if (y < 0 || y >= pane->height || index >= list_count(pane)) {
        return;
    }
    bool again = had_focus && index == pane->cursor;
    list_move_to(pane, index);
    pane->state->reveal = REVEAL_NOTHING;
    if (pane->class->clicked) {
        pane->class->clicked(pane, click.x - pane->state->box.x - 1);
    } else if (again && pane->class->activate) {
        pane->class->activate(pane, index);
    }
}

void dispatch_input(Ui *ui, Input input) {
    Pane *pointed = layout_pane_at(ui, input.x, input.y);
    messages_dismiss(ui);
    if (input.kind == INPUT_KEY) {
        take_key(ui, input.key);
    } else if (input.kind == INPUT_PASTE) {
        take_paste(ui, input.text);
    } else if (input.kind == INPUT_LONG_PASTE) {
        messages_error(ui, "a paste may have %d MiB; this one was ignored", PASTE_MIB_LIMIT);
    } else if (pointed && input.kind == INPUT_CLICK) {
        take_click(pointed, input);
    } else if (pointed) {
        list_scroll_by(pointed, input.kind == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    }
    layout_update(ui);
}
