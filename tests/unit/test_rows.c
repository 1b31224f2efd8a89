/* Rows of text, and the rows of a stack. */
#include "draw/fit.h"
#include "draw/row.h"
#include "state/frame_rows.h"
#include "state/stack.h"

#include "unit.h"

#include <locale.h>
#include <wchar.h>

static void assert_row(Row *row, const char *expected) {
    row_finish(row);
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = 0; i < row->length; i++) {
        if (row->cells[i].character) {
            g_string_append_unichar(text, row->cells[i].character);
        }
        if (row->cells[i].combining) {
            g_string_append_unichar(text, row->cells[i].combining);
        }
    }
    assert_string_equal(text->str, expected);
}

TEST(any_bytes_stay_text) {
    static const char bytes[] = "a\tb\x1b[2J\xff\0\xc2\x9b\xe2\x80\xae"
                                "e\xcc\x81\xe6\x97";
    Row row;
    row_begin(&row, 80);
    row_add_bytes(&row, ROLE_TEXT, bytes, sizeof bytes - 1);
    assert_row(&row, "a   b\\x1b[2J�\\x00\\x9b\\u202ee\xcc\x81��");
}

TEST(what_does_not_fit_is_cut_by_columns) {
    Row row;
    row_begin(&row, 6);
    row_add(&row, ROLE_TEXT, "日本語です");
    assert_row(&row, "日本 …");

    row_begin(&row, 20);
    row_add_fitted(&row, ROLE_TEXT, "日本語です", 6);
    row_add_tail(&row, ROLE_TEXT, "/a/b/file.c", 7);
    row_add_fitted(&row, ROLE_TEXT, "ab", 3);
    assert_row(&row, "日本… …file.cab ");

    row_begin(&row, 12);
    row_add(&row, ROLE_TEXT, "a long name indeed");
    row_align_right(&row);
    row_add(&row, ROLE_TEXT, "42");
    assert_row(&row, "a long n… 42");
}

TEST(the_gutter_stays_while_the_text_scrolls) {
    Row row;
    row_begin_scrolled(&row, 10, 2, 3);
    row_add(&row, ROLE_TEXT, "7 ");
    row_end_gutter(&row);
    row_add(&row, ROLE_TEXT, "ab日cd");
    assert_row(&row, "7  cd");
}

static void add_at_random(Row *row, GRand *random) {
    static const char *const pieces[] = {"a",    "word ",    "日本", "\t",
                                         "\x1b", "\xcc\x81", "\xff", "😀"};
    g_autoptr(GString) text = g_string_new(NULL);
    for (int i = g_rand_int_range(random, 0, 8); i > 0; i--) {
        g_string_append(text, pieces[g_rand_int_range(random, 0, G_N_ELEMENTS(pieces))]);
    }
    int width = g_rand_int_range(random, -1, 12);
    switch (g_rand_int_range(random, 0, 5)) {
    case 0:
        row_add_fitted(row, ROLE_TEXT, text->str, width);
        break;
    case 1:
        row_add_tail(row, ROLE_TEXT, text->str, width);
        break;
    case 2:
        row_align_right(row);
        break;
    default:
        row_add(row, ROLE_TEXT, text->str);
    }
}

TEST(a_row_never_outgrows_its_width_or_splits_a_character) {
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (int round = 0; round < 20000; round++) {
        Row row;
        int width = g_rand_int_range(random, 0, 24);
        row_begin_scrolled(&row, width, g_rand_int_range(random, 0, 4),
                           g_rand_int_range(random, 0, 4));
        for (int i = 0; i < 5; i++) {
            add_at_random(&row, random);
        }
        (round % 2 ? row_finish : row_shrink)(&row);
        int columns = 0;
        for (int i = 0; i < row.length; i++) {
            gunichar character = row.cells[i].character;
            assert_true(character ? columns == i && !g_unichar_iscntrl(character) : columns > i);
            columns += wcwidth((wchar_t)character);
        }
        assert_int_equal(columns, row.length);
        assert_true(row.length <= width);
    }
}

TEST(messages_wrap_at_spaces) {
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(g_free);
    wrap_text(lines, "one two three\nunbreakable\x1b", 7);
    g_ptr_array_add(lines, NULL);
    g_autofree char *joined = g_strjoinv("|", (char **)lines->pdata);
    assert_string_equal(joined, "one two|three|unbreak|able\\x1|b");
}

TEST(a_long_name_keeps_its_class_and_method) {
    static const char name[] = "boost::asio::frame_base<a::b<c>, void (*)(int)>::resume[abi:x]";
    static const struct {
        const char *name;
        int columns;
        const char *expected;
    } cases[] = {
        {name, 70, name},
        {name, 40, "boost::asio::frame_base::resume"},
        {name, 20, "frame_base::resume"},
        {name, 14, "frame…::resume"},
        {name, 10, "resume"},
        {"ns::op<a::b>::operator()<int>", 14, "op::operator()"},
        {"ns::vec<a::b>::operator<<", 15, "vec::operator<<"},
        {"ns::ptr<a::b>::operator->", 15, "ptr::operator->"},
        {"core::ops::<F as a::B>::call", 20, "<F as a::B>::call"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *shorter = short_name(cases[i].name, cases[i].columns);
        assert_string_equal(shorter, cases[i].expected);
    }
    g_autofree char *library = short_name_library(name);
    assert_string_equal(library, "boost::asio");
    assert_null(short_name_library("qsort"));
    g_autofree char *crate = short_name_library("<usize as core::slice::SliceIndex<[T]>>::index");
    assert_string_equal(crate, "core");
}

/* Stretches of frames that differ, between runs of one to five frames that repeat. */
static GArray *random_stack(GRand *random, uint32_t *repeated_frames) {
    GArray *frames = g_array_new(FALSE, FALSE, sizeof(NativeFrame));
    Address fresh = 1;
    *repeated_frames = 0;
    for (int part = 0; part < 6; part++) {
        for (int i = g_rand_int_range(random, 1, 40); i > 0; i--) {
            g_array_append_val(frames, ((NativeFrame){.pc = fresh++}));
        }
        uint32_t period = (uint32_t)g_rand_int_range(random, 1, 6);
        uint32_t times = (uint32_t)g_rand_int_range(random, 12, 400);
        for (uint32_t i = 0; i < period * times; i++) {
            g_array_append_val(frames, ((NativeFrame){.pc = fresh + i % period}));
        }
        fresh += period;
        *repeated_frames += period * (times - 1);
    }
    return frames;
}

TEST(repeats_fold_the_same_however_the_pages_fall) {
    g_autoptr(GRand) random = g_rand_new_with_seed(2);
    for (int round = 0; round < 30; round++) {
        uint32_t repeated = 0;
        g_autoptr(GArray) frames = random_stack(random, &repeated);
        FrameRows rows;
        frame_rows_init(&rows, false);
        for (uint32_t at = 0, count = 0; at < frames->len; at += count) {
            count = (uint32_t)g_rand_int_range(random, 1, 200);
            count = MIN(count, frames->len - at);
            frame_rows_add(&rows, &g_array_index(frames, NativeFrame, at), count);
        }
        assert_int_equal(rows.runs->len, 6);
        assert_int_equal(rows.lines->len, frames->len - repeated + 6);

        const FrameLine *line = NULL;
        for (size_t row = 0; (line = frame_rows_line(&rows, row)); row++) {
            if (line->kind == LINE_REPEAT) {
                FrameLine last = {LINE_FRAME, frame_run_end(frame_rows_run(&rows, line)) - 1};
                assert_int_equal(frame_rows_find(&rows, last), row);
                frame_rows_set_open(&rows, *line, true);
                assert_int_equal(frame_rows_line(&rows, frame_rows_find(&rows, last))->index,
                                 last.index);
            }
        }
        assert_int_equal(rows.lines->len, frames->len + 6);
        frame_rows_clear(&rows);
    }
}

static Stack *native_stack(const NativeFrame *frames, uint32_t count, uint32_t selected) {
    Stack *stack = stack_new((StackRef){.thread = 1});
    stack_add_page(stack, &(Event){.request.kind = REQUEST_NATIVE_FRAMES,
                                   .page = {.count = count, .native_frames = frames}});
    stack->selected.list = FRAME_IN_NATIVE;
    stack->selected.index = selected;
    return stack;
}

TEST(the_selected_frame_stays_selected_when_symbols_add_inlined_ones) {
    const NativeFrame before[] = {{.pc = 1}, {.pc = 2}, {.pc = 3}};
    const NativeFrame after[] = {
        {.pc = 1, .inlined = true}, {.pc = 1}, {.pc = 2, .inlined = true}, {.pc = 2}, {.pc = 3}};
    Stack *earlier = native_stack(before, G_N_ELEMENTS(before), 1);
    Stack *stack = native_stack(after, G_N_ELEMENTS(after), 1);
    stack_restore_selection(stack, earlier);
    assert_int_equal(stack->selected.index, 3);
    stack_free(earlier);
    stack_free(stack);
}

int main(void) {
    setlocale(LC_CTYPE, "C.UTF-8");
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(any_bytes_stay_text),
        cmocka_unit_test(what_does_not_fit_is_cut_by_columns),
        cmocka_unit_test(the_gutter_stays_while_the_text_scrolls),
        cmocka_unit_test(a_row_never_outgrows_its_width_or_splits_a_character),
        cmocka_unit_test(messages_wrap_at_spaces),
        cmocka_unit_test(a_long_name_keeps_its_class_and_method),
        cmocka_unit_test(the_selected_frame_stays_selected_when_symbols_add_inlined_ones),
        cmocka_unit_test(repeats_fold_the_same_however_the_pages_fall),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
