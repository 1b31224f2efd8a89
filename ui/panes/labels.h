/* Pieces of text that several panes show alike. */
#pragma once

#include "pane.h"
#include "session/request.h"

/* "9,998" */
char *label_count(uint64_t count);
/* "server.cpp:41"; empty where the file is unknown. */
char *label_location(Position position);
const char *label_function(const LogicalFrame *frame);
Glyph label_breakpoint(const Breakpoint *breakpoint);

/* One column: the mark of the breakpoint on that line, or a space. */
void label_add_breakpoint(Row *row, Position position, const Page *breakpoints);
/* A function's or type's name in at most `columns`, giving up its least telling parts first. */
void label_add_name(Row *row, Role role, const char *name, int columns);
/* What follows "waits for", with the mark of an inference. NULL adds nothing. */
void label_add_wait(Row *row, const Pane *pane, const char *lead, const Wait *wait);
/* " of FUNCTION", to end a title. */
void label_add_of_function(Row *row, const char *function);
/* The key of an action, then what it does, for a footer. */
void label_add_key(Row *row, const Pane *pane, const char *action, const char *what);
/* `role` while the debuggee is stopped; dim while what a pane shows is out of date. */
Role label_role(const Pane *pane, Role role);
/* Why a pane that shows `reply` is empty: it is not stopped, it waits, it failed, or `nothing`. */
const char *label_why_empty(const Pane *pane, const Event *reply, const char *nothing);
