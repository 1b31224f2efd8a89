/* Every kind of pane, and what the loop asks of single ones. A new kind also needs its line in
 * loop/catalog.c. */
#pragma once

#include "pane.h"
#include "session/request.h"
#include "tty/keyboard.h"

extern const PaneClass accounts_pane_class;
extern const PaneClass breakpoints_pane_class;
extern const PaneClass build_pane_class;
extern const PaneClass commit_pane_class;
extern const PaneClass console_pane_class;
extern const PaneClass disassembly_pane_class;
extern const PaneClass finder_pane_class;
extern const PaneClass help_pane_class;
extern const PaneClass launch_picker_class;
extern const PaneClass logical_pane_class;
extern const PaneClass memory_pane_class;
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
extern const PaneClass waits_pane_class;

void build_pane_take_event(Ui *ui, const Event *event);
/* Builds, and then restarts. `command` may be NULL. */
void build_pane_build(Ui *ui, const char *command);
/* Without an answer, ltui leaves. */
void launch_picker_open(Ui *ui, const Page *names);
/* Commands also come from -x, so the log is kept from the session's events. */
void console_pane_take_event(Ui *ui, const Event *event);
/* The answer starts the session; without one, ltui leaves. */
void process_picker_open(Ui *ui);
/* Before a restart, since the new run's tasks are not to be compared with these. */
void tasks_pane_forget(Ui *ui);
/* Before the program moves, which is not to wait for a search for deadlocks. */
void waits_pane_give_way(Ui *ui);

/* Gives the session's setup its terminal. */
void terminal_pane_open_pty(Ui *ui, GError **error);
/* A line of a logpoint, or of a VM's program. */
void terminal_pane_add_line(Ui *ui, const char *line);
/* Before a restart: a program that is killed leaves its terminal as it was using it. */
void terminal_pane_reset(Ui *ui);
/* True where that key or paste is the program's, as even Ctrl-C is while the user types into it. */
bool terminal_pane_take_input(Ui *ui, Input input);
