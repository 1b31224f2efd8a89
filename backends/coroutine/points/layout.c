#include "coroutine/points/layout.h"

#include "coroutine/functions/outline.h"
#include "coroutine/points/dispatch.h"
#include "decode/fold.h"
#include "program/stacks/variables.h"

static const Type *read_frame_type(const Coroutine *coroutine) {
    const char *variable = coroutine->compiler == COMPILER_GCC ? "frame_ptr" : "__coro_frame";
    const Type *type = program_local_type(coroutine->catalog->program, coroutine->resume, variable);
    if (type && type->kind == TYPE_POINTER) {
        type = type_target(type);
    }
    return type && type->kind == TYPE_STRUCT && type->size >= FRAME_HEADER_SIZE ? type : NULL;
}

static const Member *find_member(const Type *frame_type, const char *const *names) {
    uint32_t count = 0;
    const Member *members = type_members(frame_type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (g_strv_contains(names, members[i].name)) {
            return &members[i];
        }
    }
    return NULL;
}

/* An optimised clang frame has no such member, but the ABI puts it right after the header. */
static void read_promise(const Coroutine *coroutine, Layout *layout) {
    static const char *const names[] = {"_Coro_promise", "__promise", NULL};
    const Member *member = find_member(layout->frame_type, names);
    if (member) {
        layout->promise_type = member->type;
        layout->promise_offset = member->offset;
        layout->is_unoptimised_clang = g_str_equal(member->name, "__promise");
        return;
    }
    layout->promise_type =
        program_local_type(coroutine->catalog->program, coroutine->resume, "__promise");
    uint64_t alignment = layout->promise_type ? type_alignment(layout->promise_type) : 0;
    layout->promise_offset = MAX(alignment, FRAME_HEADER_SIZE);
}

static void read_index(const Coroutine *coroutine, Layout *layout) {
    static const char *const names[] = {"__coro_index", "_Coro_resume_index", "__suspension_point",
                                        NULL};
    const Member *member = find_member(layout->frame_type, names);
    if (!member) {
        dispatch_find_index(coroutine, layout);
    } else if (member->type->size <= sizeof(uint32_t)) {
        layout->index_offset = member->offset;
        layout->index_width = (uint32_t)MAX(member->type->size, 1);
        layout->index_type = member->type;
    }
}

/* The code may not touch the frame's last bytes, so this can fall short. */
static uint64_t size_from_code(const Flow *flow) {
    uint64_t size = 0;
    for (uint32_t i = 0; i < flow->store_count; i++) {
        size = MAX(size, flow->stores[i].offset + flow->stores[i].size);
    }
    return (size + sizeof(Address) - 1) / sizeof(Address) * sizeof(Address);
}

static bool is_library_type(StopContext *context, const Type *type) {
    Dwarf_Die class = type ? type->die : (Dwarf_Die){0};
    return class.addr && is_outside_project(context_project(context), NULL,
                                            debug_info_declaration(type->info, &class).file);
}

static void read_size(const Coroutine *coroutine, Layout *layout) {
    g_autoptr(Arena) scratch = arena_new();
    layout->frame_size =
        layout->frame_type
            ? layout->frame_type->size
            : flow_of_destroy(coroutine->catalog, scratch, coroutine->destroy)->freed_size;
    layout->frame_size_is_exact = layout->frame_size > 0;
    if (layout->frame_size_is_exact) {
        return;
    }
    layout->frame_size = size_from_code(flow_of(coroutine));
    if (layout->frame_size > 0 && layout->promise_type) {
        layout->frame_size =
            MAX(layout->frame_size, layout->promise_offset + layout->promise_type->size);
    }
}

const Layout *layout_of(const Coroutine *coroutine) {
    if (!coroutine->cache->layout) {
        Layout *layout = arena_array(coroutine->catalog->arena, Layout, 1);
        StopContext *context = coroutine->catalog->context;
        NativeFrame body = {.pc = coroutine->resume,
                            .name = coroutine_name(coroutine),
                            .module = coroutine->module->path,
                            .position = outline_of(coroutine)->declaration};
        layout->is_library =
            is_library_frame(context_project(context), coroutine->catalog->program, &body);
        layout->is_machinery =
            is_folded(context_options(context), body.name, body.position.file, layout->is_library);
        layout->frame_type = read_frame_type(coroutine);
        read_promise(coroutine, layout);
        layout->has_library_promise = is_library_type(context, layout->promise_type);
        read_index(coroutine, layout);
        read_size(coroutine, layout);
        coroutine->cache->layout = layout;
    }
    return coroutine->cache->layout;
}
