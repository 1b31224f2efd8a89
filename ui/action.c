#include "action.h"

#include "state/run.h"
#include "widgets/layout.h"
#include "widgets/messages.h"

void action_perform(Ui *ui, const Binding *binding, Key key) {
    const Action *action = &binding->action;
    Pane *pane = binding->owner ? ui_pane(ui, binding->owner) : ui->focus;
    bool starting = ui->run->state == RUN_STARTING;
    /* A pane can always be closed, and be opened before it is known what the target can do. */
    bool always_allowed = action->run == layout_toggle && (pane_has_focus(pane) || starting);
    ui->key = key;
    if (!always_allowed && !run_can(ui, action->needs)) {
        messages_info(ui, "%s (%s)",
                      starting ? run_why_not_stopped(ui) : "This kind of target cannot do that.",
                      action->name);
    } else if (action->run_with) {
        action->run_with(pane, action->argument);
    } else {
        action->run(pane);
    }
}

void action_perform_named(Ui *ui, const char *name) {
    const Binding *binding = keymap_named(ui->keymap, name);
    action_perform(ui, binding, binding->keys[0]);
}
