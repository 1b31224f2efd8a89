/* Any output of a program, between resizes of its terminal. */
#include <string.h>

#include "panes/terminal/emulator.h"

enum {
    RESIZE = 0xff, /* never part of UTF-8; the two bytes after it give the size */
    SIDE_LIMIT = 40,
};

static void discard(G_GNUC_UNUSED const char *bytes, G_GNUC_UNUSED size_t length,
                    G_GNUC_UNUSED void *payload) {}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(Emulator) emulator = emulator_new(10, 20, discard, NULL);
    const uint8_t *mark;
    while (size > 2 && (mark = memchr(data, RESIZE, size - 2))) {
        emulator_feed(emulator, (const char *)data, (size_t)(mark - data));
        emulator_resize(emulator, mark[1] % SIDE_LIMIT, mark[2] % SIDE_LIMIT);
        size -= (size_t)(mark + 3 - data);
        data = mark + 3;
    }
    emulator_feed(emulator, (const char *)data, size);
    for (size_t i = 0; i < emulator_line_count(emulator); i++) {
        int columns;
        emulator_line(emulator, i, &columns);
    }
    return 0;
}
