// crowd threads|tasks COUNT idle|queue|ring: that many wait for nothing, for one lock of a
// deadlock, or each for the lock of the next.
#include "async_mutex.h"

#include <barrier>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <string>
#include <thread>
#include <unistd.h>
#include <vector>

Gate start, never;

Job idle() {
    co_await never.pass();
}

Job queue(AsyncMutex &wanted) {
    auto guard = co_await wanted.lock();
}

Job cross(AsyncMutex &own, AsyncMutex &wanted) {
    auto first = co_await own.lock();
    co_await start.pass();
    auto second = co_await wanted.lock();
}

void cross_on_thread(std::mutex *own, std::mutex *wanted, std::barrier<> *all) {
    std::lock_guard first(*own);
    all->arrive_and_wait();
    if (wanted) {
        std::lock_guard second(*wanted);
    }
    pause();
}

int main(int, char **words) {
    bool has_threads = words[1] == std::string("threads");
    int count = atoi(words[2]);
    std::string shape = words[3];
    int ring = shape == "ring" ? count : shape == "queue" ? 2 : 0;
    std::vector<std::mutex> mutexes(has_threads ? count : 0);
    std::vector<AsyncMutex> locks(ring);
    std::barrier all(has_threads ? count + 1 : 1);
    for (int i = 0; i < count; i++) {
        int next = i + 1 < ring ? i + 1 : 0;
        if (has_threads) {
            std::thread(cross_on_thread, &mutexes[i], ring ? &mutexes[next] : nullptr, &all)
                .detach();
        } else if (i < ring) {
            cross(locks[i], locks[next]);
        } else if (ring) {
            queue(locks[0]);
        } else {
            idle();
        }
    }
    start.open();
    all.arrive_and_wait();
    puts("ready");
    fflush(stdout);
    pause();
}
