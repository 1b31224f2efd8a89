#include "sbpf/sbpf_target.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/path.h"
#include "sbpf/connections.h"
#include "sbpf/console.h"
#include "sbpf/decoder.h"
#include "sbpf/invocations.h"
#include "sbpf/locals.h"
#include "sbpf/machinery.h"
#include "sbpf/stops.h"
#include "sbpf/views.h"

static Runner *runner_of(Target *target) {
    return (Runner *)target;
}

static bool find_frame(Target *target, uint32_t index, LevelFrame *frame, GError **error) {
    Runner *runner = runner_of(target);
    stops_examine_stack(runner);
    return levels_find_frame(runner->levels, index, frame) ||
           fail(error, "there is no frame %u", index);
}

static void close_target(Target *target) {
    Runner *runner = runner_of(target);
    /* On screen a test command ends with ltui, as any program does that it has launched. */
    if (!runner->test || (runner->options.batch && runner->instruction > 0)) {
        runner_run_to_end(runner);
    }
    connections_close(runner);
    g_clear_pointer(&runner->test, test_run_free);
    g_ptr_array_unref(runner->levels);
    mailbox_free(runner->wakes);
    g_ptr_array_unref(runner->breakpoints.all);
    program_files_free(runner->files);
    program_free(runner->program);
    g_free(runner);
}

static TargetInfo describe(Target *target) {
    const Runner *runner = runner_of(target);
    const Options *options = runner->setup->options;
    const Level *level = runner_level(runner);
    const char *name = level ? vm_name(level->vm) : NULL;
    const char *given = path_base_name(options->sbpf_command ? options->sbpf_command[0]
                                       : options->program    ? options->program
                                                             : options->sbpf);
    return (TargetInfo){
        .name = name ? name : intern(given),
        .abilities = CAN_RUN | CAN_LIST_ACCOUNTS | (runner->test ? CAN_RESTART : 0),
        .leave_warning = options->batch || runner->test || runner->lets_run
                             ? NULL
                             : "Later instructions of the test will wait for a debugger.",
    };
}

static bool resume(Target *target, const Motion *motion, GError **error) {
    Runner *runner = runner_of(target);
    bool has_chosen_scope = runner->has_chosen_scope;
    runner->has_chosen_scope = false;
    if (!runner_level(runner)) {
        return fail(error, "no VM is running");
    }
    if (motion->kind == MOTION_CONTINUE || motion->kind == MOTION_PROCEED) {
        runner_resume(runner, motion->kind, NULL, 0);
        return true;
    }
    bool is_about_frame = motion->kind == MOTION_NEXT || motion->kind == MOTION_FINISH;
    LevelFrame frame;
    if (!find_frame(target, is_about_frame ? motion->frame : 0, &frame, error)) {
        return false;
    }
    if (frame.level->state == LEVEL_RUNNING) {
        return fail(error, "that frame's program has no file, so ltui cannot stop in it");
    }
    Scopes scopes = level_frame_scopes(&frame);
    runner_resume(runner, motion->kind, &frame,
                  has_chosen_scope && is_about_frame ? runner->chosen_scope
                                                     : first_user_scope(scopes));
    return true;
}

static void interrupt(Target *target) {
    Runner *runner = runner_of(target);
    runner->interrupt_wanted = true;
    runner->lets_run = false;
    runner->last_skipped = MIN(runner->last_skipped, runner->options.sbpf_skip);
}

static void wake(Target *target) {
    mailbox_post(runner_of(target)->wakes, target);
}

static void list_threads(Target *target, G_GNUC_UNUSED Arena *arena, GArray *threads) {
    const Level *level = runner_level(runner_of(target));
    if (level) {
        g_array_append_vals(threads, &(Thread){VM_THREAD, level->vm->program_id}, 1);
    }
}

static void list_frames(Target *target, Arena *arena, G_GNUC_UNUSED ThreadId thread, uint32_t first,
                        uint32_t count, GArray *frames) {
    LevelFrame frame;
    for (uint32_t i = 0; i < count && find_frame(target, first + i, &frame, NULL); i++) {
        NativeFrame native = view_native_frame(runner_of(target)->levels, arena, &frame, first + i);
        g_array_append_val(frames, native);
    }
}

static TargetBreakpointId insert_breakpoint(Target *target, const BreakpointSpec *spec,
                                            G_GNUC_UNUSED const Motion *scope,
                                            G_GNUC_UNUSED GError **error) {
    Runner *runner = runner_of(target);
    const Level *level = runner_level(runner);
    return vm_breakpoints_insert(&runner->breakpoints, spec, level ? level->vm->executable : NULL);
}

static void update_breakpoint(Target *target, TargetBreakpointId id, const BreakpointSpec *spec) {
    vm_breakpoints_update(&runner_of(target)->breakpoints, id, spec);
}

static void remove_breakpoint(Target *target, TargetBreakpointId id) {
    vm_breakpoints_remove(&runner_of(target)->breakpoints, id);
}

static bool locate_in(Runner *runner, const Executable *executable, TargetBreakpointId id,
                      GArray *addresses, Position *position) {
    const GArray *found = vm_breakpoints_addresses(&runner->breakpoints, id, executable);
    if (found->len > 0) {
        Scopes scopes = executable_scopes_at(executable, g_array_index(found, Address, 0));
        *position = scopes.at[first_user_scope(scopes)].position;
        g_array_append_vals(addresses, found->data, found->len);
    }
    return found->len > 0;
}

/* In the running program if it can be, and else in the first that has not run yet. */
static Position locate_breakpoint(Target *target, G_GNUC_UNUSED Arena *arena, TargetBreakpointId id,
                                  GArray *addresses) {
    Runner *runner = runner_of(target);
    const Level *level = runner_level(runner);
    Position position = {0};
    if (level && locate_in(runner, level->vm->executable, id, addresses, &position)) {
        return position;
    }
    g_autoptr(GPtrArray) files = program_files_list(runner->files);
    for (guint i = 0; i < files->len && !position.line; i++) {
        locate_in(runner, files->pdata[i], id, addresses, &position);
    }
    return position;
}

/* A condition needs only the innermost, and must not spend units on the callers. */
static bool read_frame(void *target, G_GNUC_UNUSED ThreadId thread, uint32_t index, Frame *frame) {
    LevelFrame place;
    bool exists = index == 0 ? levels_find_frame(runner_of(target)->levels, 0, &place)
                             : find_frame(target, index, &place, NULL);
    *frame = exists ? vm_locals_frame(&place, UINT32_MAX) : *frame;
    return exists;
}

static size_t read_innermost(void *target, Address address, void *buffer, size_t size) {
    const Level *level = runner_level(runner_of(target));
    return level ? program_read(level->program, address, buffer, size) : 0;
}

static Program *program_of(Target *target) {
    return runner_of(target)->program;
}

static bool list_registers(Target *target, Arena *arena, G_GNUC_UNUSED ThreadId thread,
                           uint32_t index, GArray *registers, GError **error) {
    LevelFrame frame;
    return find_frame(target, index, &frame, error) &&
           view_registers(arena, &frame, registers, error);
}

static bool disassemble(Target *target, Arena *arena, G_GNUC_UNUSED ThreadId thread, uint32_t index,
                        GArray *instructions, GError **error) {
    LevelFrame frame;
    return find_frame(target, index, &frame, error) &&
           view_disassembly(arena, &frame, instructions, error);
}

static void list_places(Target *target, G_GNUC_UNUSED Arena *arena, GArray *places) {
    g_autoptr(GPtrArray) files = program_files_list(runner_of(target)->files);
    for (guint i = 0; i < files->len; i++) {
        view_places(files->pdata[i], places);
    }
}

static void list_invocations(Target *target, Arena *arena, GArray *invocations) {
    invocations_list(runner_of(target)->levels, arena, invocations);
}

static CommandResult run_command(Target *target, Arena *arena, ThreadId thread, uint32_t index,
                                 const char *line) {
    LevelFrame frame;
    bool stands = thread && find_frame(target, index, &frame, NULL);
    return vm_console_run(runner_of(target), arena, stands ? &frame : NULL, index, line);
}

static void complete(G_GNUC_UNUSED Target *target, G_GNUC_UNUSED Arena *arena, const char *line,
                     GArray *words) {
    vm_console_complete(line, words);
}

static const TargetOps operations = {
    .open = connections_open,
    .restart = connections_restart,
    .close = close_target,
    .let_run = runner_let_run,
    .info = describe,
    .resume = resume,
    .interrupt = interrupt,
    .wait = runner_wait,
    .wake = wake,
    .threads = list_threads,
    .frames = list_frames,
    .breakpoint_insert = insert_breakpoint,
    .breakpoint_update = update_breakpoint,
    .breakpoint_remove = remove_breakpoint,
    .breakpoint_addresses = locate_breakpoint,
    .program = program_of,
    .registers = list_registers,
    .disassemble = disassemble,
    .places = list_places,
    .invocations = list_invocations,
    .command = run_command,
    .complete = complete,
    .own_decoder = &sbpf_decoder,
};

Target *sbpf_target_new(const TargetSetup *setup) {
    static const ProgramSource source = {.read = read_innermost, .frame = read_frame};
    Runner *runner = g_new(Runner, 1);
    *runner = (Runner){
        .target = {&operations},
        .setup = &runner->own_setup,
        .own_setup = *setup,
        .options = *setup->options,
        .program = program_new(&source, runner, &ARCHITECTURE_SBPF, &setup->options->source_map,
                               setup->progress),
        .files = program_files_new(&runner->own_setup),
        .breakpoints = vm_breakpoints_new(),
        .wakes = mailbox_new(NULL),
        .levels = g_ptr_array_new_with_free_func((GDestroyNotify)level_free),
        .pending_socket = -1,
    };
    runner->own_setup.options = &runner->options;
    return &runner->target;
}
