/* The options, with NUL between arguments, and so the places of breakpoints too. */
#include "config/options.h"
#include "model/breakpoint.h"

#include <stdint.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    const char *text = arena_substring(arena, (const char *)data, size);
    g_autoptr(GPtrArray) words = g_ptr_array_new();
    g_ptr_array_add(words, "ltui");
    for (const char *word = text; word < text + size; word += strlen(word) + 1) {
        g_ptr_array_add(words, (void *)word);
    }
    g_ptr_array_add(words, NULL);
    Options options;
    g_autoptr(GError) error = NULL;
    bool parsed = options_parse(&options, (int)words->len - 1, (char **)words->pdata, &error);
    g_assert(parsed == (error == NULL));
    options_clear(&options);

    BreakpointSpec spec;
    BreakpointSpec again;
    if (breakpoint_spec_parse(&spec, arena, text, NULL)) {
        g_autofree char *place = breakpoint_spec_format(&spec);
        g_assert(breakpoint_spec_parse(&again, arena, place, NULL));
        g_assert(again.kind == spec.kind && again.line == spec.line &&
                 again.address == spec.address);
    }
    return 0;
}
