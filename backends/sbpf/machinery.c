#include "sbpf/machinery.h"

#include <string.h>

static bool is_library_file(const char *path) {
    static const char *const parts[] = {
        "/.cargo/registry/", "/.cargo/git/",        "/rustc/",
        "library/core/",     "library/alloc/",      "library/std/",
        "/platform-tools/",  "/compiler-builtins/", "/sdk/sbf/c/inc/",
    };
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        if (strstr(path, parts[i])) {
            return true;
        }
    }
    return false;
}

/* A method of `<Type as Trait>` counts as its type's. Users name their own crates `solana_...`
 * too, so there is no pattern for all of those. */
static bool is_library_name(const char *name) {
    static const char *const patterns[] = {
        "core::*",
        "alloc::*",
        "std::*",
        "compiler_builtins::*",
        "solana_program::*",
        "solana_program_*::*",
        "solana_sdk::*",
        "solana_account_info::*",
        "solana_cpi::*",
        "solana_msg::*",
        "solana_pubkey::*",
        "solana_address::*",
        "solana_instruction::*",
        "anchor_lang::*",
        "pinocchio::*",
        "borsh::*",
        "rust_begin_unwind",
        "__rust_*",
        "__rustc::*",
        "custom_panic",
    };
    name += strspn(name, "<&");
    for (size_t i = 0; i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], name)) {
            return true;
        }
    }
    return false;
}

bool scope_is_machinery(const CodeScope *scope) {
    const char *file = scope->position.file;
    return (file && is_library_file(file)) || (scope->function && is_library_name(scope->function));
}

uint32_t first_user_scope(const GArray *scopes, uint32_t first) {
    while (first + 1 < scopes->len &&
           scope_is_machinery(&g_array_index(scopes, CodeScope, first))) {
        first++;
    }
    return MIN(first, scopes->len - 1);
}
