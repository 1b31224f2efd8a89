#include "panes/classes.h"

const PaneClass *const extra_pane_classes[] = {
    &variables_pane_class,
    &tasks_pane_class,
    &threads_pane_class,
    &breakpoints_pane_class,
    &console_pane_class,
    &terminal_pane_class,
    &finder_pane_class,
    &raw_frame_pane_class,
    &registers_pane_class,
    &disassembly_pane_class,
    &commit_pane_class,
    &process_picker_class,
    NULL,
};
