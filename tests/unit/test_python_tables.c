#include "unit.h"

#include "python/repr.h"
#include "python/tables.h"
#include "source/source.h"

#include <math.h>
#include <string.h>

enum {
    ROUNDS = 5000,
};

static void put_low_first(GByteArray *table, uint32_t number) {
    for (bool goes_on = true; goes_on; number >>= 6) {
        goes_on = number >= 64;
        g_byte_array_append(table, &(uint8_t){(number & 63) | goes_on << 6}, 1);
    }
}

TEST(spans_read_back_as_they_were_written) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(1);
    g_autoptr(GByteArray) table = g_byte_array_new();
    g_autoptr(GArray) written = g_array_new(false, false, sizeof(CodeSpan));
    for (uint32_t line = 7, unit = 0; written->len < ROUNDS;) {
        uint32_t next = g_rand_int_range(chance, 1, 100000);
        CodeSpan span = {unit,
                         unit + g_rand_int_range(chance, 1, 9),
                         next,
                         next + g_rand_int_range(chance, 0, 99),
                         g_rand_int_range(chance, 0, 999),
                         g_rand_int_range(chance, 0, 999)};
        g_byte_array_append(table, &(uint8_t){0xf0 | (span.end - span.start - 1)}, 1);
        put_low_first(table, next >= line ? (next - line) << 1 : (line - next) << 1 | 1);
        put_low_first(table, span.end_line - span.line);
        put_low_first(table, span.column);
        put_low_first(table, span.end_column);
        g_array_append_val(written, span);
        line = next;
        unit = span.end;
    }
    g_autoptr(GArray) read = g_array_new(false, false, sizeof(CodeSpan));
    assert_true(tables_read_spans(table->data, table->len, 7, read));
    assert_int_equal(read->len, written->len);
    assert_memory_equal(read->data, written->data, read->len * sizeof(CodeSpan));
    assert_false(tables_read_spans(table->data, table->len - 1, 7, read));
}

TEST(any_bytes_give_spans_without_gaps) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(2);
    for (int round = 0; round < ROUNDS; round++) {
        size_t size = g_rand_int_range(chance, 1, 24);
        g_autofree uint8_t *bytes = g_malloc(size);
        for (size_t i = 0; i < size; i++) {
            bytes[i] = (uint8_t)g_rand_int(chance) | (i == 0 ? 0x80 : 0);
        }
        g_autoptr(GArray) spans = g_array_new(false, false, sizeof(CodeSpan));
        tables_read_spans(bytes, size, UINT32_MAX - 1, spans);
        for (guint i = 0, end = 0; i < spans->len; i++) {
            assert_int_equal(g_array_index(spans, CodeSpan, i).start, end);
            end = g_array_index(spans, CodeSpan, i).end;
        }
        assert_true(size >= 4 || !tables_find_handler(bytes, size, 3).exists);
    }
}

TEST(a_handler_covers_its_range_alone) {
    /* From unit 2, 3 units go to unit 70, which keeps 1; from 64, one goes to 9, which keeps 2. */
    static const uint8_t table[] = {0x82, 3, 0x41, 6, 3, 0xc1, 0, 1, 9, 4};
    assert_false(tables_find_handler(table, sizeof table, 1).exists);
    assert_int_equal(tables_find_handler(table, sizeof table, 4).target, 70);
    assert_int_equal(tables_find_handler(table, sizeof table, 4).depth, 1);
    assert_false(tables_find_handler(table, sizeof table, 5).exists);
    assert_int_equal(tables_find_handler(table, sizeof table, 64).depth, 2);
}

TEST(a_float_reads_back_as_itself) {
    g_autoptr(GRand) chance = g_rand_new_with_seed(3);
    for (int round = 0; round < ROUNDS; round++) {
        double number = (g_rand_double(chance) - 0.5) * pow(10, g_rand_int_range(chance, -25, 25));
        g_autoptr(GString) text = g_string_new(NULL);
        repr_append_real(text, number, true);
        assert_true(g_ascii_strtod(text->str, NULL) == number && strpbrk(text->str, ".e"));
    }
}

TEST(python_has_its_own_comments_strings_and_suspensions) {
    static const char text[] = "x = await f(a // 2)  # it's {\n"
                               "yield rb'\\'' f\"\"\"a\\\"\"\"\n"
                               "\"\"\" or None\n";
    static const char letters[] = {[TOKEN_IDENTIFIER] = 'i',  [TOKEN_KEYWORD] = 'k',
                                   [TOKEN_SUSPENSION] = 'S',  [TOKEN_STRING] = 's',
                                   [TOKEN_PUNCTUATION] = '.', [TOKEN_COMMENT] = 'c',
                                   [TOKEN_NUMBER] = 'n'};
    g_autoptr(Source) source = source_from_text("app.py", text, strlen(text));
    g_autoptr(GString) kinds = g_string_new(NULL);
    uint32_t count = 0;
    for (const Token *token = source_tokens(source, &count); count > 0; token++, count--) {
        g_string_append_c(kinds, letters[token->kind]);
    }
    assert_string_equal(kinds->str, "i.Si.i..n.cSssskk");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(spans_read_back_as_they_were_written),
        cmocka_unit_test(any_bytes_give_spans_without_gaps),
        cmocka_unit_test(a_handler_covers_its_range_alone),
        cmocka_unit_test(a_float_reads_back_as_itself),
        cmocka_unit_test(python_has_its_own_comments_strings_and_suspensions),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
