// Asio's ways of awaiting several things, each parked for good. -DSTANDALONE picks plain Asio.
#ifdef STANDALONE
#include <asio/co_spawn.hpp>
#include <asio/detached.hpp>
#include <asio/experimental/awaitable_operators.hpp>
#include <asio/io_context.hpp>
#include <asio/steady_timer.hpp>
#else
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>
namespace asio = boost::asio;
#endif

using namespace asio::experimental::awaitable_operators;

extern "C" [[gnu::noinline]] void checkpoint() {
    asm volatile("" : : : "memory");
}

asio::awaitable<void> pause(int hours) {
    asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::hours(hours));
    co_await timer.async_wait(asio::use_awaitable);
}

asio::awaitable<void> first() {
    co_await pause(1);
}

asio::awaitable<void> second() {
    co_await pause(1);
}

asio::awaitable<void> both() {
    co_await (first() && second()); // awaits both
}

asio::awaitable<void> either() {
    co_await (pause(0) || first());
    co_await (both() || second()); // awaits either
}

asio::awaitable<void> spawner() {
    auto executor = co_await asio::this_coro::executor;
    co_await asio::co_spawn(executor, first(), asio::use_awaitable); // awaits a spawn
}

asio::awaitable<void> stopper(asio::io_context &context) {
    for (int i = 0; i < 50; i++) {
        co_await pause(0);
    }
    checkpoint();
    context.stop();
}

asio::awaitable<void> stopper_parent(asio::io_context &context) {
    co_await (stopper(context) && pause(1)); // awaits the stopper
}

int main() {
    asio::io_context context;
    for (int i = 0; i < 20; i++) {
        asio::co_spawn(context, both(), asio::detached);
        asio::co_spawn(context, either(), asio::detached);
        asio::co_spawn(context, spawner(), asio::detached);
    }
    asio::co_spawn(context, stopper_parent(context), asio::detached);
    context.run();
}
