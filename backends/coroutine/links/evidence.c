#include "coroutine/links/evidence.h"

enum {
    ASSUMED_FRAME_SIZE = 256, /* where the build does not say */
    PROMISE_ALIGNMENT_LIMIT = 128,
    WORD_LIMIT = EVIDENCE_BYTE_LIMIT / sizeof(Address),
};

typedef struct {
    Address words[WORD_LIMIT];
    size_t count;
    size_t promise_first;
    size_t promise_end;
} FrameWords;

static uint64_t promise_end(const Layout *layout) {
    return layout->promise_offset + (layout->promise_type ? layout->promise_type->size : 0);
}

static void read_words(const CoroutineFrame *frame, FrameWords *words) {
    const Layout *layout = layout_of(frame->coroutine);
    Program *program = frame->coroutine->catalog->program;
    size_t wanted =
        MIN(layout->frame_size ? layout->frame_size : ASSUMED_FRAME_SIZE, sizeof words->words);
    words->count = program_read(program, frame->address, words->words, wanted) / sizeof(Address);
    words->promise_first = layout->promise_offset / sizeof(Address);
    words->promise_end = promise_end(layout) / sizeof(Address);
}

static bool in_promise(const FrameWords *words, size_t index) {
    return index >= words->promise_first && index < words->promise_end;
}

bool frame_contains(const CoroutineFrame *frame, Address address) {
    uint64_t size = layout_of(frame->coroutine)->frame_size;
    return address - frame->address < MAX(size, FRAME_HEADER_SIZE);
}

void frame_body_words(const CoroutineFrame *frame, GArray *words) {
    FrameWords all;
    read_words(frame, &all);
    for (size_t i = FRAME_HEADER_SIZE / sizeof(Address); i < all.count; i++) {
        if (!in_promise(&all, i)) {
            g_array_append_val(words, all.words[i]);
        }
    }
}

bool frame_holds_frame(const CoroutineFrame *holder, const CoroutineFrame *held) {
    if (frame_contains(holder, held->address)) {
        return true;
    }
    if (frame_contains(held, holder->address)) {
        return false;
    }
    uint64_t reach = MAX(promise_end(layout_of(held->coroutine)), 1);
    FrameWords all;
    read_words(holder, &all);
    for (size_t i = 0; i < all.count; i++) {
        if (all.words[i] - held->address < reach && !in_promise(&all, i)) {
            return true;
        }
    }
    return false;
}

ObjectRelation frame_relation_to(const CoroutineFrame *frame, Address object) {
    FrameWords all;
    read_words(frame, &all);
    bool held = frame_contains(frame, object);
    for (size_t i = 0; i < all.count; i++) {
        if (all.words[i] == object && in_promise(&all, i)) {
            return OBJECT_AMBIENT;
        }
        held |= all.words[i] == object;
    }
    return held ? OBJECT_HELD : OBJECT_UNRELATED;
}

bool frame_of_promise(Catalog *catalog, Address promise, CoroutineFrame *frame) {
    for (uint64_t offset = FRAME_HEADER_SIZE; offset <= PROMISE_ALIGNMENT_LIMIT; offset *= 2) {
        if (coroutine_frame_read(catalog, promise - offset, frame)) {
            return layout_of(frame->coroutine)->promise_offset == offset;
        }
        if (promise % (2 * offset) != 0) {
            break;
        }
    }
    return false;
}
