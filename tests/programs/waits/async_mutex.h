/* A mutex and an event for coroutines, as a program might write its own. One thread uses each. */
#pragma once

#include <coroutine>
#include <deque>
#include <exception>
#include <utility>

struct Job {
    struct promise_type {
        Job get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {
            std::terminate();
        }
    };
};

struct AsyncMutex {
    struct Guard {
        explicit Guard(AsyncMutex *locked) : mutex(locked) {}
        Guard(Guard &&other) noexcept : mutex(std::exchange(other.mutex, nullptr)) {}
        ~Guard() {
            unlock();
        }
        void unlock() {
            if (mutex) {
                std::exchange(mutex, nullptr)->is_locked = false;
            }
        }
        AsyncMutex *mutex;
    };
    struct Awaiter {
        bool await_ready() const {
            return !mutex.is_locked;
        }
        void await_suspend(std::coroutine_handle<> waiter) {
            mutex.waiters.push_back(waiter);
        }
        Guard await_resume() {
            return mutex.take();
        }
        AsyncMutex &mutex;
    };

    Awaiter lock() {
        return {*this};
    }
    Guard take() {
        is_locked = true;
        return Guard(this);
    }

    bool is_locked = false;
    std::deque<std::coroutine_handle<>> waiters;
};

struct Gate {
    struct Awaiter {
        bool await_ready() const {
            return false;
        }
        void await_suspend(std::coroutine_handle<> waiter) {
            gate->waiters.push_back(waiter);
        }
        void await_resume() {}
        Gate *gate;
    };

    Awaiter pass() {
        return {this};
    }
    void open() {
        for (auto waiter : std::exchange(waiters, {})) {
            waiter.resume();
        }
    }

    std::deque<std::coroutine_handle<>> waiters;
};
