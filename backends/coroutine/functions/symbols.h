/* How clang and g++ name the functions into which they split a coroutine. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

typedef enum {
    CLONE_NONE,
    CLONE_RESUME, /* clang's body */
    CLONE_ACTOR,  /* g++'s body */
    CLONE_DESTROY,
    CLONE_CLEANUP,
} CloneKind;

typedef struct {
    CloneKind kind;
    bool is_fragment; /* a cold or outlined part, rather than the function itself */
    const char *ramp; /* the ramp's mangled name: a part of the symbol, not NUL-ended */
    size_t ramp_length;
} CloneName;

/* With CLONE_NONE, `ramp` is the symbol without the optimiser's suffixes. */
CloneName symbol_parse(const char *symbol);

/* Whether it is the helper through which clang calls an `await_suspend`. */
bool symbol_is_await_wrapper(const char *symbol);

/* With namespaces and without parameters; a lambda is `outer::<lambda>`. The caller frees it. */
char *symbol_source_name(const char *ramp);

/* A function's own name, without namespaces, template arguments or parameters; for any operator
 * or lambda, `operator`. Interned. */
const char *name_last_word(const char *name);
