// An await chain for another processor. It needs no header or library of that processor's.
namespace std {

template <class Result, class...> struct coroutine_traits {
    using promise_type = typename Result::promise_type;
};

template <class Promise = void> struct coroutine_handle {
    void *_M_fr_ptr = nullptr;

    static coroutine_handle from_address(void *address) noexcept {
        return {address};
    }
    void *address() const noexcept {
        return _M_fr_ptr;
    }
    operator coroutine_handle<>() const noexcept {
        return {_M_fr_ptr};
    }
};

} // namespace std

struct Pause {
    bool await_ready() const noexcept {
        return false;
    }
    void await_suspend(std::coroutine_handle<>) const noexcept {}
    void await_resume() const noexcept {}
};

alignas(16) static char heap[2][256];
static unsigned long used;

struct Task {
    struct promise_type {
        std::coroutine_handle<> continuation;

        static void *operator new(unsigned long) {
            return heap[used++];
        }
        static void operator delete(void *) {}
        Task get_return_object() {
            return {this};
        }
        Pause initial_suspend() {
            return {};
        }
        Pause final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
    promise_type *promise;

    void *frame() const {
        return __builtin_coro_promise(promise, alignof(promise_type), true);
    }
};

extern "C" void checkpoint() {}

Task leaf() {
    checkpoint(); // leaf call
    co_return;
}

Task parent() {
    co_await Pause{};
    co_await Pause{}; // parent await
}

extern "C" void _start() {
    Task above = parent();
    __builtin_coro_resume(above.frame());
    __builtin_coro_resume(above.frame());
    Task below = leaf();
    below.promise->continuation = {above.frame()};
    __builtin_coro_resume(below.frame());
    __builtin_trap();
}
