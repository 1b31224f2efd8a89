#include "sbpf/syscalls.h"

#include <glib.h>
#include <string.h>

static const char *const names[] = {
    "abort",
    "sol_alloc_free_",
    "sol_alt_bn128_compression",
    "sol_alt_bn128_group_op",
    "sol_big_mod_exp",
    "sol_blake3",
    "sol_create_program_address",
    "sol_curve_decompress",
    "sol_curve_group_op",
    "sol_curve_multiscalar_mul",
    "sol_curve_pairing_map",
    "sol_curve_validate_point",
    "sol_get_clock_sysvar",
    "sol_get_epoch_rewards_sysvar",
    "sol_get_epoch_schedule_sysvar",
    "sol_get_epoch_stake",
    "sol_get_fees_sysvar",
    "sol_get_last_restart_slot",
    "sol_get_processed_sibling_instruction",
    "sol_get_rent_sysvar",
    "sol_get_return_data",
    "sol_get_stack_height",
    "sol_get_sysvar",
    "sol_invoke_signed_c",
    "sol_invoke_signed_rust",
    "sol_keccak256",
    "sol_log_",
    "sol_log_64_",
    "sol_log_compute_units_",
    "sol_log_data",
    "sol_log_pubkey",
    "sol_memcmp_",
    "sol_memcpy_",
    "sol_memmove_",
    "sol_memset_",
    "sol_panic_",
    "sol_poseidon",
    "sol_remaining_compute_units",
    "sol_secp256k1_recover",
    "sol_set_return_data",
    "sol_sha256",
    "sol_sha512",
    "sol_try_find_program_address",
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
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (syscall_hash(names[i], strlen(names[i])) == hash) {
            return names[i];
        }
    }
    return NULL;
}
