// Await chains of several makes. The argument chooses one.
#include "task.h"

#include <cstdlib>
#include <dlfcn.h>
#include <string_view>

[[gnu::noinline]] void checkpoint() {
    noise = 0;
}

namespace app {

Task leaf() {
    co_await Turn{};
    checkpoint(); // leaf call
    co_return 1;
}

Task quick() {
    co_return work(0);
}

// clang-format off
Task middle() {
    int sum = co_await quick() + 1; sum += co_await leaf(); // middle await
    co_return sum + co_await quick();
}
// clang-format on

Task top() {
    co_await quick();
    co_return co_await middle(); // top await
}

} // namespace app

Task descend(int depth) {
    if (depth == 0) {
        co_await Turn{};
        checkpoint();
        co_return 0;
    }
    int below = co_await descend(depth - 1); // descend await
    co_return below + 1;
}

EagerTask hurry() {
    checkpoint(); // hurry call
    co_await Turn{};
    co_return 0;
}

Task wait_for_hurry() {
    co_return co_await hurry(); // hurry await
}

Task wait_for_that() {
    co_return co_await wait_for_hurry(); // that await
}

Task by_library(Task (*function)()) {
    co_return co_await function(); // library await
}

// Nothing here escapes or outlives its caller, so clang may keep the frames off the heap.
[[gnu::noinline]] static void resume(std::coroutine_handle<> handle) {
    handle.resume();
}

static Task inner_elided() {
    co_await std::suspend_never{};
    checkpoint(); // inner call
    co_return 1;
}

static Task outer_elided() {
    int result = co_await inner_elided(); // outer await
    co_return result;
}

[[gnu::noinline]] static void run_elided() {
    Task task = outer_elided();
    resume(task.owner.handle);
}

[[gnu::noinline]] static void run(Task task) {
    loop.post(task.owner.handle);
    loop.run();
}

int main(int count, char **arguments) {
    std::string_view scene = count > 1 ? arguments[1] : "";
    if (scene == "deep") {
        run(descend(std::atoi(arguments[2])));
    } else if (scene == "eager") {
        run(wait_for_that());
    } else if (scene == "elided") {
        run_elided();
    } else if (scene == "library") {
        void *library = dlopen(arguments[2], RTLD_NOW);
        run(by_library(*static_cast<Task (**)()>(dlsym(library, "entry"))));
    } else {
        run(app::top());
    }
}
