// Asio's combinators, in Boost or by itself. Each scene ends in leaves that wait for ever.
#include "record.h"

#include <utility>

#if STANDALONE
#include <asio.hpp>
#include <asio/experimental/awaitable_operators.hpp>
#include <asio/experimental/channel.hpp>
using Error = asio::error_code;
#define HAS_OPERATORS 1
#else
#include <boost/asio.hpp>
#define HAS_OPERATORS (BOOST_ASIO_VERSION >= 102200)
#if HAS_OPERATORS
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/experimental/channel.hpp>
#endif
namespace asio = boost::asio;
using Error = boost::system::error_code;
#endif

using Task = asio::awaitable<void>;

// With `ends`, a scene runs to its end and leaves freed frames behind.
bool ends;
asio::thread_pool pool(1), other_pool(1);

Task leaf(Id awaiter) {
    Record self("leaf", awaiter);
    asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::hours(!ends));
    co_await timer.async_wait(asio::use_awaitable);
}

Task executor(Id awaiter) {
    Record self("executor", awaiter);
    co_await asio::co_spawn(other_pool, leaf(self), asio::use_awaitable);
}

Task nested(Id awaiter) {
    Record self("nested", awaiter);
    co_await asio::co_spawn(pool, executor(self), asio::use_awaitable);
}

Task detached(Id awaiter) {
    Record self("detached", awaiter);
    asio::co_spawn(pool, leaf(Id::nobody), asio::detached);
    co_await leaf(self);
}

Task line(Id awaiter) {
    Record self("line", awaiter);
    asio::local::stream_protocol::socket near(pool), far(pool);
    asio::local::connect_pair(near, far);
    std::string text;
    if (!ends) {
        co_await asio::async_read_until(near, asio::dynamic_buffer(text), "\r\n",
                                        asio::use_awaitable);
    }
}

#if HAS_OPERATORS
using namespace asio::experimental::awaitable_operators;
using Channel = asio::experimental::channel<void(Error, int)>;

Task all(Id awaiter) {
    Record self("all", awaiter);
    co_await (leaf(self) && leaf(self)); // awaits two
}

Task any(Id awaiter) {
    Record self("any", awaiter);
    co_await (all(self) || leaf(self));
}

Task timeout(Id awaiter) {
    Record self("timeout", awaiter);
    asio::steady_timer timer(pool, std::chrono::hours(1));
    co_await (leaf(self) || timer.async_wait(asio::use_awaitable));
}

Task scope(Id awaiter) {
    Record self("scope", awaiter);
    auto group =
        asio::experimental::make_parallel_group(asio::co_spawn(pool, leaf(self), asio::deferred),
                                                asio::co_spawn(pool, leaf(self), asio::deferred));
    co_await group.async_wait(asio::experimental::wait_for_all(), asio::use_awaitable);
}

Task reader(Id awaiter, Channel &numbers) {
    Record self("reader", awaiter);
    if (!ends) {
        co_await numbers.async_receive(asio::use_awaitable);
    }
}

Task channel(Id awaiter) {
    Record self("channel", awaiter);
    Channel numbers(pool);
    co_await (reader(self, numbers) && reader(self, numbers));
}

Task deferred(Id awaiter) {
    Record self("deferred", awaiter);
    co_await asio::co_spawn(other_pool, leaf(self), asio::deferred);
}

const auto scenes = {executor, nested, detached, line, all, any, timeout, scope, channel, deferred};
#else
const auto scenes = {executor, nested, detached, line};
#endif

Task root() {
    Record self("root", Id::nobody);
    co_await leaf(self);
}

int main() {
    ends = true;
    for (auto scene : scenes) {
        asio::co_spawn(pool, scene(Id::nobody), asio::use_future).get();
    }
    asio::co_spawn(pool, root(), asio::use_future).get();
    ends = false;
    for (int i = 0; i < INSTANCES; i++) {
        for (auto scene : scenes) {
            asio::co_spawn(pool, scene(Id::nobody), asio::detached);
        }
    }
    report_when_idle();
    asio::co_spawn(pool, root(), asio::use_future).get();
}
