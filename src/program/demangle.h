/* The symbols of C++ and Rust as their programmers wrote them. The caller frees each result. */
#pragma once

#include <glib.h>

G_BEGIN_DECLS

typedef enum {
    DEMANGLE_NAME,      /* with namespaces; without return type, parameters, ABI tags or hash */
    DEMANGLE_SIGNATURE, /* all that the symbol tells */
    DEMANGLE_TYPE,      /* of the name in a type_info */
} DemangleStyle;

/* NULL for a symbol that is not mangled, or that is mangled in a way that libiberty lacks. */
char *demangle(const char *symbol, DemangleStyle style);
/* As much of the name as can be read; at worst the symbol itself. */
char *demangled_name(const char *symbol);

G_END_DECLS
