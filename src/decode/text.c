#include "decode/text.h"

#include <string.h>

enum {
    TEXT_LIMIT = 1000,
};

char *text_read(Program *program, Address address, size_t length) {
    char bytes[TEXT_LIMIT];
    size_t wanted = MIN(length, sizeof bytes);
    size_t count = address ? program_read(program, address, bytes, wanted) : 0;
    size_t used = strnlen(bytes, count);
    if (used == count && count < wanted) {
        return NULL;
    }
    g_autofree char *text = g_strdelimit(g_utf8_make_valid(bytes, (gssize)used), "\n", ' ');
    return g_strconcat(text, used == sizeof bytes && length > used ? "..." : "", NULL);
}
