/* What rustc's names mean. `async fn f` is polled by `f::{async_fn#0}`, whose symbol is
 * `f::{{closure}}`, and keeps its state in an enum, `f::{async_fn_env#0}`. Results are interned. */
#pragma once

#include "rust/images.h"

#define AWAITEE_NAME "__awaitee"

/* A function in a module's DWARF, or an inlined copy of one. */
typedef struct {
    const Module *module;
    Dwarf_Die die;
} FunctionDie;

/* "" where it has none. */
const char *function_name_of(FunctionDie function);
Position function_declaration(FunctionDie function);

bool type_name_begins(const Type *type, const char *prefix);

/* The qualified name of a poll function; NULL for other functions. */
const char *key_of_function(FunctionDie function);
/* The same key, from the type of its future; NULL for other types. */
const char *key_of_type(const Type *type);
bool key_is_block(const char *key);

/* The function that the programmer wrote, without the closures that rustc made of it. */
const char *name_as_written(const char *name);
/* The word that follows its `fn`. The caller frees it. */
char *name_after_fn(const char *name);
/* Whether code is a dependency's or the standard library's. `file` may be NULL. */
bool is_library_code(const char *name, const char *file);
bool is_library_function(FunctionDie function);
