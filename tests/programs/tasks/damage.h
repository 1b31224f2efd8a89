// Overwrites words of the heap at random, as a program with a stray pointer does.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <random>

// Where the heap's next new block will be.
inline uintptr_t *heap_mark() {
    return static_cast<uintptr_t *>(malloc(4000));
}

// Damages the blocks between two marks. An odd seed spares malloc's headers.
inline void damage(uintptr_t *first, uintptr_t *last, unsigned seed) {
    constexpr size_t limit = 1 << 15;
    static uintptr_t *blocks[limit];
    static size_t lengths[limit];
    size_t count = 0;
    for (uintptr_t *block = first; block < last && count < limit; block += block[-1] / 16 * 2) {
        lengths[count] = block[-1] / 16 * 2 - seed % 2;
        blocks[count++] = block;
    }
    std::mt19937_64 random(seed);
    for (size_t i = 0; i < count * (1 + seed % 3); i++) {
        size_t victim = random() % count;
        uintptr_t &word = blocks[victim][random() % lengths[victim]];
        uintptr_t *other = blocks[random() % count];
        const uintptr_t values[] = {
            0,
            random(),
            random() % 300,
            UINTPTR_MAX - random() % 32,
            word ^ uintptr_t(1) << (36 + random() % 28),
            word ^ random() % 8,
            other[1],
            uintptr_t(other),
            uintptr_t(other),
            uintptr_t(other + 2),
            uintptr_t(blocks[victim]),
        };
        word = values[random() % std::size(values)];
    }
}
