/* What the user asked to stop at. */
#pragma once

#include "base/arena.h"
#include "model/frame.h"

G_BEGIN_DECLS

typedef enum {
    BREAK_AT_LINE,
    BREAK_AT_FUNCTION,
    BREAK_AT_ADDRESS,
    BREAK_ON_WRITE,
    BREAK_ON_THROW,
} BreakpointKind;

/* A byte that is watched for every write, or with `on_read` for reads too. */
typedef struct {
    Address address;
    bool on_read;
} Access;

/* Stands for the task that is selected when the breakpoint is made. */
#define SELECTED_TASK ((Address)1)

typedef struct {
    BreakpointKind kind;
    const char *subject; /* the file, the function, or the variable to watch */
    uint32_t line;
    const char *line_text; /* what the line read when it was set; NULL where unknown */
    Address address;
    const char *condition; /* NULL for none */
    uint32_t ignore_count; /* hits that pass before the first stop */
    bool disabled;
    const char *message; /* a logpoint's, which it prints in place of stopping; else NULL */
    Address task;        /* the only one whose hits count; 0 for any */
    Access access;       /* of a watchpoint of ltui's own, which has no subject */
} BreakpointSpec;

typedef struct {
    uint32_t number; /* the user's, from 1 */
    BreakpointSpec spec;
    uint32_t hits;
    uint32_t location_count; /* 0 while it matches nothing */
    Position position;       /* where it landed, where known */
} Breakpoint;

/* Reads FILE:LINE, *0xADDRESS or a function, and then any of `in task [ADDRESS]`, `if CONDITION`
 * and `log "MESSAGE"`, in that order. */
bool breakpoint_spec_parse(BreakpointSpec *spec, Arena *arena, const char *text, GError **error);
/* An empty condition or message becomes none. */
BreakpointSpec breakpoint_spec_copy(const BreakpointSpec *spec, Arena *arena);
/* Its place alone, as the user would type it. */
char *breakpoint_spec_format(const BreakpointSpec *spec);

G_END_DECLS
