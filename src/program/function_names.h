/* Whether a function is the one that a user has named. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* Whether `wanted` is that name or its last parts. It may leave out the type arguments, and with a
 * leading "::" it is the whole name. */
bool function_name_matches(const char *name, const char *wanted);
/* The same by a symbol. Here `wanted` may also have parameters, or be the symbol itself. */
bool function_symbol_matches(const char *symbol, const char *wanted);
/* Whether it is a thunk or the like, which only passes a call on. `symbol` may be NULL. */
bool symbol_is_generated(const char *symbol);
/* "lock" for "Mutex<T>::lock(int)". The caller frees it. */
char *function_name_word(const char *wanted);

G_END_DECLS
