#include "sbpf/connections.h"

#include "base/error.h"
#include "target/dial.h"

#include <poll.h>
#include <unistd.h>

enum {
    /* Solana allows five. */
    LEVEL_LIMIT = 64,
    /* How often the port is tried: of a test that ltui has started, and of one that may start. */
    OWN_TEST_POLL_MS = 10,
    OTHER_TEST_POLL_MS = 50,
};

/* Of a program without a file. Where the user is not expected to stop, only a small one is read. */
static size_t read_limit_for_next_vm(const Runner *runner) {
    const Options *options = runner->setup->options;
    if (!runner_watches(runner)) {
        return 0;
    }
    bool has_files = options->program || options->symbols[0];
    bool steps_in = runner->stepper.goal == GOAL_INSTRUCTION && runner->stepper.enters_calls;
    return !has_files || runner->stops_at_entry || steps_in || runner->stepper.goal == GOAL_FAULT
               ? LOADED_SIZE_LIMIT
               : SMALL_CODE_SIZE;
}

static void add_level(Runner *runner, Vm *vm) {
    runner->instruction += runner->levels->len == 0;
    if (runner->test && runner->levels->len == 0) {
        test_run_remove_traces(runner->test, false);
    }
    vm_set_executable(vm,
                      program_files_identify(runner->files, vm, read_limit_for_next_vm(runner)));
    runner->announces_level = runner_watches(runner);
    vm->input = runner_watches(runner) ? input_read(&vm->memory) : NULL;
    g_ptr_array_add(runner->levels, level_new(vm, runner->setup->options->sbpf_walks));
    if (runner->levels->len > LEVEL_LIMIT) {
        stub_fail(vm->stub, "nests more than %d invocations", LEVEL_LIMIT);
    }
    runner->has_order = false;
    runner->is_moving = true;
}

void connections_drop_level(Runner *runner) {
    runner->units_spent += runner_level(runner)->stack.units_spent;
    g_ptr_array_remove_index(runner->levels, runner->levels->len - 1);
    guardian_note_vm_end(&runner->guardian);
    runner->silent_since_us = g_get_monotonic_time();
    if (runner->levels->len == 0) {
        runner->fault = NULL;
        runner->units_spent = 0;
    }
}

/* A tunnel accepts a connection even when no VM listens behind it, and then drops it. */
static bool greet(Runner *runner, int socket, GError **error) {
    guardian_note_vm(&runner->guardian, socket);
    Vm *vm = vm_new(socket, runner->setup);
    if (vm->stub->error) {
        fail(error, "the stub at %s %s", runner->options.sbpf, vm->stub->error);
        vm_free(vm);
        guardian_note_vm_end(&runner->guardian);
        return false;
    }
    add_level(runner, vm);
    return true;
}

static void remove_trace_folder(void *test) {
    test_run_remove_traces(test, true);
}

static bool start_test(Runner *runner, GError **error) {
    TestRun *test = runner->test;
    runner->instruction = 0;
    runner->last_skipped = runner->options.sbpf_skip;
    runner->stops_at_entry = true;
    if (!test_run_start(test, error)) {
        return false;
    }
    runner->guardian = guardian_start(&(GuardedTest){test->ended_fd, runner->setup->terminal_fd,
                                                     test->port, remove_trace_folder, test});
    return true;
}

bool connections_open(Target *target, GError **error) {
    Runner *runner = (Runner *)target;
    Options *options = &runner->options;
    if (!program_files_check(runner->files, error)) {
        return false;
    }
    if (options->sbpf_command) {
        if (!(runner->test = test_run_new(runner->setup, error))) {
            return false;
        }
        options->sbpf = runner->test->address;
        options->symbols = runner->test->symbols;
        runner->announces_start = true;
        return start_test(runner, error);
    }
    runner->guardian = guardian_start(&(GuardedTest){-1, -1});
    runner->last_skipped = options->sbpf_skip;
    runner->stops_at_entry = true;
    int socket = dial(options->sbpf, options->timeout_seconds, runner->setup->progress, error);
    return socket >= 0 && greet(runner, socket, error);
}

void connections_close(Runner *runner) {
    guardian_dismiss(&runner->guardian);
    if (runner->test) {
        test_run_kill(runner->test);
    }
    while (runner->levels->len > 0) {
        connections_drop_level(runner);
    }
    if (runner->pending_socket >= 0) {
        close(runner->pending_socket);
        runner->pending_socket = -1;
    }
}

bool connections_restart(Target *target, GError **error) {
    Runner *runner = (Runner *)target;
    connections_close(runner);
    vm_breakpoints_remove_all(&runner->breakpoints);
    runner->stepper = (Stepper){0};
    runner->interrupt_wanted = false;
    return start_test(runner, error);
}

void connections_try_port(Runner *runner) {
    if (runner->pending_socket < 0) {
        g_autoptr(Progress) unheard = progress_new(NULL, NULL);
        runner->pending_socket = dial(runner->options.sbpf, G_MINDOUBLE, unheard, NULL);
    }
}

bool connections_accept(Runner *runner) {
    int socket = runner->pending_socket;
    runner->pending_socket = -1;
    return socket >= 0 && greet(runner, socket, NULL);
}

void connections_sleep(const Runner *runner, int descriptor, int limit_ms) {
    struct pollfd sources[] = {{runner->is_closing ? -1 : mailbox_fd(runner->wakes), POLLIN, 0},
                               {descriptor, POLLIN, 0}};
    poll(sources, G_N_ELEMENTS(sources), limit_ms);
}

static TargetEvent report_end_of_test(Runner *runner, Arena *arena, Stop end) {
    guardian_dismiss(&runner->guardian);
    const char *trouble = NULL;
    if (runner->instruction == 0) {
        trouble = test_run_advice(runner->test, arena, &end);
    } else if (runner->instruction <= runner->options.sbpf_skip) {
        trouble = arena_printf(arena, "every instruction was skipped: the test ran only %u",
                               runner->instruction);
    }
    if (trouble && runner->options.batch) {
        return (TargetEvent){TARGET_LOST, {.description = trouble}};
    }
    if (trouble) {
        runner->setup->warn(runner->setup->payload, trouble);
        runner->setup->log(runner->setup->payload, trouble);
    }
    return (TargetEvent){TARGET_STOPPED, end};
}

/* A batch that did not start the test cannot know whether more is to come. */
static bool expects_instruction(const Runner *runner) {
    return runner->test ? runner->test->process_id != 0
                        : !runner->options.batch || runner->instruction <= runner->last_skipped;
}

TargetEvent connections_await_instruction(Runner *runner, Arena *arena) {
    Stop end;
    if (runner->announces_start) {
        runner->announces_start = false;
        return (TargetEvent){TARGET_RESUMED};
    }
    if (runner->test && test_run_take_end(runner->test, arena, &end)) {
        return report_end_of_test(runner, arena, end);
    }
    if (!expects_instruction(runner)) {
        connections_sleep(runner, -1, -1);
        return NOTHING;
    }
    if (runner->interrupt_wanted && runner->options.batch) {
        return (TargetEvent){TARGET_LOST, {.description = "interrupted while no program ran"}};
    }
    connections_try_port(runner);
    /* The session has yet to set its breakpoints where nothing has been watched. */
    runner->stops_at_entry =
        runner->instruction <= runner->options.sbpf_skip ||
        (runner->stepper.goal != GOAL_FAULT && !vm_breakpoints_any_enabled(&runner->breakpoints));
    if (connections_accept(runner)) {
        runner->interrupt_wanted &= runner->test != NULL;
        return (TargetEvent){TARGET_RESUMED};
    }
    connections_sleep(runner, -1, runner->test ? OWN_TEST_POLL_MS : OTHER_TEST_POLL_MS);
    return NOTHING;
}
