#include "process/look.h"

#include "base/path.h"

void look_init(Look *look, const TargetOps *ops, const ProgramSource *source,
               const TargetSetup *setup) {
    *look = (Look){
        .base = {ops},
        .setup = setup,
        .program = program_new(source, look, architecture_named("x86_64"),
                               &setup->options->source_map, setup->progress),
        .arena = arena_new(),
        .threads = g_array_new(FALSE, FALSE, sizeof(ThreadState)),
        .areas = g_array_new(FALSE, FALSE, sizeof(Area)),
        .wakes = g_async_queue_new(),
    };
    look->modules = modules_new(setup, look->program);
}

void look_clear(Look *look) {
    program_free(look->program);
    modules_free(look->modules);
    arena_unref(look->arena);
    g_array_unref(look->threads);
    g_array_unref(look->areas);
    g_async_queue_unref(look->wakes);
}

static int against_area(const void *key, const void *element) {
    Address address = *(const Address *)key;
    const Area *area = element;
    return (address >= area->end) - (address < area->start);
}

const Area *look_area_at(const Look *look, Address address) {
    const GArray *areas = look->areas;
    return areas->len ? bsearch(&address, areas->data, areas->len, sizeof(Area), against_area)
                      : NULL;
}

TargetInfo look_info(Target *target) {
    const Look *look = (Look *)target;
    const GPtrArray *modules = look->program->modules;
    return (TargetInfo){modules->len ? path_base_name(((Module *)modules->pdata[0])->path) : "",
                        look->setup->options->process_id, CAN_LIST_TASKS};
}

TargetEvent look_wait(Target *target, G_GNUC_UNUSED Arena *arena) {
    Look *look = (Look *)target;
    if (!look->stop.description) {
        g_async_queue_pop(look->wakes);
        return (TargetEvent){TARGET_WOKEN};
    }
    TargetEvent event = {TARGET_STOPPED, look->stop};
    look->stop.description = NULL;
    return event;
}

void look_wake(Target *target) {
    g_async_queue_push(((Look *)target)->wakes, target);
}

void look_threads(Target *target, Arena *arena, GArray *threads) {
    const GArray *states = ((Look *)target)->threads;
    for (guint i = 0; i < states->len; i++) {
        const ThreadState *state = &g_array_index(states, ThreadState, i);
        g_array_append_vals(threads, &(Thread){state->id, arena_string(arena, state->name)}, 1);
    }
}

Program *look_program(Target *target) {
    return ((Look *)target)->program;
}

void look_regions(void *target, Arena *arena, GArray *regions) {
    const GArray *areas = ((Look *)target)->areas;
    for (guint i = 0; i < areas->len; i++) {
        const Area *area = &g_array_index(areas, Area, i);
        Region region = {area->start, area->end, area->mode[1] == 'w',
                         arena_string(arena, area->name)};
        g_array_append_vals(regions, &region, area->mode[0] == 'r');
    }
}

bool look_is_executable(void *target, Address address) {
    const Area *area = look_area_at(target, address);
    return area && area->mode[2] == 'x';
}

static int against_thread(const void *key, const void *element) {
    ThreadId id = *(const ThreadId *)key;
    const ThreadState *thread = element;
    return (id > thread->id) - (id < thread->id);
}

ThreadState *look_thread(const GArray *threads, ThreadId id) {
    return threads->len
               ? bsearch(&id, threads->data, threads->len, sizeof(ThreadState), against_thread)
               : NULL;
}

bool look_read_register(void *target, ThreadId thread, const char *name, void *buffer,
                        size_t size) {
    ThreadState *state = look_thread(((Look *)target)->threads, thread);
    return state && thread_read_register(state, name, buffer, size);
}
