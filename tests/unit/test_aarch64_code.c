/* The words are those that an assembler makes of the comments beside them. */
#include "coroutine_checks.h"
#include "program/code/tables.h"
#include "unit.h"

static GArray *decode(const uint32_t *words, size_t size) {
    GArray *ops = g_array_new(false, false, sizeof(Op));
    ARCHITECTURE_AARCH64.decode((const uint8_t *)words, size, CODE_ADDRESS, ops);
    return ops;
}

static Home last_home(const uint32_t *words, size_t size) {
    return last_home_in(&ARCHITECTURE_AARCH64, (const uint8_t *)words, size);
}

TEST(the_frame_is_followed_through_pairs_and_calls) {
    const uint32_t code[] = {
        0xd503233f, /* paciasp */
        0xa9be7bfd, /* stp x29, x30, [sp, #-32]! */
        0xa90103f3, /* stp x19, x0, [sp, #16] */
        0xaa1f03e0, /* mov x0, xzr */
        0xa9414fe1, /* ldp x1, x19, [sp, #16] */
        0xf9000fff, /* str xzr, [sp, #24] */
        0x91004273, /* add x19, x19, #16 */
        0x94000100, /* bl .+1024 */
        0xd65f0bff, /* retaa */
    };
    Home spilled = last_home(code, 5 * sizeof *code);
    assert_true(spilled.base == 31 && spilled.offset == 24 && spilled.in_memory);
    Home kept = last_home(code, sizeof code);
    assert_true(kept.base == 19 && kept.offset == -16 && !kept.in_memory);
}

TEST(constants_decide_a_branch) {
    uint32_t code[] = {
        0x52800048, /* mov w8, #2 */
        0x72a00028, /* movk w8, #1, lsl #16 */
        0x12103d08, /* and w8, w8, #0xffff0000 */
        0x530e7d08, /* lsr w8, w8, #14 */
        0x12800049, /* mov w9, #-3 */
        0x8b29c508, /* add x8, x8, w9, sxtw #1 */
        0xb100091f, /* cmn x8, #2 */
        0x7a400924, /* ccmp w9, #0, #4, eq */
        0x1a9fa7e8, /* cset w8, lt */
        0x37000048, /* tbnz w8, #0, .+8 */
        0xaa1f03e0, /* mov x0, xzr */
        0xd65f03c0, /* ret */
    };
    assert_int_equal(last_home(code, sizeof code).base, 0);
    code[6] = 0xb1000d1f; /* cmn x8, #3 */
    assert_int_equal(last_home(code, sizeof code).base, REGISTER_NONE);
}

TEST(whatever_writes_a_register_spoils_it) {
    const uint32_t code[] = {
        0xf8e10040, /* ldaddal x1, x0, [x2] */
        0xc8e0fc41, /* casal x0, x1, [x2] */
        0xf8408401, /* ldr x1, [x0], #8 */
        0xd53bd040, /* mrs x0, tpidr_el0 */
        0x9e780000, /* fcvtzs x0, d0 */
        0x0e073c20, /* umov w0, v1.b[3] */
        0x0420e3e0, /* cntb x0 */
        0xc87f8041, /* ldaxp x1, x0, [x2] */
        0xc800fc41, /* stlxr w0, x1, [x2] */
        0x9b020c20, /* madd x0, x1, x2, x3 */
        0xd9400020, /* ldapur x0, [x1] */
    };
    g_autoptr(GArray) ops = decode(code, sizeof code);
    assert_int_equal(ops->len, G_N_ELEMENTS(code));
    for (guint i = 0; i < ops->len; i++) {
        const Op *op = &g_array_index(ops, Op, i);
        assert_true(op->kind < OP_CALL && op_spoils(op, 0) && !op_spoils(op, 2));
    }
}

static bool read_whole(void *code, Address address, void *buffer, size_t size) {
    return read_code(code, address, buffer, size) == size;
}

TEST(a_table_of_bytes_ends_with_its_last_case) {
    const uint32_t code[] = {
        0x90000009, /* adrp x9, . */
        0x9100b129, /* add x9, x9, #44 */
        0x1000008a, /* adr x10, .+16 */
        0x3868692b, /* ldrb w11, [x9, x8] */
        0x8b0b094a, /* add x10, x10, x11, lsl #2 */
        0xd61f0140, /* br x10 */
        0xaa1f03e0, /* mov x0, xzr: case 0, which falls into the next */
        0xaa1f03e0, /* mov x0, xzr: case 1 */
        0xd65f03c0, /* ret */
        0xaa1f03e0, /* mov x0, xzr: case 2 */
        0xd65f03c0, /* ret */
        0x01030100, /* the table's three entries, and a byte of something else */
    };
    g_autoptr(GArray) ops = decode(code, sizeof code - sizeof *code);
    MemoryReader memory = {read_whole, &(CodeOnly){(const uint8_t *)code, sizeof code}};
    JumpTable table = jump_table_anchored((OpList){ops->data, sizeof(Op), ops->len}, 5, &memory);
    assert_int_equal(table.length, 3);
    assert_int_equal(jump_table_target(&table, 2, &memory), CODE_ADDRESS + 9 * sizeof *code);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_frame_is_followed_through_pairs_and_calls),
        cmocka_unit_test(constants_decide_a_branch),
        cmocka_unit_test(whatever_writes_a_register_spoils_it),
        cmocka_unit_test(a_table_of_bytes_ends_with_its_last_case),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
