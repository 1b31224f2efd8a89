/* Every kind of pane. A new one also needs its line in loop/catalog.c. */
#pragma once

#include "pane.h"

extern const PaneClass breakpoints_pane_class;
extern const PaneClass commit_pane_class;
extern const PaneClass console_pane_class;
extern const PaneClass disassembly_pane_class;
extern const PaneClass finder_pane_class;
extern const PaneClass help_pane_class;
extern const PaneClass logical_pane_class;
extern const PaneClass messages_pane_class;
extern const PaneClass native_pane_class;
extern const PaneClass process_picker_class;
extern const PaneClass raw_frame_pane_class;
extern const PaneClass registers_pane_class;
extern const PaneClass source_pane_class;
extern const PaneClass tasks_pane_class;
extern const PaneClass terminal_pane_class;
extern const PaneClass threads_pane_class;
extern const PaneClass variables_pane_class;
