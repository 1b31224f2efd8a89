// Two of folly's tasks take two mutexes in opposite orders, while a thread waits for both.
#include <cstdio>
#include <folly/coro/Baton.h>
#include <folly/coro/BlockingWait.h>
#include <folly/coro/Collect.h>
#include <folly/coro/Mutex.h>
#include <folly/coro/Task.h>

using folly::coro::Task;

folly::coro::Mutex left, right;
folly::coro::Baton both_hold, never;

Task<void> from_left() {
    auto first = co_await left.co_scoped_lock();
    co_await both_hold;
    auto second = co_await right.co_scoped_lock();
}

Task<void> from_right() {
    auto first = co_await right.co_scoped_lock();
    both_hold.post();
    auto second = co_await left.co_scoped_lock();
}

Task<void> idle() {
    puts("ready");
    fflush(stdout);
    co_await never;
}

int main() {
    folly::coro::blockingWait(folly::coro::collectAll(from_left(), from_right(), idle()));
}
