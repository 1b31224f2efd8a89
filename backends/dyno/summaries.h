/* Dyno's own values as text, wherever a variable of the compiler's C++ holds one. */
#pragma once

#include "program/values/access.h"

/* As `Program.spell_value` has it. One that cannot be read in full is left to its members. */
const char *summaries_spell(const ValueReader *reader, const Value *value);
