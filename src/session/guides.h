/* The guides of the step that is under way. Each has its own traps, and the first to arrive ends
 * it. */
#pragma once

#include "decode/guide.h"
#include "target/target.h"

typedef struct Guides Guides;

Guides *guides_new(Target *target);
/* Leaves the traps in the target: clear them first if it lives on. */
void guides_free(Guides *guides);
void guides_clear(Guides *guides);
bool guides_are_empty(const Guides *guides);

/* Takes the guide and starts it. `order` is what the others have said, and takes in its own. */
void guides_add(Guides *guides, Guide *guide, GuideOrder *order);
/* Asks those whose trap was reached or whose native step has ended. With an arrival, `thread` is
 * the one to stop on. */
GuideOrder guides_judge(Guides *guides, const TargetEvent *event, ThreadId *thread);
bool guides_own_breakpoint(const Guides *guides, TargetBreakpointId id);
