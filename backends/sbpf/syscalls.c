#include "sbpf/syscalls.h"

#include <glib.h>
#include <string.h>

typedef struct {
    uint8_t address_register; /* 0 for no output */
    uint8_t size;
    uint8_t size_register;
} Output;

static const struct {
    const char *name;
    bool has_known_outputs;
    Output outputs[SYSCALL_OUTPUT_LIMIT];
} syscalls[] = {
    {"abort"},
    {"sol_alloc_free_"},
    {"sol_alt_bn128_compression"},
    {"sol_alt_bn128_group_op"},
    {"sol_big_mod_exp"},
    {"sol_blake3", true, {{3, 32}}},
    {"sol_create_program_address", true, {{4, 32}}},
    {"sol_curve_decompress"},
    {"sol_curve_group_op"},
    {"sol_curve_multiscalar_mul"},
    {"sol_curve_pairing_map"},
    {"sol_curve_validate_point"},
    {"sol_get_clock_sysvar", true, {{1, 40}}},
    {"sol_get_epoch_rewards_sysvar"},
    {"sol_get_epoch_schedule_sysvar"},
    {"sol_get_epoch_stake", true},
    {"sol_get_fees_sysvar"},
    {"sol_get_last_restart_slot"},
    {"sol_get_processed_sibling_instruction"},
    {"sol_get_rent_sysvar", true, {{1, 24}}},
    {"sol_get_return_data", true, {{1, .size_register = 2}, {3, 32}}},
    {"sol_get_stack_height", true},
    {"sol_get_sysvar", true, {{2, .size_register = 4}}},
    {"sol_invoke_signed_c"},
    {"sol_invoke_signed_rust"},
    {"sol_keccak256", true, {{3, 32}}},
    {"sol_log_", true},
    {"sol_log_64_", true},
    {"sol_log_compute_units_", true},
    {"sol_log_data", true},
    {"sol_log_pubkey", true},
    {"sol_memcmp_", true, {{4, 4}}},
    {"sol_memcpy_", true, {{1, .size_register = 3}}},
    {"sol_memmove_", true, {{1, .size_register = 3}}},
    {"sol_memset_", true, {{1, .size_register = 3}}},
    {"sol_panic_"},
    {"sol_poseidon"},
    {"sol_remaining_compute_units", true},
    {"sol_secp256k1_recover"},
    {"sol_set_return_data", true},
    {"sol_sha256", true, {{3, 32}}},
    {"sol_sha512", true, {{3, 64}}},
    {"sol_try_find_program_address", true, {{4, 32}, {5, 1}}},
};

static uint32_t rotate_left(uint32_t value, int bits) {
    return value << bits | value >> (32 - bits);
}

uint32_t syscall_hash(const void *bytes, size_t size) {
    uint32_t state = 0;
    for (size_t at = 0; at < size; at += sizeof state) {
        uint32_t block = 0;
        memcpy(&block, (const char *)bytes + at, MIN(sizeof block, size - at));
        state ^= rotate_left(GUINT32_FROM_LE(block) * 0xcc9e2d51, 15) * 0x1b873593;
        if (size - at >= sizeof block) {
            state = rotate_left(state, 13) * 5 + 0xe6546b64;
        }
    }
    state ^= (uint32_t)size;
    state = (state ^ state >> 16) * 0x85ebca6b;
    state = (state ^ state >> 13) * 0xc2b2ae35;
    return state ^ state >> 16;
}

const char *syscall_name(uint32_t hash) {
    for (size_t i = 0; i < G_N_ELEMENTS(syscalls); i++) {
        if (syscall_hash(syscalls[i].name, strlen(syscalls[i].name)) == hash) {
            return syscalls[i].name;
        }
    }
    return NULL;
}

MemoryCall syscall_memory_call(const char *name) {
    static const char *const names[] = {[MEMORY_COPY] = "sol_memcpy_",
                                        [MEMORY_MOVE] = "sol_memmove_",
                                        [MEMORY_SET] = "sol_memset_",
                                        [MEMORY_COMPARE] = "sol_memcmp_"};
    MemoryCall call = MEMORY_COMPARE;
    while (call != MEMORY_NONE && strcmp(names[call], name) != 0) {
        call--;
    }
    return call;
}

bool syscall_outputs(const char *name, const uint64_t *registers,
                     Span spans[SYSCALL_OUTPUT_LIMIT]) {
    for (size_t i = 0; i < G_N_ELEMENTS(syscalls); i++) {
        if (strcmp(syscalls[i].name, name) != 0) {
            continue;
        }
        for (size_t k = 0; k < SYSCALL_OUTPUT_LIMIT; k++) {
            Output output = syscalls[i].outputs[k];
            spans[k] = (Span){registers[output.address_register],
                              output.size_register ? registers[output.size_register] : output.size};
        }
        return syscalls[i].has_known_outputs;
    }
    return false;
}
