#include "decode/frames.h"

#include "program/stacks/stack.h"

uint32_t frames_holder(StopContext *context, ThreadId thread, uint32_t index) {
    for (const NativeFrame *frame;
         (frame = context_frame(context, thread, index)) && frame->inlined;) {
        index++;
    }
    return index;
}

uint64_t frames_register(StopContext *context, ThreadId thread, uint32_t index, const char *name) {
    Program *program = context_program(context);
    uint64_t value = 0;
    return program_frame_register(program, thread, index, name, &value) ? value : 0;
}

uint64_t frames_argument(StopContext *context, ThreadId thread, uint32_t number) {
    g_autofree char *name = g_strdup_printf("arg%u", number + 1);
    return frames_register(context, thread, 0, name);
}

uint32_t frames_index_of_scope(StopContext *context, ThreadId thread, const Graph *graph,
                               uint32_t scope) {
    uint32_t holder = frames_holder(context, thread, 0);
    return holder - MIN(holder, graph->scopes[scope].depth);
}
