/* What rustc's names mean. `async fn f` is polled by `f::{async_fn#0}`, whose symbol is
 * `f::{{closure}}`, and keeps its state in an enum, `f::{async_fn_env#0}`. Results are interned. */
#pragma once

#include "rust/images.h"

#define AWAITEE_NAME "__awaitee"

bool type_name_begins(const Type *type, const char *prefix);

/* The qualified name of a poll function, from it or an inlined copy; NULL for other functions. */
const char *key_of_function(const Image *image, Dwarf_Die *function);
/* The same key, from the type of its future; NULL for other types. */
const char *key_of_type(const Type *type);
bool key_is_block(const char *key);
/* Whether it is the function that a call of an `async fn` runs, which only fills in the future. */
bool function_makes_a_future(const Image *image, Dwarf_Die *function);

/* The function that the programmer wrote, without the closures that rustc made of it. */
const char *name_as_written(const char *name);
/* Its last part, which follows `fn`, without type arguments. The caller frees it. */
char *name_last_part(const char *name);
/* Whether code is a dependency's or the standard library's. `file` may be NULL. */
bool is_library_code(const char *name, const char *file);
/* Whether it is where Tokio keeps `join!` and its like. `file` may be NULL. */
bool is_macro_file(const char *file);
