#include "base/sort.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum {
    DIGIT_BITS = 10,
    DIGITS = 1 << DIGIT_BITS,
};

void sort_by_first_word(GArray *array) {
    size_t words = g_array_get_element_size(array) / sizeof(uint64_t);
    size_t total = array->len * words;
    uint64_t *own = (uint64_t *)array->data;
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    bool is_sorted = true;
    for (size_t at = 0; at < total; at += words) {
        is_sorted &= own[at] >= most;
        least = MIN(least, own[at]);
        most = MAX(most, own[at]);
    }
    if (is_sorted) {
        return;
    }
    g_autofree uint64_t *spare = g_new(uint64_t, total);
    uint64_t *from = own;
    for (unsigned shift = 0; shift < 64 && (most - least) >> shift; shift += DIGIT_BITS) {
        uint64_t *to = from == own ? spare : own;
        size_t starts[DIGITS + 1] = {0};
        for (size_t at = 0; at < total; at += words) {
            starts[((from[at] - least) >> shift) % DIGITS + 1] += words;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (size_t at = 0; at < total; at += words) {
            size_t *place = &starts[((from[at] - least) >> shift) % DIGITS];
            for (size_t word = 0; word < words; word++) {
                to[(*place)++] = from[at + word];
            }
        }
        from = to;
    }
    memmove(own, from, total * sizeof *own);
}
