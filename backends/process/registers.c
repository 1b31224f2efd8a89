#include "process/registers.h"

#include "program/files/core_writer.h"

#include <string.h>

uint64_t *thread_general_register(ThreadState *thread, const char *name) {
    for (size_t i = 0; i < GENERAL_WORDS; i++) {
        if (g_str_equal(CORE_X86_REGISTERS[i], name)) {
            return &thread->general[i];
        }
    }
    return NULL;
}

bool thread_read_register(ThreadState *thread, const char *name, void *buffer, size_t size) {
    const void *bytes = thread_general_register(thread, name);
    size_t room = sizeof *thread->general;
    guint64 vector = 0;
    if (thread->has_floats && g_str_has_prefix(name, "xmm") &&
        g_ascii_string_to_unsigned(name + strlen("xmm"), 10, 0, 15, &vector, NULL)) {
        bytes = thread->floats + CORE_X86_VECTORS_AT + vector * CORE_VECTOR_BYTES;
        room = CORE_VECTOR_BYTES;
    }
    if (!bytes || size > room ||
        (thread->is_asleep && !g_str_equal(name, "rip") && !g_str_equal(name, "rsp"))) {
        return false;
    }
    memcpy(buffer, bytes, size);
    return true;
}
