/* Types as a declaration spells them: "const char *", "[u16; 3]". Results are interned. */
#pragma once

#include "program/dwarf/type.h"

G_BEGIN_DECLS

/* Past any typedef, with namespaces and every template argument. */
const char *type_name(const Type *type);
/* As the programmer would write it: by its typedef, and without the library's default arguments. */
const char *type_declared_name(const Type *type);

bool type_equal(const Type *a, const Type *b);
/* Whether it is that class or template of namespace std, such as "vector", in either library. */
bool type_is_std(const Type *type, const char *name);

G_END_DECLS
