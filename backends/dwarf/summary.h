/* An object's value as one line, in the notation of its language. */
#pragma once

#include "dwarf/object.h"

/* Lets the caller spell some types in its own way; false leaves the object to the usual rules. */
typedef bool SummaryHook(const DwarfObject *object, GString *text);

/* Appends little more than VARIABLE_TEXT_LIMIT bytes. A part that cannot be read says why; if that
 * is the whole object, the reason is returned too, and otherwise NULL. `hook` may be NULL. */
const char *summary_append(GString *text, const DwarfObject *object, SummaryHook *hook);

/* A member's name as written: a Rust tuple's `__0` is `0`. */
const char *summary_member_name(Dwarf_Die *member);
