#include "sbpf/stops.h"

#include "base/intern.h"
#include "base/path.h"
#include "sbpf/error_names.h"
#include "sbpf/machinery.h"
#include "sbpf/pubkey.h"

#include <inttypes.h>
#include <string.h>

enum {
    PATH_LIMIT = 400,
};

static const char *const UNKNOWN_CAUSE = "the VM does not say why";

void stops_examine_stack(Runner *runner) {
    Level *level = runner_level(runner);
    if (!runner->stack_is_examined && level && level->state == LEVEL_STOPPED) {
        runner->stack_is_examined = true;
        call_stack_complete(&level->stack);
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
    const char *left = arena_printf(arena, "%" PRIu64 " compute units left", vm->top.units_left);
    return spent ? arena_printf(arena, "%s, ltui spent %" PRIu64, left, spent) : left;
}

static const char *describe_status(const Runner *runner, Arena *arena, bool vm_lives) {
    const char *units = describe_units(runner, arena, vm_lives);
    if (!runner->test && runner->instruction == 1) {
        return units;
    }
    return arena_printf(arena, "instruction %u%s%s", runner->instruction, units ? ", " : "",
                        units ? units : "");
}

TargetEvent stops_report_loss(const Runner *runner, Arena *arena) {
    const char *error = runner_level(runner)->vm->stub->error;
    return (TargetEvent){
        .kind = TARGET_LOST,
        .stop.description =
            arena_printf(arena, "the stub at %s %s", runner->setup->options->sbpf, error),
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
    if (level->vm->stub->error) {
        return stops_report_loss(runner, arena);
    }
    return (TargetEvent){
        .kind = TARGET_STOPPED,
        .stop = {.reason = reason,
                 .thread = VM_THREAD,
                 .description = arena_string(arena, description),
                 .status = describe_status(runner, arena, level->state == LEVEL_STOPPED)},
    };
}

/* An abort does not say where it came from, so the user's innermost line stands for that. */
static const char *with_user_line(const Runner *runner, Arena *arena, const char *description) {
    LevelFrame frame;
    for (uint32_t index = 0; levels_find_frame(runner->levels, index, &frame); index++) {
        Scopes scopes = level_frame_scopes(&frame);
        const Scope *scope = &scopes.at[first_user_scope(scopes)];
        if (scope->position.file && !scope_is_machinery(scope)) {
            return arena_printf(arena, "%s at %s:%u", description,
                                path_base_name(scope->position.file), scope->position.line);
        }
    }
    return description;
}

/* Without direct mapping the store succeeds, and the runtime refuses the instruction at its end. */
void stops_warn_of_foreign_store(const Runner *runner, Arena *arena) {
    Level *level = runner_level(runner);
    Vm *vm = level->vm;
    const InputAccount *account = level->forecast.emulator.doubted_account;
    AccountHeader header;
    if (!account || vm_read(vm, account->header, &header, sizeof header) ||
        input_may_change(vm->input, &header)) {
        return;
    }
    VmFrame after = vm->top;
    vm->top.pc = level->before.pc;
    const char *what = with_user_line(runner, arena, "a store");
    vm->top = after;
    vm_warn(vm, "%s goes into the account %s, which is %s; the runtime refuses a change to it",
            what, pubkey_text(arena, header.key),
            header.is_writable ? "another program's" : "read-only");
}

/* The arguments are the file's name and its length, the line and the column. */
static const char *describe_panic(Vm *vm, Arena *arena) {
    const uint64_t *arguments = &vm->top.registers[1];
    char file[PATH_LIMIT + 1] = {0};
    const char *error = vm_read(vm, arguments[0], file, MIN(arguments[1], PATH_LIMIT));
    return arena_printf(arena, "panicked at %s:%" PRIu64 ":%" PRIu64, error ? error : file,
                        arguments[2], arguments[3]);
}

static uint64_t register_value(const Vm *vm, uint8_t number) {
    return number < REGISTER_COUNT ? vm->top.registers[number] : 0;
}

/* The stub gives no reason for a failure, so the instruction at the pc must tell. */
static const char *describe_fault(Vm *vm, Arena *arena) {
    Operation operation = code_at(vm->code, vm->top.pc);
    uint64_t source = register_value(vm, operation.source);
    switch (operation.effect) {
    case EFFECT_PANIC:
        return describe_panic(vm, arena);
    case EFFECT_ABORT:
        return "aborted";
    case EFFECT_LOAD:
    case EFFECT_STORE:
        return arena_printf(arena, "access violation: %d-byte %s 0x%" PRIx64, operation.width,
                            operation.effect == EFFECT_LOAD ? "load from" : "store to",
                            register_value(vm, operation.base) + (Address)operation.offset);
    case EFFECT_CALL:
        if (operation.opcode == OPCODE_CALL_REGISTER &&
            (source < vm_code_pointer(vm, vm->code->start) ||
             source >= vm_code_pointer(vm, vm->code->end))) {
            return arena_printf(arena, "call to 0x%" PRIx64 ", which is outside the code", source);
        }
        return "call depth exceeded";
    case EFFECT_DIVISION:
        return source ? "division overflow" : "division by zero";
    case EFFECT_SYSCALL:
    case EFFECT_MEMORY:
    case EFFECT_LOG:
    case EFFECT_INVOKE:
        return arena_printf(arena, "the system call %s failed", operation.syscall);
    default:
        return "the VM refused the instruction";
    }
}

static const char *describe_cause(Level *level, Arena *arena) {
    return level->is_out_of_units ? "out of compute units" : describe_fault(level->vm, arena);
}

TargetEvent stops_report_held_fault(Runner *runner, Arena *arena) {
    Level *level = runner_level(runner);
    level->has_faulted = true;
    TargetEvent event = stops_report(runner, arena, STOP_FAULT, describe_cause(level, arena), true);
    if (event.kind == TARGET_STOPPED && level_operation(level).effect == EFFECT_ABORT) {
        event.stop.description = with_user_line(runner, arena, event.stop.description);
    }
    runner->fault = intern(event.stop.description);
    return event;
}

static void offer_slow_run(const Runner *runner, const Vm *vm) {
    uint64_t spent = units_spent(runner);
    if (spent > 0) {
        vm_warn(vm,
                "ltui spent %" PRIu64 " compute units on stacks; if the budget was that tight, "
                "leave out --sbpf-stack=walk",
                spent);
    }
    vm_warn(vm, "the VM does not say where it failed: %s",
            runner->setup->options->batch
                ? "run again with -x " RUN_TO_FAULT_COMMAND ", without -b or -r (slow)"
                : "type :" RUN_TO_FAULT_COMMAND " (slow), then run the test again");
}

static const char *with_name(Arena *arena, const char *text, const char *name) {
    return name ? arena_printf(arena, "%s: %s", text, name) : text;
}

const char *stops_name_result(const Level *level) {
    uint64_t result;
    return level_result(level, &result) ? error_name(level->vm, result) : NULL;
}

TargetEvent stops_report_death(Runner *runner, Arena *arena) {
    Level *level = runner_level(runner);
    bool was_invoking =
        level->state == LEVEL_STEPPING && level_operation(level).effect == EFFECT_INVOKE;
    level_mark_gone(level);
    if (level->failed_as_foreseen) {
        runner->fault = intern(describe_cause(level, arena));
        return stops_report(runner, arena, STOP_FAULT, runner->fault, false);
    }
    if (!was_invoking) {
        offer_slow_run(runner, level->vm);
        runner->fault = UNKNOWN_CAUSE;
        return stops_report(runner, arena, STOP_FAULT,
                            "the program failed; this is its last known stack", false);
    }
    const char *returned =
        arena_printf(arena, "the invoked program returned 0x%" PRIx64, runner->invoked_result);
    runner->fault =
        intern(runner->invoked_result ? with_name(arena, returned, runner->invoked_error)
                                      : describe_fault(level->vm, arena));
    return stops_report(runner, arena, STOP_FAULT, runner->fault, false);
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
    stop.description = with_name(arena, stop.description, stops_name_result(level));
    return stop;
}

/* The stub names one signal for every failure, which says nothing: a VM has no signals. */
static Stop describe_failure(const Runner *runner, Arena *arena) {
    const char *cause = runner->fault ? runner->fault : UNKNOWN_CAUSE;
    return (Stop){.signal = "fault", .description = arena_printf(arena, "failed: %s", cause)};
}

static Stop describe_end(const Runner *runner, Arena *arena, VmOutcome outcome) {
    return outcome == VM_RETURNED ? describe_return(runner_level(runner), arena)
                                  : describe_failure(runner, arena);
}

void stops_log_end(const Runner *runner, Arena *arena, VmOutcome outcome) {
    const char *name = vm_name(runner_level(runner)->vm);
    const char *who = runner->levels->len > 1
                          ? "Invoked"
                          : arena_printf(arena, "Instruction %u:", runner->instruction);
    runner->setup->log(runner->setup->payload,
                       arena_printf(arena, "%s %s %s", who, name ? name : "program",
                                    describe_end(runner, arena, outcome).description));
}

TargetEvent stops_report_exit(Runner *runner, Arena *arena, VmOutcome outcome) {
    runner->is_moving = false;
    Stop stop = describe_end(runner, arena, outcome);
    stop.reason = STOP_EXIT;
    stop.status = describe_units(runner, arena, false);
    if (!runner->setup->options->batch) {
        const char *next =
            runner->stepper.goal == GOAL_FAULT ? "run the test again" : "waiting for the next VM";
        stop.status = stop.status ? arena_printf(arena, "%s; %s", next, stop.status) : next;
    }
    return (TargetEvent){.kind = TARGET_STOPPED, .stop = stop};
}
