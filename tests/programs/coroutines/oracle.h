// Parks an instance of a coroutine at each suspension that it reaches, and prints where: the
// awaiters record their own source locations. All the instances form one await chain.
#pragma once

#include <coroutine>
#include <cstdio>
#include <cstdlib>
#include <source_location>

using Where = std::source_location;

// `outward` counts the keywords back from the last one before the location to the one that
// suspends.
struct Record {
    unsigned line;
    unsigned column;
    int outward;
};

inline Record latest;
inline volatile int noise;

#if __has_cpp_attribute(clang::coro_await_elidable)
#define ELIDABLE [[clang::coro_await_elidable]]
#else
#define ELIDABLE
#endif

template <class Initial> struct ELIDABLE Task {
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

// For an awaiter that is made before its keyword.
template <class Awaiter> Awaiter ahead(Awaiter awaiter) {
    awaiter.record.outward = -1;
    return awaiter;
}

// Its code is the same at every await, so the optimiser may keep one copy for them all. The call
// before the keyword records the location.
inline void *volatile last_silent;

struct Silent : std::suspend_always {
    void await_suspend(std::coroutine_handle<> handle) const {
        last_silent = handle.address();
    }
};

[[gnu::noinline]] inline void announce(Where where = Where::current()) {
    latest = {where.line(), where.column(), -1};
}

// Awaiting it transfers control to a coroutine, which never comes back.
struct ELIDABLE Child {
    struct promise_type : Lazy::promise_type {
        Child get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
    };
    std::coroutine_handle<promise_type> handle;

    ~Child() {
        handle.destroy();
    }
    bool await_ready() const {
        return false;
    }
    std::coroutine_handle<> await_suspend(std::coroutine_handle<> awaiting) const {
        handle.promise().continuation = awaiting;
        return handle;
    }
    int await_resume() const {
        return handle.promise().result;
    }
};

inline Child child(int value = 0, Where where = Where::current()) {
    co_await Park{{where.line(), where.column(), 0}, value};
    co_return value;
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
        std::printf("parked %p %u %u %d\n", handle.address(), latest.line, latest.column,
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
