/* Keeps a line breakpoint with its line's text through edits. `file` is its file's whole path. */
#pragma once

#include "session/state.h"

/* Only once: later edits belong to the next build. */
void line_edits_note_text(Session *session, BreakpointSpec *spec, const char *file, Arena *texts);

/* Gives the spec the line that has its text now, or else that line's text, and tells the user.
 * False where it stays as it is. */
bool line_edits_follow(Session *session, Breakpoint *breakpoint, TargetBreakpointId id,
                       const char *file, Arena *texts);
