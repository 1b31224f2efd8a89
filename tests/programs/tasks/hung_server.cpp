// hung_server COUNT: serves that many clients of its own, each of which stalls within a message.
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/local/connect_pair.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include <cstdio>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace asio = boost::asio;
using Socket = asio::local::stream_protocol::socket;

asio::awaitable<std::string> read_message(Socket &peer) {
    unsigned char length = 0, checksum = 0;
    co_await async_read(peer, asio::buffer(&length, 1), asio::use_awaitable);
    std::string body(length, '\0');
    co_await async_read(peer, asio::buffer(body), asio::use_awaitable);
    co_await async_read(peer, asio::buffer(&checksum, 1), asio::use_awaitable);
    co_return body;
}

asio::awaitable<void> session(Socket peer, int number) {
    for (;;) {
        std::string message = co_await read_message(peer);
        printf("client %d says %s\n", number, message.c_str());
    }
}

// One in ten says nothing, one in a hundred omits the checksum, and the rest stop halfway.
std::string what_is_sent(int number) {
    return number % 10 == 0 ? "" : number % 100 == 1 ? "\5hello" : "\5hel";
}

int main(int argc, char **argv) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    asio::io_context context;
    for (int number = 0; number < (argc > 1 ? atoi(argv[1]) : 100); number++) {
        Socket client(context), peer(context);
        asio::local::connect_pair(client, peer);
        asio::write(client, asio::buffer(what_is_sent(number)));
        client.release();
        asio::co_spawn(context, session(std::move(peer), number), asio::detached);
    }
    context.poll();
    puts("serving");
    fflush(stdout);
    context.run();
}
