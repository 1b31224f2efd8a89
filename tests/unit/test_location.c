#include "unit.h"

#include "toy_machine.h"

/* The two bytes at that offset of the object, or why they cannot be read. */
static void assert_reads(const char *expected, uint64_t offset, const Dwarf_Op *operations,
                         size_t count) {
    g_autoptr(Arena) arena = arena_new();

    uint8_t bytes[2];
    const char *error = toy_evaluate(arena, operations, count, offset, bytes, sizeof bytes);
    assert_string_equal(error ? error : arena_printf(arena, "%02x %02x", bytes[0], bytes[1]),
                        expected);
}

#define READS(expected, offset, ...)                                                               \
    assert_reads(expected, offset, (Dwarf_Op[]){__VA_ARGS__},                                      \
                 sizeof((Dwarf_Op[]){__VA_ARGS__}) / sizeof(Dwarf_Op))

TEST(addresses_registers_and_computed_values) {
    READS("f8 f9", 0, {DW_OP_call_frame_cfa}, {DW_OP_lit8}, {DW_OP_minus});
    READS("04 05", 0, {DW_OP_breg6, 4});
    READS("10 11", 0, {DW_OP_addr, 0x10});
    READS("00 07", 0, {DW_OP_reg7});
    READS("02 03", 0, {DW_OP_breg1, 2}, {DW_OP_deref_size, 2});
    READS("03 06", 0, {DW_OP_breg3, 0}, {DW_OP_lit1}, {DW_OP_shl}, {DW_OP_plus_uconst, 3},
          {DW_OP_stack_value});
    READS("ff ff", 0, {DW_OP_lit1}, {DW_OP_constu, 2}, {DW_OP_minus}, {DW_OP_stack_value});
}

TEST(pieces_are_known_one_by_one) {
#define PIECES                                                                                     \
    {DW_OP_reg1}, {DW_OP_piece, 2}, {DW_OP_piece, 2}, {DW_OP_reg0}, {DW_OP_piece, 2},              \
        {DW_OP_breg10, 5}, {DW_OP_piece, 2}
    READS("00 01", 0, PIECES);
    READS(OPTIMISED_OUT, 1, PIECES);
    READS(OPTIMISED_OUT, 4, PIECES);
    READS("05 06", 6, PIECES);
    READS(OPTIMISED_OUT, 7, PIECES);
}

TEST(what_cannot_be_known_says_why) {
    READS(OPTIMISED_OUT, 0, {DW_OP_breg0, 0}, {DW_OP_deref});
    READS("its place cannot be read", 0, {DW_OP_breg15, 0x100}, {DW_OP_deref}, {DW_OP_stack_value});
    READS(OPTIMISED_OUT, 0, {DW_OP_entry_value, 1}, {DW_OP_stack_value});
    READS(OPTIMISED_OUT, 7, {DW_OP_reg1});
    READS("unsupported location", 0, {DW_OP_lit1}, {DW_OP_convert, 9}, {DW_OP_stack_value});
    READS("unsupported location", 0, {DW_OP_lit1}, {DW_OP_deref_size, 200});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(addresses_registers_and_computed_values),
        cmocka_unit_test(pieces_are_known_one_by_one),
        cmocka_unit_test(what_cannot_be_known_says_why),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
