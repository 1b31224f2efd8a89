/* Any bytes as a theme. */
#include "../unit/memory_file.h"
#include "draw/theme.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Theme theme = {0};
    g_autoptr(GError) error = NULL;
    bool good = theme_read_file(&theme, memory_file(data, size), &error);
    g_assert(good == (error == NULL));
    for (int role = 0; good && role < ROLE_COUNT; role++) {
        g_assert(theme.rich[role].foreground <= UINT8_MAX);
        g_assert(palette_basic(theme.basic[role].background) < 8);
    }
    return 0;
}
