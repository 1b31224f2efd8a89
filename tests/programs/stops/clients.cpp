// Three tasks take turns at one line. With an argument, they then stay parked.
#include <coroutine>
#include <cstdio>
#include <deque>
#include <string>
#include <unistd.h>
#include <vector>

static std::deque<std::coroutine_handle<>> ready;

struct Task {
    struct promise_type {
        Task get_return_object() {
            return {};
        }
        std::suspend_never initial_suspend() {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
};

struct NextTurn : std::suspend_always {
    void await_suspend(std::coroutine_handle<> me) {
        ready.push_back(me);
    }
};

static int total;

static void store(const std::string &key, int turn) {
    std::vector<short> codes = {0x4142, 0x4344};
    total += turn + static_cast<int>(key.size() + codes.size()); // stores
}

static int bottom(int turn) {
    return turn;
}

static int descend(int depth, int turn) {
    return depth > 0 ? descend(depth - 1, turn) : bottom(turn);
}

static Task serve(std::string peer) {
    for (int turn = 0; turn < 3; turn++) {
        co_await NextTurn{}; // waits
        store(peer + "\x1b[2J and a long tail", turn);
        descend(2000, turn);
    }
}

int main(int count, char **) {
    for (const char *peer : {"ada", "bob", "cy"}) {
        serve(peer);
    }
    for (int left = count > 1 ? 3 : 9; left > 0; left--) {
        std::coroutine_handle<> next = ready.front();
        ready.pop_front();
        next.resume();
    }
    std::printf("served %d\n", total);
    std::fflush(stdout);
    return count > 1 ? pause() : 0;
}
