#include "model/repeats.h"

enum {
    LONGEST_PERIOD = 32,
    FEWEST_TIMES = 4,
    FEWEST_FRAMES = 12,
};

typedef bool Alike(const void *frames, size_t a, size_t b);

static bool same_text(const char *a, const char *b) {
    return a == b || g_strcmp0(a, b) == 0;
}

bool logical_frames_alike(const LogicalFrame *a, const LogicalFrame *b) {
    bool alike = a->position.line == b->position.line && a->position.column == b->position.column &&
                 a->state == b->state && a->inferred == b->inferred &&
                 a->hidden_count == b->hidden_count && same_text(a->function, b->function) &&
                 same_text(a->detail, b->detail) && same_text(a->position.file, b->position.file);
    for (uint32_t i = 0; alike && i < a->hidden_count; i++) {
        alike = logical_frames_alike(&a->hidden[i], &b->hidden[i]);
    }
    return alike;
}

static bool logical_alike_at(const void *frames, size_t a, size_t b) {
    const LogicalFrame *logical = frames;
    return logical_frames_alike(&logical[a], &logical[b]);
}

static bool native_alike_at(const void *frames, size_t a, size_t b) {
    const NativeFrame *native = frames;
    return native[a].pc == native[b].pc && same_text(native[a].function, native[b].function);
}

static Repeat find_repeat(const void *frames, size_t count, Alike *alike) {
    Repeat best = {0, 0};
    for (uint32_t period = 1; period <= LONGEST_PERIOD; period++) {
        if (best.times && period % best.period == 0 && period < best.period * best.times) {
            continue; /* the same run again, in coarser steps */
        }
        size_t end = period;
        while (end < count && alike(frames, end - period, end)) {
            end++;
        }
        uint32_t times = (uint32_t)(end / period);
        if (times >= FEWEST_TIMES && times * period >= FEWEST_FRAMES &&
            times * period > best.times * best.period) {
            best = (Repeat){period, times};
        }
    }
    return best;
}

Repeat repeat_of_native(const NativeFrame *frames, size_t count) {
    return find_repeat(frames, count, native_alike_at);
}

Repeat repeat_of_logical(const LogicalFrame *frames, size_t count) {
    return find_repeat(frames, count, logical_alike_at);
}
