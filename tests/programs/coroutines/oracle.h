// Parks an instance of a coroutine at each suspension that it reaches, and prints where: the
// awaiters record their own source locations. All the instances form one await chain.
#pragma once

#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <source_location>

using Where = std::source_location;

// `outward` counts the keywords between the recorded location and the one that suspends.
struct Record {
    unsigned line;
    unsigned column;
    unsigned outward;
};

inline Record latest;
inline volatile int noise;

template <class Initial> struct Task {
    struct promise_type {
        std::coroutine_handle<> continuation;
        int result = 0;

        Task get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        Initial initial_suspend() noexcept {
            return {};
        }
        std::suspend_always final_suspend() noexcept {
            return {};
        }
        std::suspend_always yield_value(int value, Where where = Where::current()) {
            latest = {where.line(), where.column(), 0};
            result = value;
            return {};
        }
        void return_value(int value) {
            result = value;
        }
        void unhandled_exception() {
            std::abort();
        }
    };
    std::coroutine_handle<promise_type> handle;
};

using Lazy = Task<std::suspend_always>;
using Eager = Task<std::suspend_never>;

struct Park {
    Record record;
    int value;

    bool await_ready() const {
        return false;
    }
    void await_suspend(std::coroutine_handle<>) const {
        latest = record;
    }
    int await_resume() const {
        return value + noise;
    }
};

struct Doubtful : Park {
    bool await_ready() const {
        return noise != 0;
    }
    bool await_suspend(std::coroutine_handle<>) const {
        latest = record;
        return noise == 0;
    }
};

struct Transferring : Park {
    std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const {
        latest = record;
        return std::noop_coroutine();
    }
    void await_resume() const {}
};

struct Opaque : Park {
    [[gnu::noinline]] bool await_ready() const {
        return noise != 0;
    }
    [[gnu::noinline]] void await_suspend(std::coroutine_handle<>) const {
        latest = record;
    }
    [[gnu::noinline]] int await_resume() const {
        return value + noise;
    }
};

struct Twice : Park {
    Park await_resume() const {
        return {{record.line, record.column, 1}, value};
    }
};

template <class Awaiter = Park> Awaiter park(int value = 0, Where where = Where::current()) {
    return {Park{{where.line(), where.column(), 0}, value}};
}

// Its awaiter has no code, so an optimised build keeps nothing of the await but the index.
inline std::suspend_always bare(Where where = Where::current()) {
    latest = {where.line(), where.column(), 0};
    return {};
}

template <class Awaiter> Awaiter pass(Awaiter awaiter, int = 0) {
    return awaiter;
}

[[gnu::noinline]] inline int work(int value) {
    return value + noise;
}

struct Scoped {
    ~Scoped() {
        work(0);
    }
};

#ifdef TRACED
#define TRACE std::printf("%d\n", __LINE__);
#else
#define TRACE
#endif

#define WAIT(value) co_await park(value)
#define CHECK(value) (noise = 0 * (value))

inline std::coroutine_handle<> chain;

template <class Start> void survey(Start start) {
    for (int resumptions = 0;; resumptions++) {
        latest = {};
        auto handle = start().handle;
        for (int i = 0; i < resumptions; i++) {
            handle.resume();
        }
        if (handle.done()) {
            return;
        }
        handle.promise().continuation = chain;
        chain = handle;
        std::printf("parked %p %u %u %u\n", handle.address(), latest.line, latest.column,
                    latest.outward);
    }
}

template <class Start> void run_to_end(Start start) {
    static void *volatile escaped;
    escaped = start().handle.address();
    while (!std::coroutine_handle<>::from_address(escaped).done()) {
        std::coroutine_handle<>::from_address(escaped).resume();
    }
}

[[gnu::noinline]] inline void surveyed() {
    noise = 0;
}

inline Lazy innermost() {
    surveyed();
    co_return noise;
}

[[gnu::noinline]] inline void show_chain(std::coroutine_handle<Lazy::promise_type> handle) {
    static void *volatile escaped;
    handle.promise().continuation = chain;
    std::fflush(stdout);
    escaped = handle.address();
    std::coroutine_handle<>::from_address(escaped).resume();
}
