// A tiny key-value server on Boost.Asio, with a client that asks it one question.
#include <utility> // Boost 1.81 forgets it

#include <boost/asio/awaitable.hpp>
#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/use_awaitable.hpp>
#include <boost/asio/write.hpp>

#include <cstdio>
#include <string>

namespace asio = boost::asio;
using asio::awaitable;
using asio::use_awaitable;
using asio::ip::tcp;

struct Request {
    std::string verb;
    std::string key;
};

awaitable<std::string> read_line(tcp::socket &peer) {
    std::string line;
    auto buffer = asio::dynamic_buffer(line);
    size_t length = co_await asio::async_read_until(peer, buffer, '\n', use_awaitable);
    line.resize(length - 1);
    co_return line;
}

awaitable<Request> read_request(tcp::socket &peer) {
    std::string line = co_await read_line(peer);
    size_t space = line.find(' ');
    co_return Request{line.substr(0, space), line.substr(space + 1)};
}

awaitable<void> write_line(tcp::socket &peer, std::string line) {
    line += '\n';
    co_await asio::async_write(peer, asio::buffer(line), use_awaitable);
}

awaitable<void> serve(tcp::socket peer) {
    co_await write_line(peer, "ready");
    Request request = co_await read_request(peer);
    co_await write_line(peer, request.key == "answer" ? "42" : "unknown");
}

awaitable<void> accept_one(tcp::acceptor &acceptor) {
    tcp::socket peer = co_await acceptor.async_accept(use_awaitable);
    co_await serve(std::move(peer));
}

awaitable<void> ask(tcp::socket server, tcp::endpoint address) {
    co_await server.async_connect(address, use_awaitable);
    co_await write_line(server, "GET answer");
    std::string replies;
    auto buffer = asio::dynamic_buffer(replies);
    co_await asio::async_read_until(server, buffer, "42\n", use_awaitable);
    std::fputs(replies.c_str(), stdout);
}

int main() {
    asio::io_context loop;
    tcp::acceptor acceptor(loop, {asio::ip::address_v4::loopback(), 0});
    asio::co_spawn(loop, accept_one(acceptor), asio::detached);
    asio::co_spawn(loop, ask(tcp::socket(loop), acceptor.local_endpoint()), asio::detached);
    loop.run();
}
