/* Decides a rule's `when`. */
#pragma once

#include "rules/evaluate.h"

/* 1 or 0. */
IntegerValue condition_holds(const Bindings *bindings, const Expression *condition);
