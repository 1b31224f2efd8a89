#include "decode/frames.h"

#include "program/stacks/stack.h"

uint32_t frames_holder(Scene *scene, ThreadId thread, uint32_t index) {
    for (const NativeFrame *frame; (frame = scene_frame(scene, thread, index)) && frame->inlined;) {
        index++;
    }
    return index;
}

uint64_t frames_register(Scene *scene, ThreadId thread, uint32_t index, const char *name) {
    Program *program = scene_program(scene);
    uint64_t value = 0;
    return program_frame_register(program, thread, index, name, &value) ? value : 0;
}

uint64_t frames_argument(Scene *scene, ThreadId thread, uint32_t number) {
    g_autofree char *name = g_strdup_printf("arg%u", number + 1);
    return frames_register(scene, thread, 0, name);
}

uint32_t frames_index_of_scope(Scene *scene, ThreadId thread, const Graph *graph, uint32_t scope) {
    uint32_t holder = frames_holder(scene, thread, 0);
    return holder - MIN(holder, graph->scopes[scope].depth);
}
