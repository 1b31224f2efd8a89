#include "loop/dispatch.h"

#include "action.h"
#include "panes/classes.h"
#include "state/run.h"
#include "widgets/layout.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    WHEEL_ROWS = 3,
};

/* A prompt leaves these to the screen: Ctrl-C while there is something to interrupt, too. */
static bool passes_prompt(const Ui *ui, const Binding *binding) {
    static const char *const always[] = {"page-up", "page-down", "suspend", "redraw", NULL};
    bool busy = ui->run->state == RUN_RUNNING || ui->run->progress;
    return binding && (g_strv_contains(always, binding->action.name) ||
                       (busy && strcmp(binding->action.name, "interrupt") == 0));
}

static void take_prompt_key(Ui *ui, Key key) {
    const Binding *binding = keymap_find(ui->keymap, ui->focus->class, key);
    if (prompt_take_key(ui, key)) {
        return;
    }
    if (passes_prompt(ui, binding)) {
        action_perform(ui, binding, key);
    } else if (key == KEYCODE_CONTROL('C')) {
        prompt_cancel(ui);
    }
}

static void take_key(Ui *ui, Key key) {
    const Binding *binding = keymap_find(ui->keymap, ui->focus->class, key);
    if (key == 'q' && ui->focus->class == &help_pane_class) {
        /* Whoever presses q there means the help, and would be sorry to lose the session. */
        layout_close(ui->focus);
    } else if (binding) {
        action_perform(ui, binding, key);
    } else {
        g_autofree char *name = key_label(key);
        messages_info(ui, "%s does nothing here. %s lists the keys.", name, ui_key_for(ui, "help"));
    }
}

static void take_typed(Ui *ui, Input input) {
    if (prompt_is_open(ui) && input.kind == INPUT_KEY) {
        take_prompt_key(ui, input.key);
    } else if (prompt_is_open(ui)) {
        prompt_paste(ui, input.text);
    } else if (terminal_pane_take_input(ui, input)) {
        return;
    } else if (input.kind == INPUT_KEY) {
        take_key(ui, input.key);
    } else {
        messages_info(
            ui, "A paste goes into a prompt or the program's terminal; this one was ignored.");
    }
}

static void take_click(Pane *pane, Input click) {
    bool had_focus = pane_has_focus(pane);
    if (!had_focus) {
        prompt_cancel(pane->ui);
        layout_focus(pane);
    }
    if (list_click(pane, click.x, click.y, had_focus)) {
        action_perform_named(pane->ui, pane->class->margin_action);
    }
}

void dispatch_input(Ui *ui, Input input) {
    Pane *pointed = layout_pane_at(ui, input.x, input.y);
    messages_dismiss(ui);
    if (input.kind == INPUT_KEY || input.kind == INPUT_PASTE) {
        take_typed(ui, input);
    } else if (input.kind == INPUT_LONG_PASTE) {
        messages_error(ui, "a paste may have %d MiB; this one was ignored", PASTE_MIB_LIMIT);
    } else if (pointed && input.kind == INPUT_CLICK) {
        take_click(pointed, input);
    } else if (pointed) {
        list_scroll_by(pointed, input.kind == INPUT_WHEEL_UP ? -WHEEL_ROWS : WHEEL_ROWS);
    }
    layout_update(ui);
}
