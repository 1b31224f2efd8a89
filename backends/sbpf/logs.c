#include "sbpf/logs.h"

#include "sbpf/error_names.h"
#include "sbpf/pubkey.h"

#include <inttypes.h>

enum {
    /* Solana keeps no more of a whole transaction's log. */
    TEXT_LIMIT = 10000,
};

static void add_bytes(Vm *vm, GString *line, Address address, uint64_t size, bool encodes) {
    size_t room = TEXT_LIMIT - MIN(line->len, TEXT_LIMIT);
    size_t taken = MIN(size, room);
    g_autofree char *bytes = g_malloc0(taken + 1);
    const char *error = vm_read(vm, address, bytes, taken);
    g_autofree char *text =
        encodes ? g_base64_encode((guchar *)bytes, taken) : g_utf8_make_valid(bytes, (gssize)taken);
    g_string_append_printf(line, error ? "<%s>" : "%s", error ? error : text);
    g_string_append(line, taken < size ? "..." : "");
}

static void add_fields(Vm *vm, GString *line, Address list, uint64_t count) {
    uint64_t field[2];
    for (uint64_t i = 0; i < count && line->len <= TEXT_LIMIT &&
                         !vm_read(vm, list + i * sizeof field, field, sizeof field);
         i++) {
        g_string_append_c(line, ' ');
        add_bytes(vm, line, field[0], field[1], true);
    }
}

void logs_note(Vm *vm, const VmFrame *before) {
    const char *name = code_at(vm->code, before->pc).syscall;
    const uint64_t *arguments = &before->registers[1];
    g_autoptr(GString) line = g_string_new("Program log: ");
    g_autoptr(Arena) arena = arena_new();
    uint8_t key[KEY_SIZE];
    if (g_str_equal(name, "sol_log_64_")) {
        for (int i = 0; i < 5; i++) {
            g_string_append_printf(line, "%s0x%" PRIx64, i ? ", " : "", arguments[i]);
        }
    } else if (g_str_equal(name, "sol_log_pubkey")) {
        const char *error = vm_read(vm, arguments[0], key, sizeof key);
        g_string_append(line, error ? error : pubkey_text(arena, key));
    } else if (g_str_equal(name, "sol_log_data")) {
        g_string_assign(line, "Program data:");
        add_fields(vm, line, arguments[0], arguments[1]);
    } else if (g_str_equal(name, "sol_log_compute_units_")) {
        g_string_printf(line, "Program consumption: %" PRIu64 " units remaining",
                        vm->top.units_left);
    } else {
        add_bytes(vm, line, arguments[0], arguments[1], false);
        error_names_note_log(vm, line->str);
    }
    vm->setup->log(vm->setup->payload, line->str);
}
