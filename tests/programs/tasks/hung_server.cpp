// hung_server COUNT: serves that many clients of its own, each of which stalls within a message.
#include <utility>

#include <boost/asio/co_spawn.hpp>
#include <boost/asio/detached.hpp>
#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read.hpp>
#include <boost/asio/write.hpp>

#include <csignal>
#include <cstdio>
#include <sys/prctl.h>
#include <sys/resource.h>

namespace asio = boost::asio;
using asio::ip::tcp;

asio::awaitable<std::string> read_message(tcp::socket &peer) {
    unsigned char length = 0, checksum = 0;
    co_await async_read(peer, asio::buffer(&length, 1), asio::use_awaitable);
    std::string body(length, '\0');
    co_await async_read(peer, asio::buffer(body), asio::use_awaitable);
    co_await async_read(peer, asio::buffer(&checksum, 1), asio::use_awaitable);
    co_return body;
}

asio::awaitable<void> session(tcp::socket peer, int number) {
    for (;;) {
        std::string message = co_await read_message(peer);
        printf("client %d says %s\n", number, message.c_str());
    }
}

// One in ten says nothing, one in a hundred omits the checksum, and the rest stop halfway.
std::string what_is_sent(int number) {
    return number % 10 == 0 ? "" : number % 100 == 1 ? "\5hello" : "\5hel";
}

[[noreturn]] void run_clients(tcp::endpoint server, int count) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    asio::io_context context;
    for (int number = 0; number <= count; number++) {
        tcp::socket client(context);
        client.connect(server);
        asio::write(client, asio::buffer(what_is_sent(number)));
        client.release();
    }
    pause();
    _exit(0);
}

int main(int argc, char **argv) {
    int count = argc > 1 ? atoi(argv[1]) : 100;
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    rlimit files;
    getrlimit(RLIMIT_NOFILE, &files);
    files.rlim_cur = files.rlim_max;
    setrlimit(RLIMIT_NOFILE, &files);

    asio::io_context context;
    tcp::acceptor acceptor(context, {asio::ip::address_v4::loopback(), 0});
    if (fork() == 0) {
        run_clients(acceptor.local_endpoint(), count);
    }
    for (int number = 0; number < count; number++) {
        asio::co_spawn(context, session(acceptor.accept(), number), asio::detached);
    }
    acceptor.accept(); // The extra client connects once the others have sent their bytes.
    context.poll();
    puts("serving");
    fflush(stdout);
    context.run();
}
