/* The merge, on made-up stacks: a frame's name is a letter that says who claims it. */
#include "unit.h"

#include "decode/merge.h"

#include <string.h>

typedef struct {
    Target base;
    const char *letters;
    uint32_t frames_read;
} LetterTarget;

static void read_frames(Target *target, Arena *arena, G_GNUC_UNUSED ThreadId thread, uint32_t first,
                        uint32_t count, GArray *frames) {
    LetterTarget *letters = (LetterTarget *)target;
    for (uint32_t i = first; i < first + count && letters->letters[i]; i++) {
        NativeFrame frame = {.index = i,
                             .name = arena_substring(arena, &letters->letters[i], 1),
                             .in_system_module = letters->letters[i] == '-'};
        g_array_append_val(frames, frame);
        letters->frames_read++;
    }
}

typedef struct {
    Decoder base;
    StopContext *context;
    const char *mine;
    const char *kind;
} LetterDecoder;

/* Takes its letter with the dashes after it, and adds a frame that waits. */
static uint32_t claim_letter(Decoder *base, Walk *walk, const NativeFrame *native) {
    LetterDecoder *decoder = (LetterDecoder *)base;
    if (!strstr(decoder->mine, native->name)) {
        return 0;
    }
    LogicalFrame frame = logical_from_native(native);
    frame.kind = decoder->kind;
    for (const NativeFrame *next;
         (next = context_frame(decoder->context, 1, frame.last_native + 1)) &&
         next->in_system_module;) {
        frame.last_native++;
    }
    walk_yield(walk, &frame);
    walk_yield(walk, &(LogicalFrame){.kind = decoder->kind, .function = "w"});
    return frame.last_native - frame.first_native + 1;
}

static Program *no_program(G_GNUC_UNUSED Target *target) {
    return NULL;
}

typedef void StackCheck(Walk *walk, const LetterTarget *target);

static void with_stack(const char *letters, StackCheck *check) {
    static const TargetOps ops = {.frames = read_frames, .program = no_program};
    static const DecoderClass class = {.claim = claim_letter};
    static const char *const fold_patterns[] = {"f*", NULL};
    LetterTarget target = {{&ops}, letters};
    g_autoptr(Progress) progress = progress_new(NULL, NULL);
    TargetSetup setup = {.options = &(Options){.fold_patterns = fold_patterns},
                         .progress = progress};
    StopContext *context = context_new(&target.base, &setup);
    LetterDecoder first = {{&class}, context, "a", "first"};
    LetterDecoder second = {{&class}, context, "ab", "second"};
    Decoder *decoders[] = {&first.base, &second.base, NULL};
    Walk *walk = walk_new(context, decoders, 1);
    check(walk, &target);
    walk_free(walk);
    context_free(context);
}

static void check_example(Walk *walk, G_GNUC_UNUSED const LetterTarget *target) {
    const GArray *frames = walk_frames(walk, UINT32_MAX);
    g_autoptr(GString) text = g_string_new(NULL);
    for (guint i = 0; i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        g_string_append_printf(text, frame->on_thread ? "%s %u-%u, " : "%s, ", frame->kind,
                               frame->first_native, frame->last_native);
    }
    assert_string_equal(text->str, "folded 0-1, first 2-4, first, native 5-5, second 6-6, second, "
                                   "folded 7-8, ");
}

TEST(the_earlier_decoder_wins_and_machinery_folds) {
    with_stack("--a--xbf-", check_example);
}

static void check_every_frame_is_owned_once(Walk *walk, const LetterTarget *target) {
    const GArray *frames = NULL;
    for (uint32_t count = 1; !walk_is_complete(walk); count += 3) {
        frames = walk_frames(walk, count);
    }
    uint32_t next = 0;
    for (guint i = 0; frames && i < frames->len; i++) {
        const LogicalFrame *frame = &g_array_index(frames, LogicalFrame, i);
        assert_true(i == 0 || !frame->hidden_count || !frame[-1].hidden_count);
        if (frame->on_thread) {
            assert_int_equal(frame->first_native, next);
            next = frame->last_native + 1;
        }
    }
    assert_int_equal(next, strlen(target->letters));
}

TEST(pages_own_every_native_frame_once) {
    g_autoptr(GRand) random = g_rand_new_with_seed(4);
    for (int round = 0; round < 500; round++) {
        char letters[200] = {0};
        for (int i = g_rand_int_range(random, 0, 199); i-- > 0;) {
            letters[i] = "ab--fx"[g_rand_int_range(random, 0, 6)];
        }
        with_stack(letters, check_every_frame_is_owned_once);
    }
}

static void check_first_page_is_cheap(Walk *walk, const LetterTarget *target) {
    assert_true(walk_frames(walk, 1)->len >= 1);
    assert_false(walk_is_complete(walk));
    assert_true(target->frames_read < 5000);
}

TEST(an_overflow_is_not_read_whole_for_its_first_row) {
    for (const char *letter = "x-"; *letter; letter++) {
        g_autofree char *letters = g_strnfill(250000, *letter);
        with_stack(letters, check_first_page_is_cheap);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_earlier_decoder_wins_and_machinery_folds),
        cmocka_unit_test(pages_own_every_native_frame_once),
        cmocka_unit_test(an_overflow_is_not_read_whole_for_its_first_row),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
