#include "sbpf/error_names.h"

#include "base/intern.h"
#include "program/dwarf/die.h"

#include <string.h>

/* By the upper half of a result. */
static const char *const runtime_errors[] = {
    NULL,
    NULL, /* stands for a program's own code 0 */
    "InvalidArgument",
    "InvalidInstructionData",
    "InvalidAccountData",
    "AccountDataTooSmall",
    "InsufficientFunds",
    "IncorrectProgramId",
    "MissingRequiredSignature",
    "AccountAlreadyInitialized",
    "UninitializedAccount",
    "NotEnoughAccountKeys",
    "AccountBorrowFailed",
    "MaxSeedLengthExceeded",
    "InvalidSeeds",
    "BorshIoError",
    "AccountNotRentExempt",
    "UnsupportedSysvar",
    "IllegalOwner",
    "MaxAccountsDataAllocationsExceeded",
    "InvalidRealloc",
    "MaxInstructionTraceLengthExceeded",
    "BuiltinProgramsMustConsumeComputeUnits",
    "InvalidAccountOwner",
    "ArithmeticOverflow",
    "Immutable",
    "IncorrectAuthority",
};

static const char *const token_programs[] = {"TokenkegQfeZyiNwAJbNbGKPFXCWuBvf9Ss623VQ5DA",
                                             "TokenzQdBNbLqP5VEhdkAS6EPFLC1PHnBqCXEpPxuEb", NULL};
static const char *const token_errors[] = {
    "NotRentExempt",
    "InsufficientFunds",
    "InvalidMint",
    "MintMismatch",
    "OwnerMismatch",
    "FixedSupply",
    "AlreadyInUse",
    "InvalidNumberOfProvidedSigners",
    "InvalidNumberOfRequiredSigners",
    "UninitializedState",
    "NativeNotSupported",
    "NonNativeHasBalance",
    "InvalidInstruction",
    "InvalidState",
    "Overflow",
    "AuthorityTypeNotSupported",
    "MintCannotFreeze",
    "AccountFrozen",
    "MintDecimalsMismatch",
    "NonNativeNotSupported",
};

void error_names_note_log(Vm *vm, const char *line) {
    static const char name_tag[] = ". Error Code: ";
    static const char number_tag[] = ". Error Number: ";
    const char *name = strstr(line, "AnchorError") ? strstr(line, name_tag) : NULL;
    const char *number = name ? strstr(name + strlen(name_tag), number_tag) : NULL;
    if (number) {
        name += strlen(name_tag);
        vm->logged_error = intern_taken(g_strndup(name, (gsize)(number - name)));
        vm->logged_code = g_ascii_strtoull(number + strlen(number_tag), NULL, 10);
    }
}

typedef struct {
    const char *crate;
    uint64_t code;
    GHashTable *names; /* interned */
} Search;

static bool names_errors(const char *type) {
    return g_str_has_suffix(type, "Error") || g_str_has_suffix(type, "ErrorCode");
}

static void search_enumeration(Search *search, Dwarf_Die *type) {
    FOR_EACH_CHILD(child, type) {
        if (die_number(&child, DW_AT_const_value, G_MAXUINT64) == search->code &&
            dwarf_diename(&child)) {
            char *name = g_strconcat(dwarf_diename(type), "::", dwarf_diename(&child), NULL);
            g_hash_table_add(search->names, (void *)intern_taken(name));
        }
    }
}

/* Libraries have errors too, so of the outermost namespaces only the program's own counts. */
static void search_scope(Search *search, Dwarf_Die *scope, int depth) {
    FOR_EACH_CHILD(child, scope) {
        const char *name = dwarf_diename(&child);
        if (name && dwarf_tag(&child) == DW_TAG_enumeration_type && names_errors(name)) {
            search_enumeration(search, &child);
        } else if (name && dwarf_tag(&child) == DW_TAG_namespace && depth < DIE_DEPTH_LIMIT &&
                   (depth > 0 || g_str_equal(name, search->crate))) {
            search_scope(search, &child, depth + 1);
        }
    }
}

/* Nothing says how an enumeration becomes a code, so this is a guess, and says so. */
static const char *name_in_debug_info(const Vm *vm, uint64_t code) {
    DebugInfo *info = module_debug_info(vm->executable->module);
    if (!info) {
        return NULL;
    }
    g_autofree char *crate = g_strdelimit(g_strdup(vm_name(vm)), ".", '\0');
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    Dwarf_Die root;
    for (guint i = 0; units_root(info, i, &root); i++) {
        search_scope(&(Search){crate, code, names}, &root, 0);
    }
    g_autoptr(GList) found = g_hash_table_get_keys(names);
    return found && !found->next ? intern_taken(g_strconcat("probably ", found->data, NULL)) : NULL;
}

const char *error_name(const Vm *vm, uint64_t result) {
    uint64_t kind = result >> 32;
    uint64_t code = (uint32_t)result;
    if (kind > 1 || result == 0 || (kind == 1 && code != 0)) {
        return code == 0 && kind < G_N_ELEMENTS(runtime_errors) ? runtime_errors[kind] : NULL;
    }
    if (vm->logged_error && vm->logged_code == code) {
        return vm->logged_error;
    }
    if (vm->program_id && g_strv_contains(token_programs, vm->program_id)) {
        return code < G_N_ELEMENTS(token_errors) ? token_errors[code] : NULL;
    }
    const char *declared = name_in_debug_info(vm, code);
    return declared || kind == 0 ? declared : "Custom(0)";
}
