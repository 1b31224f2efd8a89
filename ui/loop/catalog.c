#include "loop/catalog.h"

#include "loop/actions.h"
#include "panes/classes.h"
#include "panes/help_pane.h"
#include "panes/source/source_pane.h"
#include "panes/stacks/stack_pane.h"
#include "ui.h"
#include "widgets/messages.h"

const PaneClass *catalog_class_at(size_t index) {
    /* In the order of the help. */
    static const PaneClass *const classes[] = {
        &native_pane_class,      &logical_pane_class,   &source_pane_class,
        &variables_pane_class,   &tasks_pane_class,     &threads_pane_class,
        &breakpoints_pane_class, &console_pane_class,   &terminal_pane_class,
        &finder_pane_class,      &raw_frame_pane_class, &registers_pane_class,
        &disassembly_pane_class, &commit_pane_class,    &process_picker_class,
        &messages_pane_class,    &help_pane_class,
    };
    return index < G_N_ELEMENTS(classes) ? classes[index] : NULL;
}

static void add_pane_actions(Keymap *keymap, bool anywhere) {
    const PaneClass *class = NULL;
    for (size_t i = 0; (class = catalog_class_at(i)); i++) {
        g_autofree char *own_group = g_strconcat("In ", class->title, NULL);
        for (const Action *action = class->actions; action && action->name; action++) {
            if (action->anywhere == anywhere) {
                keymap_add(keymap, anywhere ? "Inspecting" : own_group, class, action);
            }
        }
    }
}

static void add_own_actions(Keymap *keymap, const char *group, const Action *actions) {
    for (const Action *action = actions; action->name; action++) {
        keymap_add(keymap, group, NULL, action);
    }
}

static void add_openers(Keymap *keymap) {
    const PaneClass *class = NULL;
    for (size_t i = 0; (class = catalog_class_at(i)); i++) {
        if (class->keys) {
            /* A log or an overlay is of use at any time; the rest show a stop. */
            bool timeless = class->follows_end || class->place == PLACE_OVERLAY;
            Action opener = {
                class->name, class->keys,  class->help, NULL,
                class->hint, class->needs, true,        timeless ? NULL : action_while_stopped};
            keymap_add(keymap, "Panes", class, &opener);
        }
    }
}

Keymap *catalog_keymap_new(void) {
    Keymap *keymap = keymap_new();
    add_own_actions(keymap, "Running", run_actions);
    add_openers(keymap);
    add_pane_actions(keymap, true);
    add_own_actions(keymap, "Screen", screen_actions);
    add_own_actions(keymap, "Moving", move_actions);
    add_pane_actions(keymap, false);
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
