/* The plain name within the text that a demangler prints for a function. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

/* "void ns::f<int>(int) const (.cold)" gives "ns::f<int>". Lives for ever; NULL stays NULL. */
const char *function_plain_name(const char *full);

G_END_DECLS
