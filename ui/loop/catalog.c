#include "loop/catalog.h"

#include "loop/actions.h"
#include "panes/classes.h"
#include "widgets/layout.h"

const PaneClass *const catalog_classes[] = {
    &native_pane_class,
    &logical_pane_class,
    &source_pane_class,
    &variables_pane_class,
    &tasks_pane_class,
    &threads_pane_class,
    &waits_pane_class,
    &breakpoints_pane_class,
    &console_pane_class,
    &terminal_pane_class,
    &build_pane_class,
    &memory_pane_class,
    &finder_pane_class,
    &raw_frame_pane_class,
    &registers_pane_class,
    &accounts_pane_class,
    &disassembly_pane_class,
    &commit_pane_class,
    &process_picker_class,
    &launch_picker_class,
    &messages_pane_class,
    &help_pane_class,
    NULL,
};

static void add_pane_actions(Keymap *keymap, bool anywhere) {
    for (size_t i = 0; catalog_classes[i]; i++) {
        const PaneClass *class = catalog_classes[i];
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
    for (size_t i = 0; catalog_classes[i]; i++) {
        const PaneClass *class = catalog_classes[i];
        if (class->keys) {
            /* A log or an overlay is of use at any time; the rest show a stop. */
            bool needs_no_stop = class->follows_end || class->place == PLACE_OVERLAY;
            Action opener = {class->name, class->keys,
                             class->help, layout_toggle,
                             class->hint, class->needs,
                             true,        needs_no_stop ? NULL : action_while_stopped};
            keymap_add(keymap, "Panes", class, &opener);
        }
    }
}

Keymap *catalog_keymap_new(void) {
    Keymap *keymap = g_array_new(FALSE, FALSE, sizeof(Binding));
    add_own_actions(keymap, "Running", run_actions);
    add_openers(keymap);
    add_pane_actions(keymap, true);
    add_own_actions(keymap, "Screen", screen_actions);
    add_own_actions(keymap, "Screen", share_actions);
    add_own_actions(keymap, "Moving", move_actions);
    add_pane_actions(keymap, false);
    return keymap;
}
