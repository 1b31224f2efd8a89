/* The plans of the step that is under way. Each has its own traps, and the first to arrive ends
 * it. */
#pragma once

#include "decode/step_plan.h"
#include "target/target.h"

typedef struct StepPlans StepPlans;

StepPlans *plans_new(Target *target);
/* Leaves the traps in the target: clear them first if it lives on. */
void plans_free(StepPlans *plans);
void plans_clear(StepPlans *plans);
bool plans_are_empty(const StepPlans *plans);

/* Takes the plan and starts it. `order` is what the others have said, and takes in its own. */
void plans_add(StepPlans *plans, StepPlan *plan, StepOrder *order);
/* Asks those whose trap was reached or whose native step has ended. With an arrival, `thread` is
 * the one to stop on. */
StepOrder plans_judge(StepPlans *plans, const TargetEvent *event, ThreadId *thread);
bool plans_own_breakpoint(const StepPlans *plans, TargetBreakpointId id);
