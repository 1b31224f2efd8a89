// Promises that keep their awaiters in many ways, and some that keep other frames.
// With a seed as its argument, it makes many of each and then damages them.
#include "damage.h"
#include "task.h"

#include <atomic>
#include <cstring>
#include <functional>
#include <list>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

using Handle = std::coroutine_handle<>;
Handle parked;

struct NeverResumes {
    Handle recall() {
        return {};
    }
};

struct InVector : NeverResumes {
    std::vector<Handle> awaiters;
    void remember(Handle handle) {
        awaiters.push_back(handle);
    }
};
struct InOptional : NeverResumes {
    std::optional<Handle> awaiter;
    void remember(Handle handle) {
        awaiter = handle;
    }
};
struct InVariant : NeverResumes {
    std::variant<std::monostate, long, Handle> awaiter;
    void remember(Handle handle) {
        awaiter = handle;
    }
};
struct InAtomic : NeverResumes {
    std::atomic<Handle> awaiter;
    void remember(Handle handle) {
        awaiter = handle;
    }
};
struct InAtomicPointer : NeverResumes {
    std::atomic<void *> awaiter;
    void remember(Handle handle) {
        awaiter = handle.address();
    }
};
struct alignas(64) Aligned : OneHandle {
    static void *operator new(size_t size) {
        return aligned_alloc(64, (size + 63) / 64 * 64);
    }
};
struct InCallback : NeverResumes {
    std::function<void()> done;
    void remember(Handle handle) {
        done = [handle] { handle.resume(); };
    }
};
struct InList : NeverResumes {
    std::list<Handle> awaiters;
    void remember(Handle handle) {
        awaiters.push_back(handle);
    }
};

// Each keeps a stale copy of its awaiter where a careless reader would find it.
struct EmptiedOptional : InOptional {
    void remember(Handle handle) {
        awaiter = handle;
        escape(this);
        awaiter.reset();
        memcpy(static_cast<void *>(&awaiter), &handle, sizeof handle);
    }
};
struct OtherAlternative : InVariant {
    void remember(Handle handle) {
        awaiter = reinterpret_cast<long>(handle.address());
    }
};
struct StartsWithNoop : OneHandle {
    StartsWithNoop() {
        awaiter = std::noop_coroutine();
    }
};

struct ByPromise : NeverResumes {
    ByPromise *caller = nullptr;
    template <class Promise> void remember(std::coroutine_handle<Promise> handle) {
        caller = &handle.promise();
    }
};

// Its first two words are equal, as those of std::noop_coroutine's frame are.
struct AfterEmptyList : NeverResumes {
    std::list<int> log;
    AfterEmptyList *caller = nullptr;
};

// Points down and to the root as well as up, as generators that nest do.
struct ThreeWays : NeverResumes {
    Handle innermost, outermost, parent;
    template <class Promise> void remember(std::coroutine_handle<Promise> handle) {
        parent = handle;
        outermost = handle.promise().outermost ? handle.promise().outermost : handle;
        std::coroutine_handle<Promise>::from_address(outermost.address()).promise().innermost =
            std::coroutine_handle<Promise>::from_promise(static_cast<Promise &>(*this));
    }
};

struct Scheduler {
    Handle current;
} scheduler;
struct Scheduled : OneHandle {
    Scheduler *owner = &scheduler;
};

template <class Memory> BasicTask<Memory> inner() {
    co_await Park{&parked}; // inner waits
}

template <class Memory> BasicTask<Memory> outer() {
    co_await inner<Memory>(); // outer waits
}

BasicTask<ThreeWays> three_ways(int depth) {
    if (depth > 0) {
        co_await three_ways(depth - 1);
    }
    co_await Park{&parked};
}

BasicTask<Scheduled> scheduled(Scheduler *home) {
    co_await Park{&home->current};
    escape(home);
}

struct Latch {
    int count;
    Handle awaiter;
};
struct WithLatch : NeverResumes {
    Latch *latch = nullptr;
};

BasicTask<WithLatch> branch() {
    co_await Park{&parked};
}

Task when_all() {
    Latch latch{3, {}};
    for (int i = 0; i < latch.count; i++) {
        auto handle = branch().release();
        handle.promise().latch = &latch;
        handle.resume();
    }
    co_await Park{&latch.awaiter};
    escape(&latch);
}

BasicTask<AfterEmptyList> sibling() {
    co_await Park{&parked};
}

BasicTask<AfterEmptyList> parent_of_siblings() {
    co_await Park{&parked};
}

struct Waiter {
    Waiter *next;
    Handle handle;
};
struct WithWaiters : NeverResumes {
    Waiter *waiters = nullptr;
};

BasicTask<WithWaiters> listed() {
    co_await Park{&parked};
}

Task on_the_list(WithWaiters &promise) {
    Waiter waiter{promise.waiters, {}};
    promise.waiters = &waiter;
    co_await Park{&waiter.handle};
    escape(&waiter);
}

template <class Memory> struct Join : std::suspend_always {
    Memory *promise;
    void await_suspend(Handle self) {
        promise->remember(self);
    }
};

BasicTask<InVector> shared() {
    co_await Park{&parked};
}

template <int number> Task sharer(InVector &promise) {
    co_await Join<InVector>{{}, &promise};
}

OneHandle *ring[3];

template <int number> Task in_ring() {
    co_await Join<OneHandle>{{}, ring[(number + 1) % 3]};
}

Task numbers() {
    co_yield 1;
}

Task consumer() {
    Task source = numbers();
    source.handle.promise().remember(parked);
    source.handle.resume();
    co_await Park{&source.handle.promise().awaiter};
}

Task wild() {
    co_await Park{&parked};
}

// A pool that writes nothing on a block that it takes back.
struct Pooled : OneHandle {
    static void *operator new(size_t size) {
        static char *next = static_cast<char *>(malloc(1 << 16));
        return std::exchange(next, next + (size + 15) / 16 * 16);
    }
    static void operator delete(void *) {}
};
// One that keeps malloc's own blocks.
struct Cached : OneHandle {
    [[gnu::noinline]] static void operator delete(void *block) {
        escape(block);
    }
};

template <class Memory> auto start(BasicTask<Memory> task) {
    auto handle = task.release();
    escape(handle.address());
    handle.resume();
    return handle;
}

template <class... Memories> void start_pairs() {
    (start(outer<Memories>()), ...);
}

Task hoarder(std::string name) {
    std::vector<std::string> names(3, name);
    std::list<int> numbers(3);
    co_await inner<OneHandle>();
    escape(&names);
    escape(&numbers);
}

// Too large for any hole among the frames that get damaged.
Task witness(int depth = 1) {
    char padding[4000];
    escape(padding);
    if (depth > 0) {
        co_await witness(depth - 1);
    }
    co_await Park{&parked};
    escape(padding);
}

void start_one_of_each() {
    start_pairs<InVector, InOptional, InVariant, InAtomic, InAtomicPointer, Aligned, InCallback,
                InList, EmptiedOptional, OtherAlternative, StartsWithNoop, ByPromise, Pooled>();
    start(inner<Cached>()).destroy();
    start(three_ways(3));
    start(scheduled(&scheduler));
    start(scheduled(&scheduler));
    start(when_all());
    start(consumer());
    start(hoarder("a name too long to lie within its string"));

    AfterEmptyList &parent = start(parent_of_siblings()).promise();
    for (int i = 0; i < 3; i++) {
        start(sibling()).promise().caller = &parent;
    }

    WithWaiters &list = start(listed()).promise();
    start(on_the_list(list));
    start(on_the_list(list));

    InVector &promise = start(shared()).promise();
    start(sharer<1>(promise));
    start(sharer<2>(promise));

    Task members[] = {in_ring<0>(), in_ring<1>(), in_ring<2>()};
    for (int i = 0; i < 3; i++) {
        ring[i] = &members[i].handle.promise();
    }
    for (Task &member : members) {
        start(std::move(member));
    }

    start(wild()).promise().awaiter = Handle::from_address(reinterpret_cast<void *>(0xdead0000));
}

int main(int argc, char **argv) {
    for (int i = 0; i < 5; i++) {
        start(witness());
    }
    uintptr_t *first = heap_mark();
    for (int i = 0; i < (argc > 1 ? 12 : 1); i++) {
        start_one_of_each();
    }
    uintptr_t *last = heap_mark();
    start(witness());
    if (argc > 1) {
        damage(first, last, atoi(argv[1]));
    }
    checkpoint();
}
