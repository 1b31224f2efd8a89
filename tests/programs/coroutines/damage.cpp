// Damages one frame of an await chain in each round, stops, and repairs it.
// Arguments: a kind of damage, or a seed and a number of rounds.
#include "task.h"

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <malloc.h>
#include <random>
#include <string_view>
#include <vector>

enum {
    LEVELS = 6,
    DAMAGED = 2
};

using Handle = std::coroutine_handle<Task::promise_type>;

static Handle frames[LEVELS]; // innermost first
static char **arguments;

[[gnu::noinline]] void checkpoint() {
    noise = 0;
}

static void *random_pointer(std::mt19937_64 &dice) {
    char *frame = static_cast<char *>(frames[dice() % LEVELS].address());
    void *choices[] = {nullptr,
                       frame,
                       frame + dice() % 64,
                       &dice,
                       reinterpret_cast<void *>(dice()),
                       reinterpret_cast<void *>(dice() % 4096),
                       reinterpret_cast<void *>(&checkpoint)};
    return choices[dice() % std::size(choices)];
}

static void damage_at_random(unsigned seed, int rounds) {
    std::mt19937_64 dice(seed);
    for (int round = 0; round < rounds; round++) {
        int level = 1 + dice() % (LEVELS - 1);
        void **words = static_cast<void **>(frames[level].address());
        std::vector<void *> saved(words, words + malloc_usable_size(words) / sizeof *words);
        for (int count = 1 + dice() % 4; count > 0; count--) {
            words[dice() % saved.size()] = random_pointer(dice);
        }
        std::fprintf(stderr, "damaged %d\n", level);
        checkpoint();
        std::memcpy(words, saved.data(), saved.size() * sizeof *words);
    }
}

Task level(int depth);

// The index is where a frame that has not started, and one at its first await, differ thus.
static void spoil_index(Handle waiting) {
#ifdef __clang__
    const unsigned char initial = 0, first = 1;
#else
    const unsigned char initial = 2, first = 4;
#endif
    Task fresh = level(DAMAGED);
    auto *ours = static_cast<unsigned char *>(waiting.address());
    auto *theirs = static_cast<unsigned char *>(fresh.owner.handle.address());
    for (size_t at = sizeof(void *[2]) + sizeof(Task::promise_type); at < malloc_usable_size(ours);
         at++) {
        if (theirs[at] == initial && ours[at] == first) {
            ours[at] = 200;
            return;
        }
    }
}

static void damage() {
    std::string_view kind = arguments[1];
    auto &continuation = frames[DAMAGED].promise().continuation;
    if (kind == "cycle") {
        continuation = frames[1];
    } else if (kind == "wild") {
        continuation = std::coroutine_handle<>::from_address(reinterpret_cast<void *>(0xdead0000));
    } else if (kind == "index") {
        spoil_index(frames[DAMAGED]);
    } else {
        damage_at_random(std::atoi(arguments[1]), std::atoi(arguments[2]));
        std::_Exit(0);
    }
    checkpoint();
    std::_Exit(0);
}

[[gnu::noinline]] Task level(int depth) {
    if (depth == 0) {
        damage();
        co_return 0;
    }
    Task below = level(depth - 1);
    frames[depth - 1] = below.owner.handle;
    co_return co_await below; // level await
}

int main(int, char **words) {
    arguments = words;
    mallopt(M_PERTURB, 0xff); // so that new frames start as zeros
    Task task = level(LEVELS - 1);
    frames[LEVELS - 1] = task.owner.handle;
    loop.post(task.owner.handle);
    loop.run();
}
