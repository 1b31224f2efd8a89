/* How the children of a Variable relate to what the programmer would write. */
#pragma once

#include "model/variable.h"

/* A base class or a nameless union is a row, but no part of an expression. */
static inline bool member_is_unwritten(const Variable *member) {
    return !member->name || !*member->name || g_str_equal(member->name, "(anonymous)") ||
           g_strcmp0(member->name, member->type) == 0;
}
