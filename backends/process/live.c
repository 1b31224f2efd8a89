/* The first stop copies the stacks, or with --tasks all that the process has written. Whatever else
 * the decoders read is noted, and a second stop copies that too. If the program has moved on so far
 * that they want yet more, a third holds it while they read; by then its debug info is in memory.
 */
#include "process/live.h"

#include "base/error.h"
#include "model/process.h"
#include "process/live_memory.h"
#include "process/tracer.h"
#include "target/attach.h"

#include <inttypes.h>
#include <string.h>

enum {
    COPYING_STOPS = 2,
};

typedef struct {
    Look look;
    int process; /* the id under which /proc has its memory */
    LiveMemory *memory;
    bool holds; /* at this stop */
    Tracer *holder;
    Standstill standstill;
    GHashTable *descriptors; /* by number: what each led to just before the stop */
} Live;

bool live_target_can_read(int process) {
    g_autofree char *path = g_strdup_printf("/proc/%d/exe", process_live_thread(process));
    g_autoptr(Elf) elf = elf_file_open(path);
    GElf_Ehdr header;
    return g_str_equal(LTUI_PROCESSOR, "x86_64") &&
           (!gelf_getehdr(elf, &header) ||
            (header.e_machine == EM_X86_64 && gelf_getclass(elf) == ELFCLASS64));
}

static bool read_now(void *live, Address address, void *buffer, size_t size) {
    return read_process(((Live *)live)->process, address, buffer, size) == size;
}

static void refresh_modules(Live *live) {
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    ModuleSource source = {mappings, {read_now, live}, live->process};
    g_autofree char *auxiliary = process_read(live->process, "auxv", &source.auxiliary_size);
    source.auxiliary = auxiliary;
    mappings_of_areas(live->look.areas, live->look.arena, mappings);
    if (source.auxiliary_size > 0 && mappings->len > 0) {
        modules_refresh(live->look.modules, &source);
    }
}

static void list_descriptors(Live *live) {
    g_autofree char *path = g_strdup_printf("/proc/%d/fd", live->process);
    g_autoptr(GDir) folder = g_dir_open(path, 0, NULL);
    g_hash_table_remove_all(live->descriptors);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *link = g_build_filename(path, entry, NULL);
        g_hash_table_insert(live->descriptors, GINT_TO_POINTER(g_ascii_strtoll(entry, NULL, 10)),
                            g_file_read_link(link, NULL));
    }
}

static bool while_stopped(void *payload) {
    Live *live = payload;
    live->look.program->stopped_us = g_get_monotonic_time();
    live->process = process_live_thread(live->look.setup->options->process_id);
    live->holds = !live_memory_copy(live->memory, live->process, live->holds);
    return !live->holds;
}

/* A timed call that the last stop cut short goes on under another number. */
static void recall_call(const Live *live, ThreadState *thread, ThreadState *earlier) {
    const Architecture *architecture = live->look.program->architecture;
    uint64_t *call = thread_general_register(thread, architecture->call_in_progress);
    if (earlier && *call == architecture->restart_call &&
        *thread_general_register(thread, "rip") == *thread_general_register(earlier, "rip")) {
        *call = *thread_general_register(earlier, architecture->call_in_progress);
    }
}

static void describe_threads(Live *live, const GArray *earlier) {
    Look *look = &live->look;
    for (guint i = 0; i < look->threads->len; i++) {
        ThreadState *thread = &g_array_index(look->threads, ThreadState, i);
        g_autofree char *name = process_read((int)thread->id, "comm", NULL);
        thread->name = name ? arena_substring(look->arena, name, strcspn(name, "\n")) : NULL;
        recall_call(live, thread, look_thread(earlier, thread->id));
        if (thread->is_asleep) {
            target_warn(look->setup,
                        "thread %" PRIu64 " is in a call that cannot be interrupted; "
                        "only its pc and stack pointer are known",
                        thread->id);
        }
    }
}

static void release(Live *live) {
    if (live->holder) {
        live->standstill.seconds += tracer_release(g_steal_pointer(&live->holder));
    }
}

static bool stop_once(void *payload, G_GNUC_UNUSED bool *is_final, GError **error) {
    Live *live = payload;
    Look *look = &live->look;
    int id = look->setup->options->process_id;
    live->process = process_live_thread(id);
    live_memory_map(live->memory, live->process);
    refresh_modules(live);
    live_memory_prepare(live->memory, live->process);
    list_descriptors(live);
    live->holds = live->standstill.stops >= COPYING_STOPS;
    g_autoptr(GArray) earlier = g_array_copy(look->threads);
    int refusal = 0;
    live->holder = tracer_stop(&(TracerJob){id, look->threads, while_stopped, live}, &refusal);
    if (!live->holder) {
        return attach_explain(
            id, refusal == EPERM ? "not permitted" : "it is ending, or replacing its program",
            error);
    }
    live->standstill.stops++;
    if (!live->holds) {
        release(live);
    }
    live_memory_settle(live->memory);
    refresh_modules(live);
    describe_threads(live, earlier);
    program_forget_stacks(look->program);
    return true;
}

static bool stop(Target *target, GError **error) {
    const Look *look = (Look *)target;
    return attach_with_retries(look->setup->options->process_id, stop_once, target, error);
}

static bool open_live(Target *target, GError **error) {
    Look *look = (Look *)target;
    /* Where memory does run out, the kernel is to end ltui and not the process. */
    g_file_set_contents_full("/proc/self/oom_score_adj", "1000", -1, G_FILE_SET_CONTENTS_NONE, 0,
                             NULL);
    if (!stop(target, error)) {
        return false;
    }
    ThreadId leader = (ThreadId)look->setup->options->process_id;
    look->stop =
        (Stop){STOP_ATTACH,
               look_thread(look->threads, leader) ? leader
                                                  : g_array_index(look->threads, ThreadState, 0).id,
               "attached"};
    return true;
}

static Standstill end_reading(Target *target) {
    Live *live = (Live *)target;
    release(live);
    live->standstill.is_partial = live_memory_was_partial(live->memory);
    if (live->standstill.is_partial && !attach_check(live->look.setup->options->process_id, NULL)) {
        live->standstill.is_partial = false;
        target_warn(live->look.setup,
                    "the process cannot be stopped again, so all but its stacks was read "
                    "while it ran, or is missing");
    }
    return live->standstill;
}

static void close_live(Target *target) {
    Live *live = (Live *)target;
    release(live);
    live_memory_free(live->memory);
    g_hash_table_unref(live->descriptors);
    look_clear(&live->look);
    g_free(live);
}

static size_t read_memory(void *live, Address address, void *buffer, size_t size) {
    return live_memory_read(((Live *)live)->memory, address, buffer, size);
}

static int local_process(void *live) {
    return ((Live *)live)->process;
}

static bool next_touched(void *live, Address *at, Address end, bool is_touched) {
    return live_memory_next_touched(((Live *)live)->memory, at, end, is_touched);
}

static bool had_descriptor(void *target, int number, const char *path) {
    const Live *live = target;
    return live->holder ||
           g_strcmp0(g_hash_table_lookup(live->descriptors, GINT_TO_POINTER(number)), path) == 0;
}

Target *live_target_new(const TargetSetup *setup) {
    static const TargetOps ops = {
        .open = open_live,
        .close = close_live,
        .info = look_info,
        .end_reading = end_reading,
        .copy_again = stop,
        .wait = look_wait,
        .wake = look_wake,
        .threads = look_threads,
        .program = look_program,
    };
    static const ProgramSource source = {
        .read = read_memory,
        .regions = look_regions,
        .is_executable = look_is_executable,
        .local_process = local_process,
        .next_touched = next_touched,
        .had_descriptor = had_descriptor,
        .read_register = look_read_register,
    };
    Live *live = g_new0(Live, 1);
    look_init(&live->look, &ops, &source, setup);
    live->memory = live_memory_new(&live->look);
    live->descriptors = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    return &live->look.base;
}
