/* Values and machine state, as text that is ready to show. */
#pragma once

#include "model/frame.h"

G_BEGIN_DECLS

/* Whoever makes a Variable cuts each string at this many bytes, and ends it with "...". */
enum {
    VARIABLE_TEXT_LIMIT = 512,
};

typedef struct {
    const char *name;
    const char *type;
    const char *value; /* one line; an aggregate's is a short summary; else "<optimised out>" */
    const char *hex;   /* an integer's value in hexadecimal, else NULL */
    bool unavailable;  /* `value` says why */
    bool out_of_scope;
    bool changed; /* since the last stop; the session sets it */

    /* Children are asked for by `handle`, until the next resume. */
    bool has_children;
    uint64_t handle;

    uint32_t child_count;
} Variable;

typedef struct {
    Address address;
    const char *text;
    const char *comment;
    Position position;
    bool current; /* where the frame stands */
} Instruction;

/* A file or function of the program, to open by name. */
typedef struct {
    const char *function; /* NULL for a file */
    Position position;
} Place;

G_END_DECLS
