// Coroutines that are written, linked or stopped in unusual ways. With an argument, one crashes.
#include "task.h"

#include <csignal>

extern "C" [[gnu::noinline]] void checkpoint() {
    noise = 0;
}

int *volatile nowhere;

Task crash(int depth) {
    if (depth > 0) {
        co_await crash(depth - 1); // crash await
    }
    co_await Turn{};
    work(1);
    *nowhere = 1; // crash store
    co_await Turn{};
    co_return 0;
}

Task guarded() try {
    work(2);
    co_return co_await crash(1); // guarded await
} catch (...) {
    co_return work(3);
}

#define WRAPPER(name, inner)                                                                       \
    Task name() {                                                                                  \
        co_return co_await inner();                                                                \
    }

// clang-format off
WRAPPER(by_macro, guarded) // macro use
Task after_macro() {
    co_return co_await by_macro(); // after await
}
// clang-format on

// Destroying either takes the same code, which a linker may keep only once.
Task first_twin() {
    co_return work(4);
}

Task second_twin() {
    co_return work(5);
}

[[gnu::noinline]] static void start(const Task &task) {
    loop.post(task.owner.handle);
    loop.run_one();
}

int main(int count, char **) {
    static Task twins[] = {first_twin(), second_twin()};
    start(twins[0]);
    start(twins[1]);
    Task task = after_macro();
    start(task);
    if (count > 1) {
        std::signal(SIGSEGV, count > 2 ? SIG_DFL : +[](int) { checkpoint(); });
        loop.run();
    }
    checkpoint();
}
