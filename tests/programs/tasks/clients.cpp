// Parks as many clients as its argument says, each in two branches. Then one more runs.
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/experimental/awaitable_operators.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/steady_timer.hpp>

#include <string>

namespace asio = boost::asio;
using namespace asio::experimental::awaitable_operators;

int id = -1; // no task's
int parked = 0;

extern "C" [[gnu::noinline]] void checkpoint() {
    asm volatile("" : : : "memory");
}

int counted() {
    return ++parked;
}

asio::awaitable<void> park() {
    asio::steady_timer timer(co_await asio::this_coro::executor, std::chrono::hours(1));
    counted();
    co_await timer.async_wait(asio::use_awaitable);
}

asio::awaitable<void> read_request(int bytes, int side) {
    co_await park();
    parked += bytes + side;
}

asio::awaitable<void> watchdog(int side) {
    co_await park();
    parked += side;
}

asio::awaitable<void> serve(std::string peer, int bytes) {
    co_await (read_request(bytes, 1) || watchdog(2)); // serve waits
    std::string reply = peer;
    co_await park();
    parked += reply.size();
}

asio::awaitable<void> session(int id) {
    std::string name = "peer-" + std::to_string(id) + (id == 2 ? "\033[2J" : "");
    co_await serve(name, 10 * id);
    parked += id;
}

asio::awaitable<void> latecomer(int id) {
    co_await asio::post(co_await asio::this_coro::executor, asio::use_awaitable);
    id += 1;
    checkpoint();
    co_await park();
    parked += id;
}

int main(int, char **argv) {
    asio::io_context context;
    int count = std::stoi(argv[1]);
    for (int i = 0; i < count; i++) {
        asio::co_spawn(context, session(i), asio::detached);
    }
    while (parked < 2 * count) {
        context.run_one();
    }
    asio::co_spawn(context, latecomer(776), asio::detached);
    context.poll();
}
