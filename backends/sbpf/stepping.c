#include "sbpf/stepping.h"

#include "sbpf/machinery.h"

static bool is_user_line(const Vm *vm, const Scope *scope) {
    return scope->position.line != 0 && !scope_is_machinery(scope) &&
           !scope_is_dispatch(vm->executable, scope);
}

static Order arrive(Level *level, uint32_t unentered_scopes) {
    level->unentered_scopes = unentered_scopes;
    return ORDER_ARRIVED;
}

static void aim_at_frame(Stepper *stepper, const LevelFrame *frame, uint32_t index) {
    stepper->level_index = frame->level_index;
    stepper->depth = frame->level->stack.depth - (int)index;
    if (index > 0) {
        call_stack_await(&frame->level->stack, index);
    }
}

static void begin_finish(Stepper *stepper, const GPtrArray *levels, const LevelFrame *frame,
                         bool is_inlined) {
    const CallStack *stack = &frame->level->stack;
    bool has_caller = call_stack_frame(stack, frame->index + 1) != NULL;
    if (is_inlined || (!has_caller && !stack->is_complete)) {
        stepper->goal = GOAL_OUTER_SCOPE;
        aim_at_frame(stepper, frame, frame->index);
    } else if (has_caller) {
        stepper->goal = GOAL_CALLER;
        aim_at_frame(stepper, frame, frame->index + 1);
    } else if (frame->level_index > 0) {
        stepper->goal = GOAL_CALLER;
        stepper->level_index = frame->level_index - 1;
        stepper->depth = ((const Level *)levels->pdata[stepper->level_index])->stack.depth;
    }
}

/* `step` at the start of an inlined call enters it without moving. */
static bool enter_inlined_call(Level *level) {
    Scopes scopes = executable_scopes_at(level->vm->executable, level->vm->top.pc);
    if (level->unentered_scopes == 0 ||
        !is_user_line(level->vm, &scopes.at[level->unentered_scopes - 1])) {
        return false;
    }
    level->unentered_scopes--;
    return true;
}

Order stepper_begin(Stepper *stepper, const GPtrArray *levels, MotionKind motion,
                    const LevelFrame *frame, uint32_t scope) {
    *stepper =
        (Stepper){.enters_calls = motion == MOTION_STEP || motion == MOTION_STEP_INSTRUCTION};
    if (motion == MOTION_STEP && enter_inlined_call(frame->level)) {
        return ORDER_ARRIVED;
    }
    Scopes scopes = level_frame_scopes(frame);
    scope = MIN(scope, scopes.count - 1);
    stepper->line = scopes.at[scope].position;
    for (uint32_t i = scope; i < scopes.count && stepper->scope_count < STEPPER_SCOPE_LIMIT; i++) {
        stepper->scopes[stepper->scope_count++] = scopes.at[i].die.addr;
    }
    if (motion == MOTION_FINISH) {
        begin_finish(stepper, levels, frame, scope + 1 < scopes.count);
    } else {
        bool has_lines = stepper->line.line != 0 || stepper->scopes[0];
        bool by_line = has_lines && (motion == MOTION_NEXT || motion == MOTION_STEP);
        stepper->goal = by_line ? GOAL_OTHER_LINE : GOAL_INSTRUCTION;
        aim_at_frame(stepper, frame, frame->index);
    }
    bool is_here =
        stepper->level_index + 1 == levels->len && !levels_innermost(levels)->stack.awaited;
    return stepper->goal != GOAL_NONE && is_here ? ORDER_STEP : ORDER_RUN;
}

/* Which of the stepper's scopes is the first that holds the pc, and where it is among `scopes`. */
static bool find_scope(const Stepper *stepper, Scopes scopes, uint32_t *own, uint32_t *index) {
    for (*own = 0; *own < stepper->scope_count; ++*own) {
        for (*index = 0; *index < scopes.count; ++*index) {
            if (scopes.at[*index].die.addr == stepper->scopes[*own]) {
                return true;
            }
        }
    }
    return false;
}

static Order judge_line(const Stepper *stepper, Level *level, Scopes scopes) {
    uint32_t own;
    uint32_t index;
    if (!find_scope(stepper, scopes, &own, &index)) {
        return ORDER_ARRIVED;
    }
    Position here = scopes.at[index].position;
    if (own > 0) {
        return here.line != 0 ? arrive(level, index) : ORDER_STEP;
    }
    const Vm *vm = level->vm;
    if (stepper->goal == GOAL_OUTER_SCOPE ||
        !debug_info_starts_statement(module_debug_info(vm->executable->module), vm->top.pc)) {
        return ORDER_STEP;
    }
    if (here.line != 0 && (here.line != stepper->line.line || here.file != stepper->line.file)) {
        return arrive(level, index);
    }
    bool enters = stepper->enters_calls && index > 0 && is_user_line(vm, &scopes.at[index - 1]);
    return enters ? arrive(level, index - 1) : ORDER_STEP;
}

static Order judge_in_frame(const Stepper *stepper, Level *level) {
    const Vm *vm = level->vm;
    Scopes scopes = executable_scopes_at(vm->executable, vm->top.pc);
    uint32_t user = first_user_scope(scopes);
    switch (stepper->goal) {
    case GOAL_OTHER_LINE:
    case GOAL_OUTER_SCOPE:
        return judge_line(stepper, level, scopes);
    case GOAL_BODY:
        return vm->top.pc >= stepper->body ? arrive(level, scopes.count - 1) : ORDER_STEP;
    case GOAL_USER_LINE:
        return !module_debug_info(vm->executable->module) || is_user_line(vm, &scopes.at[user])
                   ? arrive(level, user)
                   : ORDER_STEP;
    case GOAL_CALLER:
        return arrive(level, user);
    default:
        return ORDER_ARRIVED;
    }
}

static void adopt_frame(Stepper *stepper, const GPtrArray *levels) {
    stepper->level_index = levels->len - 1;
    stepper->depth = levels_innermost(levels)->stack.depth;
}

/* At the first instruction of a function or of an invoked program. */
static bool try_to_enter(Stepper *stepper, const GPtrArray *levels) {
    const Vm *vm = levels_innermost(levels)->vm;
    if (!stepper->enters_calls) {
        return false;
    }
    if (stepper->goal != GOAL_INSTRUCTION) {
        Scopes scopes = executable_scopes_at(vm->executable, vm->top.pc);
        const Scope *function = &scopes.at[scopes.count - 1];
        bool leads_to_handler = scope_is_dispatch(vm->executable, function);
        if (!leads_to_handler && !is_user_line(vm, function)) {
            return false;
        }
        stepper->goal = leads_to_handler ? GOAL_USER_LINE : GOAL_BODY;
        stepper->body = debug_info_body(module_debug_info(vm->executable->module), vm->top.pc);
    }
    adopt_frame(stepper, levels);
    return true;
}

static void note_return(Stepper *stepper, const GPtrArray *levels) {
    adopt_frame(stepper, levels);
    if (stepper->goal == GOAL_OUTER_SCOPE) {
        stepper->goal = GOAL_CALLER;
    } else if (stepper->goal == GOAL_OTHER_LINE || stepper->goal == GOAL_BODY) {
        stepper->goal = GOAL_USER_LINE;
    }
}

Order stepper_next(Stepper *stepper, const GPtrArray *levels) {
    Level *level = levels_innermost(levels);
    CallStack *stack = &level->stack;
    uint32_t level_index = levels->len - 1;
    if (stepper->goal == GOAL_NONE || stepper->goal == GOAL_FAULT) {
        return stepper->goal == GOAL_NONE ? ORDER_RUN : ORDER_STEP;
    }
    if (level_index > stepper->level_index) {
        if (level->has_moved || !try_to_enter(stepper, levels)) {
            return ORDER_RUN;
        }
    } else if (stack->awaited) {
        return ORDER_RUN;
    } else if (level_index < stepper->level_index || stack->depth < stepper->depth) {
        note_return(stepper, levels);
    } else if (stack->depth > stepper->depth && !try_to_enter(stepper, levels)) {
        call_stack_await(stack, 1);
        return ORDER_RUN;
    }
    return judge_in_frame(stepper, level);
}
