#include "decode/fold.h"

#include <string.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; text && *prefixes; prefixes++) {
        if (g_str_has_prefix(text, *prefixes)) {
            return true;
        }
    }
    return false;
}

bool is_common_machinery(const NativeFrame *frame) {
    static const char *const system_folders[] = {"/usr/include/",
                                                 "/usr/local/include/",
                                                 "/usr/lib/",
                                                 "/usr/lib64/",
                                                 "/lib/",
                                                 "/lib64/",
                                                 NULL};
    static const char *const runtime_names[] = {
        "std::", "__gnu_cxx::", "__cxxabiv1::", "__libc_start", "__cxa_", NULL};
    const char *file = frame->position.file;
    return frame->in_system_module || g_strcmp0(frame->name, "_start") == 0 ||
           starts_with_any(frame->name, runtime_names) ||
           starts_with_any(file ? file : frame->module, system_folders) ||
           (file && strstr(file, "/include/c++/"));
}

LogicalFrame fold_frames(Arena *arena, const LogicalFrame *frames, uint32_t count) {
    LogicalFrame fold = {
        .kind = FRAME_KIND_FOLDED,
        .machinery = true,
        .hidden = arena_copy(arena, frames, sizeof *frames * count),
        .hidden_count = count,
    };
    for (uint32_t i = 0; i < count; i++) {
        if (frames[i].on_thread) {
            fold.first_native = fold.on_thread ? fold.first_native : frames[i].first_native;
            fold.last_native = frames[i].last_native;
            fold.on_thread = true;
        }
    }
    fold.state = fold.on_thread ? FRAME_RUNNING : FRAME_WAITING;
    return fold;
}

void fold_machinery(Arena *arena, GArray *frames) {
    LogicalFrame *all = (LogicalFrame *)frames->data;
    uint32_t kept = 0;
    for (uint32_t start = 0; start < frames->len;) {
        uint32_t end = start;
        while (end < frames->len && all[end].machinery) {
            end++;
        }
        all[kept++] = end > start ? fold_frames(arena, &all[start], end - start) : all[start];
        start = MAX(end, start + 1);
    }
    g_array_set_size(frames, kept);
}
