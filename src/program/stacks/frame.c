#include "program/stacks/frame.h"

#include <string.h>

bool frame_register_bytes(const Frame *frame, uint64_t number, void *buffer, size_t size) {
    Program *program = frame->program;
    bool is_general = number < program->architecture->register_count;
    if (is_general && frame->registers.known >> number & 1) {
        memcpy(buffer, &frame->registers.values[number], MIN(size, sizeof(uint64_t)));
        return size <= sizeof(uint64_t);
    }
    const char *name = architecture_register_name(program->architecture, number);
    return name && frame->thread &&
           (is_general ? frame->registers.live >> number & 1 : frame->is_innermost) &&
           program->source->read_register(program->target, frame->thread, name, buffer, size);
}

bool frame_register(const Frame *frame, uint64_t number, uint64_t *value) {
    *value = 0;
    return frame_register_bytes(frame, number, value, frame->program->architecture->word_size);
}

static const Scope *scopes_of(const Frame *frame, uint32_t *count) {
    const Module *module = frame->module;
    return debug_info_scopes(module_debug_info(module), module ? frame->site - module->bias : 0,
                             count);
}

const Scope *frame_scope(const Frame *frame) {
    uint32_t count = 0;
    const Scope *scopes = scopes_of(frame, &count);
    return frame->scope < count ? &scopes[frame->scope] : NULL;
}

bool frame_function(const Frame *frame, Dwarf_Die *function) {
    uint32_t count = 0;
    const Scope *scopes = scopes_of(frame, &count);
    *function = count ? scopes[count - 1].die : (Dwarf_Die){0};
    return function->addr != NULL;
}
