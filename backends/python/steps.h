/* Steps through Python's lines, by watching the word in which a frame records its instruction. */
#pragma once

#include "python/interpreter.h"

/* As a decoder's `plan`. */
StepPlan *steps_plan(Python *python, MotionKind motion, const StackRef *stack,
                     const LogicalFrame *logical, GError **error);
