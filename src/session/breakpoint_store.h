/* One program's breakpoints, kept between runs in a versioned file under the XDG state folder. */
#pragma once

#include "config/options.h"
#include "model/breakpoint.h"

typedef struct BreakpointStore BreakpointStore;

/* Appends the saved ones. NULL where the options
 * name no program; also, with an error, where a file is there that this ltui cannot read: that
 * file is then never written over. */
BreakpointStore *breakpoint_store_open(const Options *options, Arena *arena,
                                       GArray *specs /* BreakpointSpec */, GError **error);
void breakpoint_store_free(BreakpointStore *store);
/* Appends the breakpoints in the text of such a file. */
bool breakpoint_store_parse(const char *text, size_t length, Arena *arena, GArray *specs,
                            GError **error);

/* Replaces the file atomically, and keeps what another ltui has done to it meanwhile. Breakpoints
 * on addresses are left out: a rebuild moves those. */
bool breakpoint_store_save(BreakpointStore *store, const GArray *specs, GError **error);
