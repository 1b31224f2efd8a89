// Runs some work on many threads, each of which corrupts its own heap at random and then stands
// still. One stop thus shows many damaged stacks. Thread "whole" is left undamaged.
#pragma once

#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <pthread.h>
#include <random>
#include <thread>
#include <unistd.h>

namespace damage {

constexpr size_t poolWords = 1 << 16;

inline thread_local uint64_t *pool;
inline thread_local size_t used;
inline thread_local unsigned seed;
inline std::atomic<unsigned> parked;

inline void corrupt() {
    std::mt19937_64 random(seed);
    for (unsigned left = 1 + seed * used / 400; left > 0; left--) {
        uint64_t &word = pool[random() % used];
        const uint64_t choices[] = {0,
                                    ~uint64_t(0),
                                    random(),
                                    word ^ (uint64_t(1) << random() % 64),
                                    word + 8,
                                    pool[random() % used],
                                    reinterpret_cast<uint64_t>(&pool[random() % used]),
                                    reinterpret_cast<uint64_t>(&word)};
        word = choices[random() % std::size(choices)];
    }
}

// Does nothing on a thread that `onThreads` did not start.
inline void corruptAndPark() {
    if (!pool) {
        return;
    }
    if (seed > 0) {
        corrupt();
    }
    parked++;
    for (;;) {
        pause();
    }
}

template <typename Work> void onThreads(unsigned count, Work work) {
    for (unsigned i = 0; i < count; i++) {
        std::thread([=] {
            pthread_setname_np(pthread_self(), i ? "damaged" : "whole");
            seed = i;
            pool = static_cast<uint64_t *>(calloc(poolWords, sizeof *pool));
            work();
        }).detach();
    }
    while (parked < count) {
        usleep(1000);
    }
    abort();
}

} // namespace damage

void *operator new(size_t size) {
    if (!damage::pool) {
        return malloc(size);
    }
    void *block = damage::pool + damage::used;
    damage::used += (size + 15) / 16 * 2;
    return block;
}

void operator delete(void *) noexcept {}
void operator delete(void *, size_t) noexcept {}
