// A deadlock between a thread and a coroutine. The argument is how many tasks queue behind it.
#include "async_mutex.h"

#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <thread>
#include <unistd.h>

std::mutex ledger;
AsyncMutex accounts;
Gate evening, payday;

void post_entry() {
    std::lock_guard entry(ledger); // posts
}

void transfer() {
    auto both = accounts.take();
    post_entry(); // transfers
}

Job audit() {
    std::lock_guard books(ledger);
    co_await evening.pass();
    auto all = co_await accounts.lock(); // audits
}

Job serve() {
    auto account = co_await accounts.lock(); // serves
}

Job pay_wages() {
    co_await payday.pass();
}

Job pay_rent() {
    co_await payday.pass();
}

int main(int count, char **arguments) {
    audit();
    std::thread teller(transfer);
    while (!*static_cast<volatile bool *>(&accounts.is_locked)) {
        std::this_thread::yield();
    }
    evening.open();
    for (int i = count > 1 ? atoi(arguments[1]) : 312; i > 0; i--) {
        serve();
    }
    pay_wages();
    pay_rent();
    puts("ready");
    fflush(stdout);
    pause();
    teller.detach();
}
