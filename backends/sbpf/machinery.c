#include "sbpf/machinery.h"

#include "program/rust_library.h"

#include <string.h>

bool scope_is_machinery(const Scope *scope) {
    /* Users name their own crates `solana_...` too, so no one prefix serves for all of those. */
    static const char *const sdk[] = {
        "solana_program::",
        "solana_program_entrypoint::",
        "solana_program_error::",
        "solana_program_log::",
        "solana_program_memory::",
        "solana_program_option::",
        "solana_program_pack::",
        "solana_sdk::",
        "solana_account_info::",
        "solana_cpi::",
        "solana_msg::",
        "solana_pubkey::",
        "solana_address::",
        "solana_instruction::",
        "anchor_lang::",
        "pinocchio::",
        "borsh::",
        "custom_panic",
        NULL,
    };
    const char *file = scope->position.file;
    return (file && (strstr(file, "/platform-tools/") || strstr(file, "/sdk/sbf/c/inc/"))) ||
           rust_is_library(scope->function, file, sdk);
}

bool scope_is_dispatch(const Executable *executable, const Scope *scope) {
    static const char *const generated[] = {"entrypoint", "entry",     "try_entry",
                                            "dispatch",   "__private", NULL};
    if (!executable->is_anchors || !scope->function) {
        return false;
    }
    /* They are in the root of the crate. */
    g_auto(GStrv) path = g_strsplit(scope->function, "::", 3);
    return path[0] && g_strv_contains(generated, path[1] ? path[1] : path[0]);
}

uint32_t first_user_scope(Scopes scopes) {
    uint32_t index = 0;
    while (index + 1 < scopes.count && scope_is_machinery(&scopes.at[index])) {
        index++;
    }
    return index;
}
