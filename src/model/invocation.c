#include "model/invocation.h"

#include <inttypes.h>
#include <string.h>

enum {
    SHOWN_BYTES = 24,
};

static const char *data_text(const InputData *data, Arena *arena) {
    if (data->size == 0) {
        return "no data";
    }
    int digits = (int)MIN(strlen(data->hex), (size_t)2 * SHOWN_BYTES);
    return arena_printf(arena, "%" PRIu64 " byte%s at 0x%" PRIx64 ": %.*s%s", data->size,
                        data->size == 1 ? "" : "s", data->address, digits, data->hex,
                        (uint64_t)digits / 2 < data->size ? "..." : "");
}

static void add(GArray *lines, const char *line) {
    g_array_append_val(lines, line);
}

static void describe(const Invocation *invocation, Arena *arena, GArray *lines) {
    add(lines, arena_printf(arena, "program %s  %s", invocation->program_id,
                            invocation->name ? invocation->name : ""));
    add(lines, arena_printf(arena, "    %s", data_text(&invocation->data, arena)));
    for (uint32_t i = 0; i < invocation->account_count; i++) {
        const Account *account = &invocation->accounts[i];
        if (account->error) {
            add(lines, arena_printf(arena, "%3u <%s>", i, account->error));
            continue;
        }
        add(lines, arena_printf(arena, "%3u %s%s%s%s", i, account->key,
                                account->is_signer ? "  signer" : "",
                                account->is_writable ? "  writable" : "",
                                account->is_executable ? "  executable" : ""));
        add(lines, arena_printf(arena, "      %" PRIu64 " lamports, owner %s", account->lamports,
                                account->owner));
        if (account->data.size > 0) {
            add(lines, arena_printf(arena, "      %s", data_text(&account->data, arena)));
        }
    }
}

void invocations_describe(const Invocation *invocations, uint32_t count, Arena *arena,
                          GArray *lines) {
    for (uint32_t i = 0; i < count; i++) {
        describe(&invocations[i], arena, lines);
    }
}
