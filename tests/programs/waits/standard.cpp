// A named thread for each way in which the standard library blocks.
#include <atomic>
#include <barrier>
#include <condition_variable>
#include <cstdio>
#include <future>
#include <latch>
#include <memory>
#include <mutex>
#include <semaphore>
#include <shared_mutex>
#include <thread>
#include <unistd.h>
#include <vector>

using namespace std::chrono_literals;

struct Account {
    long balance = 0;
    std::mutex mutex;
};

struct Shop {
    std::vector<Account> accounts{4};
    std::shared_mutex prices;
    std::recursive_mutex till;
    std::timed_mutex door;
    std::mutex bell_mutex;
    std::condition_variable bell;
    std::counting_semaphore<4> baskets{0};
    std::latch opening{1};
    std::barrier<> round{2};
    std::atomic<int> flag{0};
    std::atomic<long> wide{0};

    void count_till() {
        std::lock_guard guard(till);
    }
};

std::atomic<bool> is_held;

void rest() {
    is_held = true;
    std::this_thread::sleep_for(5000s);
}

void hold_more(Shop &shop) {
    std::scoped_lock both(shop.till, shop.door);
    rest();
}

void holder(Shop &shop) {
    std::unique_lock released(shop.bell_mutex);
    released.unlock();
    std::lock_guard account(shop.accounts[2].mutex);
    std::shared_lock reading(shop.prices);
    hold_more(shop); // holds
}

#define START(name)                                                                                \
    std::thread([&] {                                                                              \
        pthread_setname_np(pthread_self(), #name);                                                 \
        run_##name(*shop);                                                                         \
    }).detach()
#define WAY(name, ...)                                                                             \
    [[gnu::noinline]] void run_##name(Shop &shop) {                                                \
        __VA_ARGS__;                                                                               \
        printf("%s has returned at %p\n", #name, static_cast<void *>(&shop));                      \
    }

WAY(holder, holder(shop))
WAY(mutex, std::lock_guard guard(shop.accounts[2].mutex))
WAY(recursive, shop.count_till())
WAY(timed, (void)shop.door.try_lock_for(5000s))
WAY(writer, std::unique_lock guard(shop.prices))
WAY(condition, std::unique_lock guard(shop.bell_mutex); shop.bell.wait(guard))
WAY(semaphore, shop.baskets.acquire())
WAY(latch, shop.opening.wait())
WAY(barrier, shop.round.arrive_and_wait())
WAY(atomic, shop.flag.wait(0))
WAY(wide, shop.wide.wait(0))
WAY(future, std::promise<int> promise; auto answer = promise.get_future(); answer.wait())
WAY(join, std::thread sleeper(rest); sleeper.join())

int main() {
    auto shop = std::make_unique<Shop>();
    START(holder);
    while (!is_held) {
        std::this_thread::yield();
    }
    START(mutex), START(recursive), START(timed), START(writer), START(condition);
    START(semaphore), START(latch), START(barrier), START(atomic), START(wide), START(future);
    START(join);
    puts("ready");
    fflush(stdout);
    pause();
}
