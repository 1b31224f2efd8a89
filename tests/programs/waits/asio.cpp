// Asio's sockets, timers and channels. It prints its port.
#include <asio.hpp>
#include <asio/experimental/channel.hpp>
#include <cstdio>

using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;
using Channel = asio::experimental::channel<void(asio::error_code, int)>;

awaitable<void> accept_one(tcp::acceptor &door) {
    co_await door.async_accept(use_awaitable);
}

awaitable<void> read_all(tcp::socket &peer) {
    char bytes[8];
    co_await asio::async_read(peer, asio::buffer(bytes), use_awaitable);
}

awaitable<void> read_deferred(tcp::socket &peer) {
    char bytes[8];
    co_await peer.async_read_some(asio::buffer(bytes));
}

awaitable<void> doze() {
    asio::steady_timer alarm(co_await asio::this_coro::executor, std::chrono::seconds(5000));
    co_await alarm.async_wait(use_awaitable);
}

awaitable<void> receive(Channel &orders) {
    co_await orders.async_receive(use_awaitable);
}

int main() {
    asio::io_context context;
    tcp::acceptor door(context, {asio::ip::address_v4::loopback(), 0});
    tcp::socket client(context);
    client.connect(door.local_endpoint());
    tcp::socket server = door.accept();
    Channel orders(context);
    co_spawn(context, accept_one(door), asio::detached);
    co_spawn(context, read_all(client), asio::detached);
    co_spawn(context, read_deferred(server), asio::detached);
    co_spawn(context, doze(), asio::detached);
    co_spawn(context, receive(orders), asio::detached);
    context.poll();
    printf("%d\n", door.local_endpoint().port());
    fflush(stdout);
    context.run();
}
