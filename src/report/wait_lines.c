#include "report/wait_lines.h"

#include "base/path.h"
#include "program/dwarf/units.h"

#include <string.h>

enum {
    ROWS_SHOWN = 40, /* of each list; the rest of the report has them all */
    COLUMN_LIMIT = 40,
};

enum {
    WHO,
    FUNCTION,
    PLACE,
    COLUMN_COUNT
};

char *wait_sentence(const Wait *wait) {
    g_autofree char *text = wait_text(wait);
    return wait->note ? g_strdup_printf("waits for %s  (%s%s)", text,
                                        wait->inferred ? "inferred: " : "", wait->note)
                      : g_strdup_printf("waits for %s", text);
}

static char *cell_of(const Waiter *waiter, int column) {
    const Party *party = &waiter->party;
    if (column == WHO) {
        return party_text(party, waiter->count);
    }
    if (column == FUNCTION) {
        const char *name = party->function ?: "(no symbol)";
        return *name == '<' ? g_strdup(name) : name_without_arguments(name);
    }
    return party->position.line ? g_strdup_printf("%s:%u", path_base_name(party->position.file),
                                                  party->position.line)
                                : g_strdup("");
}

static void add_table(GPtrArray *lines, const char *lead, const Waiter *waiters, uint32_t count) {
    uint32_t shown = MIN(count, ROWS_SHOWN);
    int widths[COLUMN_COUNT] = {0};
    for (uint32_t i = 0; i < shown * COLUMN_COUNT; i++) {
        g_autofree char *cell = cell_of(&waiters[i / COLUMN_COUNT], (int)(i % COLUMN_COUNT));
        widths[i % COLUMN_COUNT] = CLAMP((int)strlen(cell), widths[i % COLUMN_COUNT], COLUMN_LIMIT);
    }
    for (uint32_t i = 0; i < shown; i++) {
        GString *line = g_string_new(lead);
        for (int column = 0; column < COLUMN_COUNT; column++) {
            g_autofree char *cell = cell_of(&waiters[i], column);
            g_string_append_printf(line, widths[column] ? "%-*s  " : "%-*s", widths[column], cell);
        }
        const Waiter *waiter = &waiters[i];
        if (waiter->wait) {
            g_autofree char *sentence = wait_sentence(waiter->wait);
            g_string_append(line, wait_is_example(waiter->wait, waiter->count) ? "the first " : "");
            g_string_append(line, sentence);
        } else if (waiter->waits_on) {
            g_string_append_printf(line, "waits on %s", waiter->waits_on);
        }
        g_ptr_array_add(lines, g_strchomp(g_string_free(line, FALSE)));
    }
    if (count > shown) {
        g_ptr_array_add(lines, g_strdup_printf("%s... and %u more", lead, count - shown));
    }
}

void wait_lines_add(const WaitSummary *waits, GPtrArray *lines) {
    for (uint32_t i = 0; i < waits->deadlock_count; i++) {
        const Deadlock *deadlock = &waits->deadlocks[i];
        g_ptr_array_add(lines, g_strdup(""));
        g_ptr_array_add(lines, g_strdup("Deadlock"));
        add_table(lines, "  ", deadlock->members, deadlock->member_count);
        add_table(lines, "  behind it: ", deadlock->behind, deadlock->behind_count);
    }
    if (waits->other_count > 0) {
        g_ptr_array_add(lines, g_strdup(""));
        g_ptr_array_add(lines, g_strdup("Waiting"));
        add_table(lines, "  ", waits->others, waits->other_count);
    }
}
