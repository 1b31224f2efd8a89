// Boost.Cobalt's combinators. Each scene ends in leaves that wait for ever.
#include "record.h"

#include <boost/asio/steady_timer.hpp>
#include <boost/cobalt.hpp>

namespace asio = boost::asio;
namespace cobalt = boost::cobalt;

// With `ends`, a scene runs to its end and leaves freed frames behind.
bool ends;

cobalt::task<void> leaf(Id awaiter) {
    Record self("leaf", awaiter);
    asio::steady_timer timer(co_await cobalt::this_coro::executor, std::chrono::hours(!ends));
    co_await timer.async_wait(cobalt::use_op);
}

cobalt::promise<void> eager(Id awaiter) {
    Record self("eager", awaiter);
    co_await leaf(self);
}

cobalt::promise<void> all(Id awaiter) {
    Record self("all", awaiter);
    co_await cobalt::join(leaf(self), eager(self)); // awaits two
}

cobalt::promise<void> all_of_range(Id awaiter) {
    Record self("all_of_range", awaiter);
    std::vector<cobalt::promise<void>> branches;
    branches.push_back(eager(self));
    branches.push_back(eager(self));
    co_await cobalt::join(branches);
}

cobalt::promise<void> gathered(Id awaiter) {
    Record self("gathered", awaiter);
    co_await cobalt::gather(leaf(self), eager(self));
}

cobalt::promise<void> any(Id awaiter) {
    Record self("any", awaiter);
    co_await cobalt::race(eager(self), eager(self));
}

cobalt::promise<void> timeout(Id awaiter) {
    Record self("timeout", awaiter);
    asio::steady_timer timer(co_await cobalt::this_coro::executor, std::chrono::hours(1));
    co_await cobalt::race(eager(self), timer.async_wait(cobalt::use_op));
}

cobalt::promise<void> executor(Id awaiter) {
    Record self("executor", awaiter);
    co_await cobalt::spawn(co_await cobalt::this_coro::executor, leaf(self), cobalt::use_op);
}

cobalt::promise<void> scope(Id awaiter) {
    Record self("scope", awaiter);
    cobalt::wait_group group;
    group.push_back(eager(self));
    group.push_back(eager(self));
    co_await group.wait();
}

cobalt::generator<int> producer(Id awaiter) {
    Record self("producer", awaiter);
    co_yield 1;
    co_await leaf(self);
    co_return 2;
}

cobalt::promise<void> generator(Id awaiter) {
    Record self("generator", awaiter);
    auto numbers = producer(self);
    while (numbers) {
        co_await numbers;
    }
}

cobalt::promise<void> reader(Id awaiter, cobalt::channel<int> &numbers) {
    Record self("reader", awaiter);
    if (!ends) {
        co_await numbers.read();
    }
}

cobalt::promise<void> channel(Id awaiter) {
    Record self("channel", awaiter);
    cobalt::channel<int> numbers;
    co_await cobalt::join(reader(self, numbers), reader(self, numbers));
}

cobalt::detached detached() {
    Record self("detached", Id::nobody);
    co_await leaf(self);
}

// It owns a promise, and awaits something else.
cobalt::promise<void> owner(Id awaiter) {
    Record self("owner", awaiter);
    auto later = eager(Id::nobody);
    co_await leaf(self);
    co_await later;
}

cobalt::task<void> root(Id awaiter) {
    Record self("root", awaiter);
    std::vector<cobalt::promise<void>> scenes;
    for (int i = 0; i < INSTANCES; i++) {
        detached();
        for (auto scene : {all, all_of_range, gathered, any, timeout, executor, scope, generator,
                           channel, owner}) {
            scenes.push_back(scene(self));
        }
    }
    co_await cobalt::join(scenes);
}

cobalt::main co_main(int, char **) {
    Record self("co_main", Id::nobody);
    ends = true;
    co_await root(self);
    co_await leaf(self);
    ends = false;
    report_when_idle();
    co_await root(self);
    co_return 0;
}
