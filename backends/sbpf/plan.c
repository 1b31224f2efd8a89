#include "sbpf/plan.h"

#include "sbpf/machinery.h"

static Level *innermost(const GPtrArray *levels) {
    return levels->pdata[levels->len - 1];
}

static const Scope *scope_at(const GArray *scopes, uint32_t index) {
    return &g_array_index(scopes, Scope, index);
}

static bool is_user_line(const Scope *scope) {
    return scope->position.line != 0 && !scope_is_machinery(scope);
}

static Order arrive(Level *level, uint32_t unentered_scopes) {
    level->unentered_scopes = unentered_scopes;
    return ORDER_ARRIVED;
}

static void aim_at_frame(Plan *plan, const LevelFrame *frame, uint32_t index) {
    plan->level_index = frame->level_index;
    plan->depth = frame->level->stack.depth - (int)index;
    if (index > 0) {
        call_stack_await(&frame->level->stack, index);
    }
}

static void begin_finish(Plan *plan, const GPtrArray *levels, const LevelFrame *frame,
                         bool is_inlined) {
    const CallStack *stack = &frame->level->stack;
    bool has_caller = call_stack_frame(stack, frame->index + 1) != NULL;
    if (is_inlined || (!has_caller && !stack->is_complete)) {
        plan->goal = GOAL_OUTER_SCOPE;
        aim_at_frame(plan, frame, frame->index);
    } else if (has_caller) {
        plan->goal = GOAL_CALLER;
        aim_at_frame(plan, frame, frame->index + 1);
    } else if (frame->level_index > 0) {
        plan->goal = GOAL_CALLER;
        plan->level_index = frame->level_index - 1;
        plan->depth = ((const Level *)levels->pdata[plan->level_index])->stack.depth;
    }
}

/* `step` at the start of an inlined call enters it without moving. */
static bool enter_inlined_call(Level *level) {
    g_autoptr(GArray) scopes = executable_scopes_at(level->vm->program, level->vm->top.pc);
    if (level->unentered_scopes == 0 ||
        !is_user_line(scope_at(scopes, level->unentered_scopes - 1))) {
        return false;
    }
    level->unentered_scopes--;
    return true;
}

Order plan_begin(Plan *plan, const GPtrArray *levels, MotionKind motion, const LevelFrame *frame,
                 uint32_t scope) {
    *plan = (Plan){.enters_calls = motion == MOTION_STEP || motion == MOTION_STEP_INSTRUCTION};
    if (motion == MOTION_STEP && enter_inlined_call(frame->level)) {
        return ORDER_ARRIVED;
    }
    g_autoptr(GArray) scopes = level_frame_scopes(frame);
    scope = MIN(scope, scopes->len - 1);
    plan->line = scope_at(scopes, scope)->position;
    for (uint32_t i = scope; i < scopes->len && plan->scope_count < PLAN_SCOPE_LIMIT; i++) {
        plan->scopes[plan->scope_count++] = scope_at(scopes, i)->die.addr;
    }
    if (motion == MOTION_FINISH) {
        begin_finish(plan, levels, frame, scope + 1 < scopes->len);
    } else {
        bool has_lines = plan->line.line != 0 || plan->scopes[0];
        bool by_line = has_lines && (motion == MOTION_NEXT || motion == MOTION_STEP);
        plan->goal = by_line ? GOAL_OTHER_LINE : GOAL_INSTRUCTION;
        aim_at_frame(plan, frame, frame->index);
    }
    bool is_here = plan->level_index + 1 == levels->len && !innermost(levels)->stack.awaited;
    return plan->goal != GOAL_NONE && is_here ? ORDER_STEP : ORDER_RUN;
}

/* Which of the plan's scopes is the first that holds the pc, and where it is among `scopes`. */
static bool find_scope(const Plan *plan, const GArray *scopes, uint32_t *own, uint32_t *index) {
    for (*own = 0; *own < plan->scope_count; ++*own) {
        for (*index = 0; *index < scopes->len; ++*index) {
            if (scope_at(scopes, *index)->die.addr == plan->scopes[*own]) {
                return true;
            }
        }
    }
    return false;
}

static Order judge_line(const Plan *plan, Level *level, const GArray *scopes) {
    uint32_t own;
    uint32_t index;
    if (!find_scope(plan, scopes, &own, &index)) {
        return ORDER_ARRIVED;
    }
    Position here = scope_at(scopes, index)->position;
    if (own > 0) {
        return here.line != 0 ? arrive(level, index) : ORDER_STEP;
    }
    const Vm *vm = level->vm;
    if (plan->goal == GOAL_OUTER_SCOPE ||
        !debug_info_starts_statement(module_debug_info(vm->program->module), vm->top.pc)) {
        return ORDER_STEP;
    }
    if (here.line != 0 && (here.line != plan->line.line || here.file != plan->line.file)) {
        return arrive(level, index);
    }
    bool enters = plan->enters_calls && index > 0 && is_user_line(scope_at(scopes, index - 1));
    return enters ? arrive(level, index - 1) : ORDER_STEP;
}

static Order judge_in_frame(const Plan *plan, Level *level) {
    const Vm *vm = level->vm;
    g_autoptr(GArray) scopes = executable_scopes_at(vm->program, vm->top.pc);
    uint32_t user = first_user_scope(scopes);
    switch (plan->goal) {
    case GOAL_OTHER_LINE:
    case GOAL_OUTER_SCOPE:
        return judge_line(plan, level, scopes);
    case GOAL_BODY:
        return vm->top.pc >= plan->body ? arrive(level, scopes->len - 1) : ORDER_STEP;
    case GOAL_USER_LINE:
        return !module_debug_info(vm->program->module) || is_user_line(scope_at(scopes, user))
                   ? arrive(level, user)
                   : ORDER_STEP;
    case GOAL_CALLER:
        return arrive(level, user);
    default:
        return ORDER_ARRIVED;
    }
}

static void adopt_frame(Plan *plan, const GPtrArray *levels) {
    plan->level_index = levels->len - 1;
    plan->depth = innermost(levels)->stack.depth;
}

/* At the first instruction of a function or of an invoked program. */
static bool try_to_enter(Plan *plan, const GPtrArray *levels) {
    const Vm *vm = innermost(levels)->vm;
    if (!plan->enters_calls) {
        return false;
    }
    if (plan->goal != GOAL_INSTRUCTION) {
        g_autoptr(GArray) scopes = executable_scopes_at(vm->program, vm->top.pc);
        if (!is_user_line(scope_at(scopes, scopes->len - 1))) {
            return false;
        }
        plan->goal = GOAL_BODY;
        plan->body = debug_info_body(module_debug_info(vm->program->module), vm->top.pc);
    }
    adopt_frame(plan, levels);
    return true;
}

static void note_return(Plan *plan, const GPtrArray *levels) {
    adopt_frame(plan, levels);
    if (plan->goal == GOAL_OUTER_SCOPE) {
        plan->goal = GOAL_CALLER;
    } else if (plan->goal == GOAL_OTHER_LINE || plan->goal == GOAL_BODY) {
        plan->goal = GOAL_USER_LINE;
    }
}

Order plan_next(Plan *plan, const GPtrArray *levels) {
    Level *level = innermost(levels);
    CallStack *stack = &level->stack;
    uint32_t level_index = levels->len - 1;
    if (plan->goal == GOAL_NONE || plan->goal == GOAL_FAULT) {
        return plan->goal == GOAL_NONE ? ORDER_RUN : ORDER_STEP;
    }
    if (level_index > plan->level_index) {
        if (level->has_moved || !try_to_enter(plan, levels)) {
            return ORDER_RUN;
        }
    } else if (stack->awaited) {
        return ORDER_RUN;
    } else if (level_index < plan->level_index || stack->depth < plan->depth) {
        note_return(plan, levels);
    } else if (stack->depth > plan->depth && !try_to_enter(plan, levels)) {
        call_stack_await(stack, 1);
        return ORDER_RUN;
    }
    return judge_in_frame(plan, level);
}
