#include "sbpf/runner.h"

#include "sbpf/connections.h"
#include "sbpf/invocations.h"
#include "sbpf/locals.h"
#include "sbpf/logs.h"
#include "sbpf/stops.h"

enum {
    /* How often the port is tried for an invoked program. */
    INVOCATION_POLL_MS = 5,
    /* A running VM is silent, and so is a stalled one; an interrupt now and then tells which. */
    HEARTBEAT_MS = 2000,
};

bool runner_watches(const Runner *runner) {
    return !runner->lets_run && runner->instruction > runner->last_skipped;
}

Level *runner_level(const Runner *runner) {
    return levels_innermost(runner->levels);
}

static void cancel_step(Runner *runner) {
    runner->stepper = (Stepper){0};
    runner->order = ORDER_RUN;
    for (guint i = 0; i < runner->levels->len; i++) {
        call_stack_stop_awaiting(&((Level *)runner->levels->pdata[i])->stack);
    }
}

void runner_resume(Runner *runner, MotionKind motion, const LevelFrame *frame, uint32_t scope) {
    const Level *level = runner_level(runner);
    if (motion != MOTION_PROCEED) {
        cancel_step(runner);
        /* A breakpoint on the very first instruction has not had its turn yet. */
        runner->has_order = level->has_moved || runner->levels->len > 1 || frame;
    }
    if (frame && !level->has_faulted && level->state == LEVEL_STOPPED) {
        runner->order = stepper_begin(&runner->stepper, runner->levels, motion, frame, scope);
    }
    runner->is_moving = true;
}

void runner_run_to_fault(Runner *runner) {
    cancel_step(runner);
    runner->stepper.goal = GOAL_FAULT;
    runner->order = ORDER_STEP;
    runner->has_order = true;
    runner->is_moving = true;
}

void runner_skip(Runner *runner, uint32_t count) {
    cancel_step(runner);
    runner->last_skipped = runner->instruction + count - (runner->levels->len > 0);
    runner->has_order = true;
    runner->is_moving = true;
}

void runner_let_run(Target *target) {
    Runner *runner = (Runner *)target;
    cancel_step(runner);
    runner->lets_run = true;
    runner->interrupt_wanted = false;
    runner->stops_at_entry = false;
    runner->announces_level = false;
    runner->is_moving = true;
}

static TargetEvent end_level(Runner *runner, Arena *arena, VmOutcome outcome) {
    const Level *level = runner_level(runner);
    if (outcome == VM_FAILED && !runner->fault && runner_watches(runner)) {
        cancel_step(runner);
        return stops_report_death(runner, arena);
    }
    TargetEvent event = NOTHING;
    if (runner->levels->len == 1 && !runner->test && runner->instruction > runner->last_skipped) {
        event = stops_report_exit(runner, arena, outcome);
    } else {
        stops_log_end(runner, arena, outcome);
    }
    runner->invoked_error = outcome == VM_RETURNED ? stops_name_result(level) : NULL;
    if (outcome != VM_RETURNED || !level_result(level, &runner->invoked_result)) {
        runner->invoked_result = 0;
    }
    connections_drop_level(runner);
    /* The slow run goes on into the test's next instruction; a step does not. */
    if (runner->levels->len == 0 && runner->stepper.goal != GOAL_FAULT) {
        cancel_step(runner);
    }
    return event;
}

static TargetEvent after_move(Runner *runner, Arena *arena, VmOutcome outcome) {
    if (runner_level(runner)->vm->stub->error) {
        return stops_report_loss(runner, arena);
    }
    /* An interrupt never leaves the VM at a new trap, and is no news to the stepper. */
    runner->has_order = outcome == VM_INTERRUPTED;
    return outcome >= VM_RETURNED ? end_level(runner, arena, outcome) : NOTHING;
}

/* Whether the user is to hear of the place that the innermost VM has just reached. */
static TargetEvent judge_arrival(Runner *runner, Arena *arena, Level *level) {
    runner->has_order = true;
    runner->order = stepper_next(&runner->stepper, runner->levels);
    if (!runner_watches(runner)) {
        return NOTHING;
    }
    g_autoptr(GArray) hits = g_array_new(FALSE, FALSE, sizeof(Hit));
    bool counts = vm_breakpoints_hit(&runner->breakpoints, level->vm, hits);
    if (hits->len == 0) {
        return NOTHING;
    }
    bool step_ended = runner->order == ORDER_ARRIVED;
    level->has_moved = true;
    level->unentered_scopes = 0;
    TargetEvent event =
        stops_report(runner, arena, STOP_BREAKPOINT, "breakpoint", counts || step_ended);
    event.hits = arena_elements(arena, hits);
    event.hit_count = hits->len;
    event.step_ended = step_ended;
    return event;
}

/* Reads what the user may ask for, while the innermost VM can still answer. */
static void remember(const Runner *runner) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) invocations = g_array_new(FALSE, FALSE, sizeof(Invocation));
    vm_locals_remember(runner->levels);
    invocations_list(runner->levels, arena, invocations);
}

static void start_invocation(Runner *runner, Level *level) {
    if (runner_watches(runner)) {
        runner->stack_is_examined = false;
        stops_examine_stack(runner);
        remember(runner);
    }
    runner->invoked_result = 0;
    level_start_move(level, LEVEL_STEPPING);
}

static TargetEvent step(Runner *runner, Arena *arena, Level *level) {
    bool seeks_fault = runner->stepper.goal == GOAL_FAULT;
    uint64_t units_used =
        level->vm->first_units - MIN(level->vm->first_units, level->vm->top.units_left);
    if (seeks_fault && !progress_report(runner->setup->progress, "stepping to the fault",
                                        units_used, level->vm->first_units)) {
        runner->interrupt_wanted = true;
    }
    VmOutcome outcome = level_step(level, seeks_fault);
    if (level->can_detach) {
        guardian_note_held_fault(&runner->guardian);
    }
    if (level->has_faulted) {
        cancel_step(runner);
        return stops_report_held_fault(runner, arena);
    }
    if (outcome == VM_STOPPED) {
        stops_warn_of_foreign_store(runner, arena);
    }
    if (outcome == VM_STOPPED && code_at(level->vm->code, level->before.pc).effect == EFFECT_LOG) {
        logs_note(level->vm, &level->before);
    }
    return after_move(runner, arena, outcome);
}

static TargetEvent run(Runner *runner, Arena *arena, Level *level) {
    ForecastKind kind = level->has_faulted ? FORECAST_RUN : level_plan_run(level);
    if (kind == FORECAST_STEP) {
        return step(runner, arena, level);
    }
    if (kind == FORECAST_FAILURE) {
        /* By then the VM will be gone. */
        forecast_exchange(&level->forecast, &level->stack);
        remember(runner);
        forecast_exchange(&level->forecast, &level->stack);
    }
    level_start_move(level, LEVEL_RUNNING);
    return NOTHING;
}

/* The innermost VM stands, and is to move on. */
static TargetEvent advance(Runner *runner, Arena *arena, Level *level) {
    if (!runner->has_order) {
        return judge_arrival(runner, arena, level);
    }
    if (runner->order == ORDER_ARRIVED) {
        TargetEvent event = stops_report(runner, arena, STOP_STEP, "step", true);
        event.step_ended = true;
        return event;
    }
    if (runner->interrupt_wanted && runner->instruction > runner->options.sbpf_skip) {
        return stops_report(runner, arena, STOP_INTERRUPT, "interrupted", true);
    }
    Operation operation = level_operation(level);
    if (operation.effect >= EFFECT_ABORT && !level->has_faulted && runner_watches(runner)) {
        cancel_step(runner);
        return stops_report_held_fault(runner, arena);
    }
    if (level->can_detach) {
        vm_detach(level->vm);
        return end_level(runner, arena, VM_FAILED);
    }
    level_place_traps(level, runner_watches(runner) ? &runner->breakpoints : NULL);
    bool is_logged = operation.effect == EFFECT_LOG && runner_watches(runner);
    TargetEvent event = NOTHING;
    if (operation.effect == EFFECT_INVOKE) {
        start_invocation(runner, level);
    } else if ((runner->order == ORDER_RUN && !is_logged) || level->has_faulted) {
        event = run(runner, arena, level);
    } else if (operation.effect == EFFECT_UNKNOWN) {
        level_start_move(level, LEVEL_STEPPING);
    } else {
        event = step(runner, arena, level);
    }
    runner->silent_since_us = g_get_monotonic_time();
    return event;
}

static void check_silence(Runner *runner, Level *level) {
    Vm *vm = level->vm;
    gint64 silent_ms = (g_get_monotonic_time() - runner->silent_since_us) / 1000;
    bool traps_are_stale =
        level->breakpoint_edition != (runner_watches(runner) ? runner->breakpoints.edition : 0);
    if (level->state == LEVEL_RUNNING && !vm->interrupt_unanswered &&
        (runner->interrupt_wanted || traps_are_stale || silent_ms >= HEARTBEAT_MS)) {
        vm_interrupt(vm);
        runner->silent_since_us = g_get_monotonic_time();
    } else if (silent_ms / 1000 >= STUB_PATIENCE_SECONDS) {
        stub_fail(vm->stub, "has not answered for %d seconds", STUB_PATIENCE_SECONDS);
    }
}

/* The innermost VM is on a move that may take long, and may open another VM on the same port. */
static TargetEvent await_reply(Runner *runner, Arena *arena, Level *level) {
    Stub *stub = level->vm->stub;
    bool may_invoke = level->state == LEVEL_STEPPING || code_is_missing(level->vm->code);
    if (!stub_has_reply(stub)) {
        check_silence(runner, level);
        connections_sleep(runner, stub->socket, may_invoke ? INVOCATION_POLL_MS : HEARTBEAT_MS / 4);
        if (may_invoke && !stub_has_reply(stub)) {
            connections_try_port(runner);
        }
    }
    if (stub_has_reply(stub)) {
        return after_move(runner, arena, level_finish_move(level));
    }
    if (connections_accept(runner)) {
        level->vm->memory.unreachable = "out of reach until the invocation returns";
    }
    return NOTHING;
}

static TargetEvent announce_level(Runner *runner, Arena *arena) {
    bool stops = runner->stops_at_entry;
    runner->announces_level = false;
    runner->stops_at_entry = false;
    return stops_report(runner, arena, stops ? STOP_ATTACH : STOP_MODULES_CHANGED,
                        "the program's entry point", stops);
}

static TargetEvent take_turn(Runner *runner, Arena *arena) {
    Level *level = runner_level(runner);
    if (!level) {
        return connections_await_instruction(runner, arena);
    }
    if (level->vm->stub->error) {
        return stops_report_loss(runner, arena);
    }
    if (runner->announces_level) {
        return announce_level(runner, arena);
    }
    if (level->state == LEVEL_GONE && runner->is_moving) {
        return end_level(runner, arena, VM_FAILED);
    }
    if (runner->is_moving) {
        return level->state == LEVEL_STOPPED ? advance(runner, arena, level)
                                             : await_reply(runner, arena, level);
    }
    /* A stub that stands still has nothing to say, but it can die. */
    Stub *stub = level->state == LEVEL_STOPPED ? level->vm->stub : NULL;
    connections_sleep(runner, stub ? stub->socket : -1, -1);
    if (stub && stub_has_reply(stub)) {
        stub_reject(stub, stub_receive(stub));
    }
    return NOTHING;
}

TargetEvent runner_wait(Target *target, Arena *arena) {
    Runner *runner = (Runner *)target;
    TargetEvent event = NOTHING;
    while (event.kind == NOTHING.kind && !mailbox_take(runner->wakes)) {
        event = take_turn(runner, arena);
    }
    return event;
}

/* To detach or to hang up would make the VM report a false success, or panic. */
void runner_run_to_end(Runner *runner) {
    g_autoptr(Arena) arena = arena_new();
    runner->is_closing = true;
    runner_let_run(&runner->target);
    while (runner->levels->len > 0 || connections_accept(runner) ||
           (runner->test && runner->test->process_id)) {
        runner->is_moving = true;
        if (take_turn(runner, arena).kind == TARGET_LOST && runner->levels->len > 0) {
            connections_drop_level(runner);
        }
    }
}
