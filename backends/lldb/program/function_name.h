/* The plain name within the text that a demangler prints for a function. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* LLDB's own text, except that a Rust name loses its escapes and its hash. Lives for ever. */
const char *function_full_name(const char *text);

/* "void ns::f<int>(int) const (.cold)" gives "ns::f<int>". */
char *function_plain_name_new(const char *full);
/* The same, but it lives for ever, and NULL stays NULL. */
const char *function_plain_name(const char *full);

G_END_DECLS
