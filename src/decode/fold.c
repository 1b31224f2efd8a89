#include "decode/fold.h"

#include <string.h>
#include <unistd.h>

static bool starts_with_any(const char *text, const char *const *prefixes) {
    for (; text && *prefixes; prefixes++) {
        if (g_str_has_prefix(text, *prefixes)) {
            return true;
        }
    }
    return false;
}

bool is_outside_project(Project *project, const char *function, const char *file) {
    static const char *const runtime_names[] = {
        "std::", "__gnu_cxx::", "__cxxabiv1::", "__libc_start", "__cxa_", NULL};
    return g_strcmp0(function, "_start") == 0 || starts_with_any(function, runtime_names) ||
           (file && project_is_dependency(project, file));
}

bool is_library_frame(Project *project, Program *program, const NativeFrame *frame) {
    const char *file = frame->position.file;
    if (frame->in_system_module || is_outside_project(project, frame->name, file)) {
        return true;
    }
    /* A package's debug info names the machine that built it. */
    if (frame->module && project_is_dependency(project, frame->module)) {
        return !file || access(file, F_OK) != 0;
    }
    /* A static library of C++ that has no debug info, in a program that has. */
    Address site = frame->pc - (frame->index > 0);
    const Module *module = program && !file ? program_module_at(program, site) : NULL;
    return module && module->is_program && module->debug_path && frame->name &&
           strstr(frame->name, "::") && !program_function_at(program, site);
}

static bool matches_any(const char *const *patterns, const char *function, const char *file) {
    for (; patterns && *patterns; patterns++) {
        if ((function && g_pattern_match_simple(*patterns, function)) ||
            (file && strchr(*patterns, '/') && g_pattern_match_simple(*patterns, file))) {
            return true;
        }
    }
    return false;
}

bool is_folded(const Options *options, const char *function, const char *file, bool by_default) {
    return (by_default || matches_any(options->fold_patterns, function, file)) &&
           !matches_any(options->unfold_patterns, function, file);
}

void apply_fold_patterns(LogicalFrame *frame, const Options *options) {
    frame->machinery = is_folded(options, frame->function, frame->position.file, frame->machinery);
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
        /* How a chain goes on, or ends, must not be folded away. */
        if (frames[i].has_link_note) {
            fold.note = frames[i].note;
            fold.inferred |= frames[i].inferred;
        }
        fold.root = frames[i].root ? frames[i].root : fold.root;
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
