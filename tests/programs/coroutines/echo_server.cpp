// An Asio server with two clients, whose sessions run the same function in turns.
#include <utility> // Boost 1.81 forgets it

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;

awaitable<char> receive(tcp::socket &peer) {
    char byte = 0;                                                          // receive first
    co_await asio::async_read(peer, asio::buffer(&byte, 1), use_awaitable); // receive read
    co_return byte;                                                         // receive last
}

awaitable<void> send(tcp::socket &peer, char byte) {
    co_await asio::async_write(peer, asio::buffer(&byte, 1), use_awaitable); // send write
}

awaitable<void> session(tcp::socket peer) {
    co_await send(peer, '>');                 // session greet
    for (int round = 0; round < 2; round++) { // session for
        char byte = co_await receive(peer);   // session receive
        co_await send(peer, byte);            // session send
    }
    peer.close(); // session close
} // session end

awaitable<void> listen(tcp::acceptor &acceptor) {
    for (int client = 0; client < 2; client++) {
        tcp::socket peer = co_await acceptor.async_accept(use_awaitable);
        asio::co_spawn(acceptor.get_executor(), session(std::move(peer)), asio::detached);
    }
}

awaitable<void> client(tcp::socket server, tcp::endpoint address, char name) {
    co_await server.async_connect(address, use_awaitable);
    co_await receive(server);
    for (int round = 0; round < 2; round++) {
        co_await send(server, name);
        co_await receive(server);
    }
}

int main() {
    asio::io_context loop;
    tcp::acceptor acceptor(loop, {asio::ip::address_v4::loopback(), 0});
    asio::co_spawn(loop, listen(acceptor), asio::detached);
    for (char name : {'a', 'b'}) {
        asio::co_spawn(loop, client(tcp::socket(loop), acceptor.local_endpoint(), name),
                       asio::detached);
    }
    loop.run();
}
