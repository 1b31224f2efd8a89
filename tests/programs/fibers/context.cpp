// context COUNT: that many fibers of Boost.Context wait, with a Coroutine2 and Asio's spawn. Others
// have finished or were destroyed, on stacks that a pool keeps.
#include <utility>

#include <boost/asio.hpp>
#include <boost/asio/spawn.hpp>
#include <boost/context/fiber.hpp>
#include <boost/context/pooled_fixedsize_stack.hpp>
#include <boost/coroutine2/all.hpp>
#include <cstdio>
#include <sys/prctl.h>
#include <thread>
#include <vector>

using boost::context::fiber;
using Numbers = boost::coroutines2::coroutine<int>;

[[gnu::noinline]] void checkpoint() {
    asm volatile("" ::: "memory");
}

[[gnu::noinline]] int read_request(fiber &caller, int client) {
    volatile int length = client * 10;
    caller = std::move(caller).resume(); // waits
    length = length + 1;                 // has resumed
    caller = std::move(caller).resume();
    return length; // is whole
}

[[gnu::noinline]] void serve(fiber &caller, int client) {
    volatile int request = read_request(caller, client); // serves
    checkpoint();                                        // has served
}

[[gnu::noinline]] void count_up(Numbers::push_type &yield) {
    for (int number = 0;; number++) {
        yield(number);
    }
}

[[gnu::noinline]] void doze(boost::asio::io_context &io, boost::asio::yield_context yield) {
    boost::asio::steady_timer alarm(io, std::chrono::hours(1));
    alarm.async_wait(yield);
    checkpoint();
}

int main(int count, char **words) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    auto body = [](int client) {
        return [client](fiber &&caller) {
            serve(caller, client);
            return std::move(caller);
        };
    };
    std::vector<fiber> clients, ended;
    for (int client = 1; client <= atoi(words[1]); client++) {
        clients.push_back(fiber(body(client)).resume());
    }
    fiber unstarted(body(0));
    boost::context::pooled_fixedsize_stack pool;
    for (int i = 0; i < 6; i++) {
        ended.push_back(fiber(std::allocator_arg, pool, body(-1)).resume());
    }
    for (int i = 0; i < 3; i++) {
        ended[i] = std::move(ended[i]).resume().resume();
    }
    ended.clear();
    Numbers::pull_type numbers(count_up);
    boost::asio::io_context io;
    for (int i = 0; i < 2; i++) {
        boost::asio::spawn(
            io, [&](boost::asio::yield_context yield) { doze(io, yield); }, boost::asio::detached);
        boost::asio::spawn(
            io, [](boost::asio::yield_context yield) { post(yield); }, boost::asio::detached);
    }
    io.poll();
    puts("parked"), fflush(stdout); // all parked
    if (count > 2) {
        pause();
    }
    for (int round = 0; round < 2; round++) {
        // Each round is another thread's.
        std::thread([&] {
            for (fiber &client : clients) {
                client = std::move(client).resume();
            }
        }).join();
    }
}
