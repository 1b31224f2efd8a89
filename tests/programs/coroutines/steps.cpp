// Two clients that take turns in the same functions. The argument chooses another scene.
#include "task.h"

#include <stdexcept>
#include <string_view>
#include <thread>

[[gnu::noinline]] int parse(int request) {
    return work(request); // parse body
}

Task fetch(int client) {
    int sent = work(client); // fetch first
    co_await Turn{};         // fetch turn
    co_return work(sent);    // fetch last
}

EagerTask prefetch(int client) {
    int sent = work(client); // prefetch first
    co_await Turn{};         // prefetch turn
    co_return work(sent);    // prefetch last
}

Task fail() {
    co_await Turn{};
    throw std::runtime_error("refused"); // throws
}

Task session(int client) {
    co_await Turn{};                          // session first
    int request = co_await fetch(client);     // session fetch
    int reply = parse(request);               // session parse
    for (int round = 0; round < 3; round++) { // session for
        co_await Turn{};                      // session loop
    }
    // clang-format off
    reply += co_await fetch(reply); reply += co_await prefetch(reply); // session pair
    // clang-format on
    Task later = fetch(work(reply)); // session create
    reply += co_await later;         // session later
    reply += co_await prefetch(      // session spanning
        work(reply));
    try {
        co_await fail(); // session fail
    } catch (const std::runtime_error &) {
        reply = work(reply); // session caught
    }
    co_return work(reply); // session last
}

Task serve(int client) {
    int served = co_await session(client); // serve await
    co_return work(served);                // serve last
}

Task poll() {
    while (work(loop.tail) < 4) { // poll while
        co_await Turn{};
    }
    co_return 0;
}

Generator numbers(int limit) {
    for (int number = 0; number < limit; number++) { // numbers for
        work(number);                                // numbers work
        co_yield number;                             // numbers yield
    }
}

Task consume() {
    Generator source = numbers(work(2));
    int total = 0;
    while (source.owner.handle.resume(), !source.owner.handle.done()) { // consume pull
        total += work(source.owner.handle.promise().value);             // consume add
    }
    co_return total;
}

Task report() {
    co_return co_await consume(); // report await
}

struct Hop {
    std::thread &worker;

    bool await_ready() const {
        return false;
    }
    void await_suspend(std::coroutine_handle<> handle) const {
        std::thread &destination = worker;
        destination = std::thread([handle] { handle.resume(); });
    }
    void await_resume() const {}
};

Task hop(std::thread &worker) {
    co_await Hop{worker}; // hop away
    co_return work(1);    // hop landed
}

Task travel(std::thread &worker) {
    int result = co_await hop(worker); // travel await
    co_return work(result);            // travel last
}

// Rather than keep `base` in the frame, clang computes it again after each await.
template <class = void> Task tally(int client) {
    int base = client * 10;                                        // tally base
    int sum = co_await fetch(base + 1) + co_await fetch(base + 2); // tally pair
    work(sum);                                                     // tally work
    auto last = [=](int extra) -> Task {
        co_return co_await fetch(base + extra); // tally lambda
    };
    co_return co_await last(5); // tally last
}

static void run(Task task) {
    loop.post(task.owner.handle);
    loop.run();
}

int main(int count, char **arguments) {
    std::string_view scene = count > 1 ? arguments[1] : "";
    if (scene == "poll") {
        run(poll());
    } else if (scene == "generator") {
        run(report());
    } else if (scene == "tally") {
        run(tally(work(1)));
    } else if (scene == "hop") {
        std::thread worker;
        Task task = travel(worker);
        loop.post(task.owner.handle);
        loop.run();
        worker.join();
    } else if (scene == "cancel") {
        Task task = serve(1);
        loop.post(task.owner.handle);
        loop.run_one();
    } else {
        Task first = serve(1);
        Task second = serve(2);
        loop.post(first.owner.handle);
        loop.post(second.owner.handle);
        loop.run();
    }
}
