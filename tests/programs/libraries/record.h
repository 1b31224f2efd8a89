// A program's own record of who awaits whom. Each coroutine keeps a Record in its frame.
#pragma once

#include <chrono>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>
#include <mutex>
#include <string>
#include <thread>

// A Record's address, inverted so that no search for pointers is helped by it.
enum class Id : uintptr_t {
    nobody = ~uintptr_t{}
};

constexpr int INSTANCES = 3; // of each scene, so that a link to the wrong instance shows

class Record {
public:
    [[gnu::noinline]] Record(const char *name, Id awaiter) {
        std::lock_guard guard(lock);
        living[*this] = {name, awaiter};
    }
    Record(const Record &) = delete;
    [[gnu::noinline]] ~Record() {
        std::lock_guard guard(lock);
        living.erase(*this);
    }
    operator Id() const {
        return Id(~reinterpret_cast<uintptr_t>(this));
    }

    static void print_all() {
        std::lock_guard guard(lock);
        for (auto &[id, entry] : living) {
            printf("record %lx %s %lx\n", ~uintptr_t(id), entry.first, ~uintptr_t(entry.second));
        }
        fflush(stdout);
    }

private:
    static inline std::mutex lock;
    static inline std::map<Id, std::pair<const char *, Id>> living;
};

extern "C" [[gnu::noinline]] inline void checkpoint() {
    asm volatile("" : : : "memory");
}

inline int threads_awake() {
    int count = 0;
    for (auto &task : std::filesystem::directory_iterator("/proc/self/task")) {
        std::string status;
        std::getline(std::ifstream(task.path() / "stat"), status);
        count += status.find(") S ") == std::string::npos;
    }
    return count;
}

// Prints the records and calls checkpoint(), once every other thread has gone to sleep.
inline void report_when_idle() {
    std::thread([] {
        for (int calm = 0; calm < 10; calm = threads_awake() == 1 ? calm + 1 : 0) {
            std::this_thread::sleep_for(std::chrono::milliseconds(5));
        }
        Record::print_all();
        checkpoint();
        _Exit(0);
    }).detach();
}
