// Parks as many sessions as its argument says, moves three of them on, then crashes in a fourth.
#include <coroutine>
#include <cstdlib>
#include <deque>
#include <exception>
#include <utility>

struct Task {
    struct promise_type {
        std::coroutine_handle<> awaiter = std::noop_coroutine();

        struct Return : std::suspend_always {
            std::coroutine_handle<> await_suspend(std::coroutine_handle<promise_type> me) noexcept {
                return me.promise().awaiter;
            }
        };

        Task get_return_object() {
            return Task{std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() {
            return {};
        }
        Return final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {
            std::terminate();
        }
    };

    std::coroutine_handle<promise_type> frame;

    bool await_ready() {
        return false;
    }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiter) {
        frame.promise().awaiter = awaiter;
        return frame;
    }
    void await_resume() {
        frame.destroy();
    }
};

static std::deque<std::coroutine_handle<>> readers;

struct Readable : std::suspend_always {
    void await_suspend(std::coroutine_handle<> reader) {
        readers.push_back(reader);
    }
};

static Task read_message(int client) {
    int length = client + 1000;
    co_await Readable{};                           // the header
    int *buffer = client == 3 ? nullptr : &length; // has a header
    *buffer += 1;                                  // crashes
    co_await Readable{};                           // the body
}

static Task session(int client) {
    co_await read_message(client); // a message
}

static Task audit() {
    co_return;
}

static void wake_next() {
    std::coroutine_handle<> reader = readers.front();
    readers.pop_front();
    reader.resume();
}

int main(int, char **argv) {
    for (int client = 0; client < std::atoi(argv[1]); client++) {
        session(client).frame.resume();
    }
    audit();
    audit().frame.resume();
    wake_next(); // all parked
    wake_next();
    wake_next();
    wake_next(); // three moved
}
