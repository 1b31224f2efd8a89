// folly's combinators. Each scene ends in leaves that wait for ever.
#include "record.h"

#include <folly/coro/AsyncGenerator.h>
#include <folly/coro/AsyncScope.h>
#include <folly/coro/Baton.h>
#include <folly/coro/BlockingWait.h>
#include <folly/coro/Collect.h>
#include <folly/coro/Timeout.h>
#include <folly/coro/UnboundedQueue.h>
#include <folly/executors/CPUThreadPoolExecutor.h>
#include <folly/init/Init.h>

namespace coro = folly::coro;
using Task = coro::Task<void>;

// With `ends`, a scene runs to its end and leaves freed frames behind.
bool ends;
coro::Baton never;
folly::Executor *pool, *other_pool;

Task leaf(Id awaiter) {
    Record self("leaf", awaiter);
    if (!ends) {
        co_await never;
    }
}

Task all(Id awaiter) {
    Record self("all", awaiter);
    co_await coro::collectAll(leaf(self), leaf(self)); // awaits two
}

Task all_of_range(Id awaiter) {
    Record self("all_of_range", awaiter);
    std::vector<Task> branches;
    branches.push_back(leaf(self));
    branches.push_back(leaf(self));
    co_await coro::collectAllRange(std::move(branches));
}

Task any(Id awaiter) {
    Record self("any", awaiter);
    co_await coro::collectAny(leaf(self), leaf(self));
}

Task timeout(Id awaiter) {
    Record self("timeout", awaiter);
    co_await coro::timeout(leaf(self), std::chrono::hours(1));
}

Task executor(Id awaiter) {
    Record self("executor", awaiter);
    co_await coro::co_withExecutor(other_pool, leaf(self));
}

Task future(Id awaiter) {
    Record self("future", awaiter);
    co_await coro::co_withExecutor(other_pool, leaf(self)).start();
}

Task scope(Id awaiter) {
    Record self("scope", awaiter);
    coro::AsyncScope group;
    group.add(coro::co_withExecutor(other_pool, leaf(self)));
    group.add(coro::co_withExecutor(other_pool, leaf(self)));
    co_await group.joinAsync();
}

coro::AsyncGenerator<int> producer(Id awaiter) {
    Record self("producer", awaiter);
    co_yield 1;
    co_await leaf(self);
}

Task generator(Id awaiter) {
    Record self("generator", awaiter);
    auto numbers = producer(self);
    while (co_await numbers.next()) {
    }
}

Task reader(Id awaiter, coro::UnboundedQueue<int> &numbers) {
    Record self("reader", awaiter);
    if (!ends) {
        co_await numbers.dequeue();
    }
}

Task channel(Id awaiter) {
    Record self("channel", awaiter);
    coro::UnboundedQueue<int> numbers;
    co_await coro::collectAll(reader(self, numbers), reader(self, numbers));
}

Task detached() {
    Record self("detached", Id::nobody);
    co_await leaf(self);
}

// It owns a scope, and awaits something else.
Task owner(Id awaiter) {
    Record self("owner", awaiter);
    coro::AsyncScope group;
    group.add(coro::co_withExecutor(other_pool, leaf(Id::nobody)));
    co_await leaf(self);
    co_await group.joinAsync();
}

Task root() {
    Record self("root", Id::nobody);
    std::vector<Task> scenes;
    for (int i = 0; i < INSTANCES; i++) {
        coro::co_withExecutor(pool, detached()).start();
        for (auto scene : {all, all_of_range, any, timeout, executor, future, scope, generator,
                           channel, owner}) {
            scenes.push_back(scene(self));
        }
    }
    co_await coro::collectAllRange(std::move(scenes));
}

int main(int argc, char **argv) {
    folly::Init init(&argc, &argv);
    folly::CPUThreadPoolExecutor first(1), second(1);
    pool = &first;
    other_pool = &second;
    ends = true;
    coro::blockingWait(coro::co_withExecutor(pool, root()));
    ends = false;
    report_when_idle();
    coro::blockingWait(coro::co_withExecutor(pool, root()));
}
