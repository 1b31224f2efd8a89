/* The file of saved breakpoints. */
#include "session/breakpoint_store.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) specs = g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
    g_autoptr(GError) error = NULL;
    bool read = breakpoint_store_parse((const char *)data, size, arena, specs, &error);
    g_assert(read == (error == NULL));
    for (guint i = 0; i < specs->len; i++) {
        g_autofree char *place = breakpoint_spec_format(&g_array_index(specs, BreakpointSpec, i));
        g_assert(place != NULL);
    }
    return 0;
}
