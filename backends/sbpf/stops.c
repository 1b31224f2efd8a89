#include "sbpf/stops.h"

#include "base/path.h"
#include "sbpf/faults.h"
#include "sbpf/machinery.h"
#include "sbpf/warn.h"

#include <inttypes.h>

static const char *const UNKNOWN_CAUSE = "the VM does not say why";

void stops_examine_stack(Runner *runner) {
    Level *level = runner_level(runner);
    if (runner->stack_is_examined || !level || level->state != LEVEL_STOPPED) {
        return;
    }
    runner->stack_is_examined = true;
    const char *earlier_gap = level->stack.gap;
    const char *warning = call_stack_complete(&level->stack);
    if (warning) {
        warn_user(runner->setup, "%s", warning);
    }
    if (!level->stack.is_complete && level->stack.gap != earlier_gap &&
        !stub_error(level->vm->stub)) {
        warn_user(runner->setup, "the callers are unknown: %s", level->stack.gap);
    }
}

static uint64_t units_spent(const Runner *runner) {
    uint64_t spent = runner->units_spent;
    for (guint i = 0; i < runner->levels->len; i++) {
        spent += ((const Level *)runner->levels->pdata[i])->stack.units_spent;
    }
    return spent;
}

static const char *describe_units(const Runner *runner, Arena *arena, bool vm_lives) {
    const Vm *vm = runner_level(runner)->vm;
    uint64_t spent = units_spent(runner);
    if (!vm_lives || !vm->has_units) {
        return spent ? arena_printf(arena, "ltui spent %" PRIu64 " units", spent) : NULL;
    }
    const char *left = arena_printf(arena, "%" PRIu64 " compute units left", vm->units_left);
    return spent ? arena_printf(arena, "%s, ltui spent %" PRIu64, left, spent) : left;
}

TargetEvent stops_report_loss(const Runner *runner, Arena *arena, const char *stub_error) {
    return (TargetEvent){
        .kind = TARGET_LOST,
        .stop.description =
            arena_printf(arena, "the stub at %s %s", runner->setup->options->sbpf, stub_error),
    };
}

TargetEvent stops_report(Runner *runner, Arena *arena, StopReason reason, const char *description,
                         bool will_be_seen) {
    const Level *level = runner_level(runner);
    runner->is_moving = false;
    runner->interrupt_wanted = false;
    runner->stack_is_examined = false;
    if (will_be_seen) {
        stops_examine_stack(runner);
    }
    if (stub_error(level->vm->stub)) {
        return stops_report_loss(runner, arena, stub_error(level->vm->stub));
    }
    return (TargetEvent){
        .kind = TARGET_STOPPED,
        .stop = {.reason = reason,
                 .thread = VM_THREAD,
                 .description = arena_string(arena, description),
                 .status = describe_units(runner, arena, level->state == LEVEL_STOPPED)},
    };
}

/* An abort does not say where it came from, so the user's innermost line stands for that. */
static const char *with_user_line(const Runner *runner, Arena *arena, const char *description) {
    LevelFrame frame;
    for (uint32_t index = 0; levels_find_frame(runner->levels, index, &frame); index++) {
        g_autoptr(GArray) scopes = level_frame_scopes(&frame);
        const Scope *scope = &g_array_index(scopes, Scope, first_user_scope(scopes));
        if (scope->position.file && !scope_is_machinery(scope)) {
            return arena_printf(arena, "%s at %s:%u", description,
                                path_base_name(scope->position.file), scope->position.line);
        }
    }
    return description;
}

static void remember_fault(Runner *runner, const char *description) {
    g_free(runner->fault);
    runner->fault = g_strdup(description);
}

TargetEvent stops_report_held_fault(Runner *runner, Arena *arena, const char *description) {
    Level *level = runner_level(runner);
    level->has_faulted = true;
    TargetEvent event = stops_report(runner, arena, STOP_FAULT, description, true);
    if (event.kind == TARGET_STOPPED && level_operation(level).effect == EFFECT_ABORT) {
        event.stop.description = with_user_line(runner, arena, event.stop.description);
    }
    remember_fault(runner, event.stop.description);
    return event;
}

static void offer_slow_run(const Runner *runner) {
    uint64_t spent = units_spent(runner);
    if (spent > 0) {
        warn_user(runner->setup,
                  "ltui spent %" PRIu64 " compute units on stacks; if the budget was that tight, "
                  "use --sbpf-stack=shadow",
                  spent);
    }
    warn_user(runner->setup, "the VM does not say where it failed: %s",
              runner->setup->options->batch
                  ? "run again with -x " RUN_TO_FAULT_COMMAND ", without -b or -r (slow)"
                  : "type :" RUN_TO_FAULT_COMMAND " (slow), then run the test again");
}

TargetEvent stops_report_death(Runner *runner, Arena *arena) {
    Level *level = runner_level(runner);
    Operation last = level_operation(level);
    bool was_invoking = level->state == LEVEL_STEPPING && last.effect == EFFECT_INVOKE;
    level_mark_gone(level);
    g_autofree char *description = NULL;
    if (was_invoking && runner->invoked_result) {
        description =
            g_strdup_printf("the invoked program returned 0x%" PRIx64, runner->invoked_result);
    } else if (was_invoking) {
        description = fault_describe(level->vm, &last);
    } else {
        description = g_strdup("the program failed; this is its last known stack");
        offer_slow_run(runner);
    }
    remember_fault(runner, was_invoking ? description : UNKNOWN_CAUSE);
    return stops_report(runner, arena, STOP_FAULT, description, false);
}

static Stop describe_return(const Level *level, Arena *arena) {
    Stop stop = {.exit_code = level->vm->exit_status};
    stop.has_result = level_result(level, &stop.result);
    if (!stop.has_result) {
        stop.description = arena_printf(
            arena, "exited with %d, which is only the low byte of its result", stop.exit_code);
    } else if (stop.result > G_MAXUINT8) {
        stop.description = arena_printf(arena, "exited with %" PRIu64 " (0x%" PRIx64 ")",
                                        stop.result, stop.result);
    } else {
        stop.description = arena_printf(arena, "exited with %" PRIu64, stop.result);
    }
    return stop;
}

/* The stub names one signal for every failure, which says nothing: a VM has no signals. */
static Stop describe_failure(const Runner *runner, Arena *arena) {
    const char *cause = runner->fault ? runner->fault : UNKNOWN_CAUSE;
    return (Stop){.signal = "fault", .description = arena_printf(arena, "failed: %s", cause)};
}

TargetEvent stops_report_exit(Runner *runner, Arena *arena, VmOutcome outcome) {
    runner->is_moving = false;
    Stop stop = outcome == VM_RETURNED ? describe_return(runner_level(runner), arena)
                                       : describe_failure(runner, arena);
    stop.reason = STOP_EXIT;
    stop.status = describe_units(runner, arena, false);
    if (!runner->setup->options->batch) {
        const char *next =
            runner->plan.goal == GOAL_FAULT ? "run the test again" : "waiting for the next VM";
        stop.status = stop.status ? arena_printf(arena, "%s; %s", next, stop.status) : next;
    }
    return (TargetEvent){.kind = TARGET_STOPPED, .stop = stop};
}
