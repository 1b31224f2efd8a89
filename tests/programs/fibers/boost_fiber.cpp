// Fibers of Boost.Fiber that wait in each way. Two are in a deadlock, and COUNT are behind that.
#include <boost/fiber/all.hpp>
#include <cstdio>
#include <sys/prctl.h>

namespace fibers = boost::fibers;

fibers::mutex ledger, door;
fibers::recursive_mutex accounts;
fibers::timed_mutex till;
fibers::condition_variable bell;
fibers::buffered_channel<int> orders(2);
fibers::unbuffered_channel<int> replies;
fibers::barrier opening(2);

#define BODY [[gnu::noinline]] void

BODY transfer() {
    std::lock_guard first(ledger);
    std::lock_guard money(till);
    boost::this_fiber::yield();
    std::lock_guard second(accounts);
}

BODY audit() {
    std::lock_guard first(accounts);
    boost::this_fiber::yield();
    std::lock_guard second(ledger);
}

BODY queue() {
    std::lock_guard only(ledger);
}

BODY be_patient() {
    if (till.try_lock_for(std::chrono::hours(1))) {
        till.unlock();
    }
}

BODY listen_for_bell() {
    std::unique_lock lock(door);
    bell.wait(lock);
}

BODY take_order() {
    printf("%d\n", orders.value_pop());
}

BODY reply() {
    printf("%d\n", int(replies.push(1)));
}

BODY arrive() {
    printf("%d\n", opening.wait());
}

BODY doze() {
    boost::this_fiber::sleep_for(std::chrono::hours(1));
    puts("awake");
}

int main(int, char **words) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    fibers::fiber([] { boost::this_fiber::yield(); }).join();
    for (auto body : {transfer, audit, be_patient, listen_for_bell, take_order, reply, arrive}) {
        fibers::fiber(body).detach();
    }
    for (int i = 0; i < atoi(words[1]); i++) {
        fibers::fiber(queue).detach();
    }
    fibers::fiber sleeper(doze);
    boost::this_fiber::sleep_for(std::chrono::milliseconds(1));
    boost::this_fiber::yield();
    puts("parked"), fflush(stdout);
    sleeper.join();
}
