#include "base/sort.h"

#include <stdint.h>
#include <string.h>

enum {
    DIGIT_BITS = 11,
    DIGITS = 1 << DIGIT_BITS,
};

static uint64_t key_at(const char *elements, size_t size, size_t index) {
    uint64_t key;
    memcpy(&key, elements + index * size, sizeof key);
    return key;
}

/* Moves the elements to where `order` has their numbers, cycle by cycle, so as to need no copy. */
static void permute(GArray *array, uint32_t *order) {
    size_t size = g_array_get_element_size(array);
    g_autofree char *first = g_malloc(size);
    for (uint32_t start = 0; start < array->len; start++) {
        memcpy(first, array->data + start * size, size);
        for (uint32_t at = start, from; (from = order[at]) != at; at = from) {
            memcpy(array->data + at * size, from == start ? first : array->data + from * size,
                   size);
            order[at] = at;
        }
    }
}

void sort_by_first_word(GArray *array) {
    size_t size = g_array_get_element_size(array);
    g_autofree uint32_t *order = g_new(uint32_t, array->len);
    g_autofree uint32_t *next = g_new(uint32_t, array->len);
    g_autofree uint64_t *keys = g_new(uint64_t, array->len);
    uint64_t least = UINT64_MAX;
    uint64_t most = 0;
    for (uint32_t i = 0; i < array->len; i++) {
        order[i] = i;
        keys[i] = key_at(array->data, size, i);
        least = MIN(least, keys[i]);
        most = MAX(most, keys[i]);
    }
    for (unsigned shift = 0; array->len && shift < 64 && (most - least) >> shift;
         shift += DIGIT_BITS) {
        uint32_t starts[DIGITS + 1] = {0};
        for (uint32_t i = 0; i < array->len; i++) {
            starts[((keys[i] - least) >> shift) % DIGITS + 1]++;
        }
        for (size_t digit = 1; digit < DIGITS; digit++) {
            starts[digit] += starts[digit - 1];
        }
        for (uint32_t i = 0; i < array->len; i++) {
            next[starts[((keys[order[i]] - least) >> shift) % DIGITS]++] = order[i];
        }
        uint32_t *spare = order;
        order = next;
        next = spare;
    }
    permute(array, order);
}
