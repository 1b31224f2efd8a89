#include "unit.h"

#include "program/demangle.h"
#include "program/dwarf/debug_info.h"
#include "program/function_names.h"
#include "sbpf/machinery.h"
#include "sbpf/operation.h"
#include "target/packet.h"

#include <string.h>

TEST(instructions_are_spelt_as_the_vm_spells_them) {
    static const struct {
        int version;
        const char *bytes;
        const char *text;
        Effect effect;
    } cases[] = {
        {0, "79a1f8ff00000000", "ldxdw r1, [r10-0x8]", EFFECT_LOAD},
        {0, "6321100000000000", "stxw [r1+0x10], r2", EFFECT_STORE},
        {3, "72010000ffffffff", "stb [r1+0x0], -1", EFFECT_STORE},
        {0, "18010000080000000000000001000000", "lddw r1, 0x100000008", EFFECT_ARITHMETIC},
        {1, "070a0000c0ffffff", "add64 r10, -64", EFFECT_ARITHMETIC},
        {0, "9c21000000000000", "mod32 r1, r2", EFFECT_DIVISION},
        {2, "9c21000000000000", "ldxdw r1, [r2+0x0]", EFFECT_LOAD},
        {2, "9f21000000000000", "stxdw [r1+0x0], r2", EFFECT_STORE},
        {2, "5e21000000000000", "udiv64 r1, r2", EFFECT_DIVISION},
        {3, "5e21020000000000", "jne32 r1, r2, 0x1018", EFFECT_BRANCH},
        {0, "8701000000000000", "neg64 r1", EFFECT_ARITHMETIC},
        {0, "dc01000020000000", "be32 r1", EFFECT_ARITHMETIC},
        {0, "0500ffff00000000", "ja 0x1000", EFFECT_JUMP},
        {0, "85100000fdffffff", "call 0xff0", EFFECT_CALL},
        {0, "8d00000003000000", "callx r3", EFFECT_CALL},
        {2, "8d30000000000000", "callx r3", EFFECT_CALL},
        {3, "8d03000000000000", "callx r3", EFFECT_CALL},
        {3, "9500000000000000", "exit", EFFECT_EXIT},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        uint8_t bytes[2 * SLOT_SIZE];
        size_t size = strlen(cases[i].bytes) / 2;
        assert_true(hex_decode(cases[i].bytes, bytes, size));
        Operation operation = operation_decode(bytes, size, 0x1000, cases[i].version);
        g_autofree char *text = operation_text(&operation, cases[i].version);
        assert_string_equal(text, cases[i].text);
        assert_int_equal(operation.effect, cases[i].effect);
        assert_int_equal(operation.next, 0x1000 + size);
    }
}

TEST(every_opcode_has_some_spelling) {
    for (int version = 0; version <= 4; version++) {
        for (int opcode = 0; opcode < 256; opcode++) {
            uint8_t bytes[SLOT_SIZE] = {(uint8_t)opcode, 0xff, 0, 0x80, 0, 0, 0, 0x80};
            Operation operation = operation_decode(bytes, sizeof bytes, 0, version);
            g_autofree char *text = operation_text(&operation, version);
            assert_true(strlen(text) >= strlen("exit") && !strstr(text, "null"));
        }
    }
}

TEST(both_of_rusts_manglings_lose_their_hashes) {
    const char *const cases[][2] = {
        {"_ZN4core6option15Option$LT$T$GT$3map17hf175c1eba0b4a023E",
         "core::option::Option<T>::map"},
        {"_RNvCs15kBYyAo9fc_6ledger6settle", "ledger::settle"},
        {"entrypoint", "entrypoint"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *name = demangled_name(cases[i][0]);
        assert_string_equal(name, cases[i][1]);
    }
}

TEST(a_function_is_named_by_its_last_parts) {
    assert_true(function_name_matches("ledger::Account::apply", "apply"));
    assert_true(function_name_matches("ledger::Account::apply", "Account::apply"));
    assert_true(function_name_matches("ledger::measure::<u8>", "measure"));
    assert_false(function_name_matches("ledger::Account::apply", "ply"));
    assert_false(function_name_matches("ledger::apply::{{closure}}", "apply"));
    assert_false(function_name_matches(NULL, "apply"));
}

static bool is_machinery(const char *function, const char *file) {
    return scope_is_machinery(&(Scope){.function = function, .position.file = file});
}

TEST(only_rusts_and_solanas_own_code_is_machinery) {
    assert_true(is_machinery("core::panicking::panic", NULL));
    assert_true(is_machinery("<alloc::vec::Vec<T> as core::ops::Drop>::drop", NULL));
    assert_true(is_machinery("solana_program_entrypoint::deserialize", NULL));
    assert_true(is_machinery("bytemuck::cast", "/home/u/.cargo/registry/src/x/bytemuck/lib.rs"));
    assert_false(is_machinery("<vault::State as core::fmt::Debug>::fmt", "/home/u/src/lib.rs"));
    assert_false(is_machinery("solana_escrow::process", "/home/u/src/lib.rs"));
    assert_false(is_machinery(NULL, NULL));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(instructions_are_spelt_as_the_vm_spells_them),
        cmocka_unit_test(every_opcode_has_some_spelling),
        cmocka_unit_test(both_of_rusts_manglings_lose_their_hashes),
        cmocka_unit_test(a_function_is_named_by_its_last_parts),
        cmocka_unit_test(only_rusts_and_solanas_own_code_is_machinery),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
