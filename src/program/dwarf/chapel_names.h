/* The names that Chapel's compiler makes. Its C back end adds `_chpl` and maybe a number to each;
 * its LLVM back end keeps the programmer's in the debug info. Results are interned. */
#pragma once

#include "program/dwarf/die.h"

/* Whether its unit is that compiler's work. */
bool die_is_chapel(Dwarf_Die *die);

/* "left$" for "left_DOLLAR_". */
const char *chapel_member_name(const char *name);
/* "left$" for "left_DOLLAR__chpl2". NULL where it has no such suffix. */
const char *chapel_unsuffixed(const char *name);
/* The same, but any other name stays as it is. */
const char *chapel_source_name(const char *name);
/* "green" for "Colour_chpl_green_chpl". */
const char *chapel_enumerator_name(const char *name);
/* As Chapel spells it, as far as the C name tells. */
const char *chapel_type_name(const char *name);
