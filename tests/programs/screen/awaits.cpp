// Three coroutines that await one another, with two awaits on one line.
#include <coroutine>
#include <cstdio>
#include <unistd.h>

struct Task {
    struct promise_type {
        std::coroutine_handle<> waiter = std::noop_coroutine();
        int value = 0;

        struct Final : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> me) noexcept {
                return me.promise().waiter;
            }
        };
        Task get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        Final final_suspend() noexcept {
            return {};
        }
        void return_value(int result) {
            value = result;
        }
        void unhandled_exception() {}
    };

    std::coroutine_handle<promise_type> handle;

    bool await_ready() {
        return false;
    }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> waiter) {
        handle.promise().waiter = waiter;
        return handle;
    }
    int await_resume() {
        return handle.promise().value;
    }
};

static std::coroutine_handle<> ready;

struct NextTurn : std::suspend_always {
    void await_suspend(std::coroutine_handle<> me) {
        ready = me;
    }
};

Task fetch(int key) {
    co_await NextTurn{};
    if (key == 2) {
        std::puts("second"); // fetches the second
    }
    co_return key;
}

Task add() {
    int sum = co_await fetch(1) + co_await fetch(2); // awaits twice
    co_await fetch(3);                               // awaits later
    co_return sum;
}

Task serve() {
    int sum = co_await add(); // awaits add
    co_return sum;            // after add
}

int main(int argc, char **) {
    Task root = serve();
    root.handle.resume();
    if (argc > 1) {
        pause();
    }
    while (!root.handle.done()) {
        ready.resume(); // runs the loop
    }
}
