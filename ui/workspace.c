#include "workspace.h"

Pane *ui_pane(const Ui *ui, const PaneClass *class) {
    Pane *pane = ui->panes;
    while (pane->class != class) {
        pane = pane->next;
    }
    return pane;
}

bool pane_has_focus(const Pane *pane) {
    return pane->ui->focus == pane;
}

void pane_watch(Pane *pane, int fd, void (*ready)(Pane *pane)) {
    g_array_append_val(pane->ui->watches, ((Watch){fd, pane, ready}));
}

const char *ui_key_for(const Ui *ui, const char *action) {
    const Binding *binding = keymap_named(ui->keymap, action);
    return binding && binding->key_count > 0 ? binding->first_name : "(no key)";
}

void ui_quit(Ui *ui, int status, const char *message) {
    if (!ui->leaving) {
        ui->leaving = true;
        ui->exit_status = status;
        ui->failure = g_strdup(message);
    }
}
