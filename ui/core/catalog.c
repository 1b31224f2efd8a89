#include "core/catalog.h"

#include "core/help.h"
#include "core/messages.h"
#include "frames/source_pane.h"
#include "frames/stack_pane.h"
#include "input/actions.h"
#include "ui.h"

const PaneClass *catalog_class_at(size_t index) {
    static const PaneClass *const first[] = {&native_pane_class, &logical_pane_class,
                                             &source_pane_class};
    static const PaneClass *const last[] = {&messages_pane_class, &help_pane_class, NULL};
    if (index < G_N_ELEMENTS(first)) {
        return first[index];
    }
    index -= G_N_ELEMENTS(first);
    for (const PaneClass *const *extra = extra_pane_classes; *extra; extra++) {
        if (index-- == 0) {
            return *extra;
        }
    }
    return last[MIN(index, G_N_ELEMENTS(last) - 1)];
}

Keymap *catalog_keymap_new(void) {
    Keymap *keymap = keymap_new();
    const PaneClass *class = NULL;
    keymap_add(keymap, "Running", NULL, run_actions);
    for (size_t i = 0; (class = catalog_class_at(i)); i++) {
        keymap_add_opener(keymap, "Panes", class);
    }
    keymap_add(keymap, "Screen", NULL, screen_actions);
    keymap_add(keymap, "Moving", NULL, move_actions);
    for (size_t i = 0; (class = catalog_class_at(i)); i++) {
        keymap_add(keymap, class->title, class, class->actions);
    }
    return keymap;
}

void ui_list_keys(KeyVisitor *visit, void *payload) {
    g_autoptr(Keymap) keymap = catalog_keymap_new();
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        visit(payload, binding->group, binding->action.name, binding->all_names,
              binding->action.help);
    }
}
