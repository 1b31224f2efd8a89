// population SEED STEPS THREADS: creates, starts, finishes and cancels coroutines at random, then
// prints how many chains of each kind are left. It does so twice, stopping at checkpoint().
#include "pools.h"
#include "task.h"

#include <barrier>
#include <cstdio>
#include <map>
#include <mutex>
#include <random>
#include <string>
#include <thread>
#include <vector>

using Spot = std::coroutine_handle<>;

#ifdef POOL
using Allocator = Pool<POOL>;
struct Pooled : OneHandle, Allocator {};
#define Task BasicTask<Pooled>
#else
struct Allocator {};
#endif

struct Detached {
    struct promise_type : Allocator {
        Detached get_return_object() {
            return {std::coroutine_handle<promise_type>::from_promise(*this)};
        }
        std::suspend_always initial_suspend() noexcept {
            return {};
        }
        std::suspend_never final_suspend() noexcept {
            return {};
        }
        void return_void() {}
        void unhandled_exception() {}
    };
    Spot handle;
};

template <int size> Task padded(Spot *spot) {
    char untouched[size];
    escape(untouched);
    co_await Park{spot};
    escape(untouched);
}

Task leaf(Spot *spot) {
    co_await Park{spot};
}

Task middle(Spot *spot) {
    co_await leaf(spot);
    co_await Park{spot};
}

Task top(Spot *spot) {
    Park park{spot}; // Named, so that it does not share its bytes with an elided frame.
    escape(&park);
    co_await park;
    co_await middle(spot);
}

Detached detached(Spot *spot) {
    char untouched[400];
    escape(untouched);
    co_await Park{spot};
    escape(untouched);
}

struct Kind {
    const char *root;
    std::vector<const char *> chains; // after each resumption but the last
    Spot (*create)(Spot *);
    int weight;
};

const Kind kinds[] = {
    {"leaf", {"leaf"}, [](Spot *spot) -> Spot { return leaf(spot).release(); }, 30},
    {"top",
     {"top", "leaf middle top", "middle top"},
     [](Spot *spot) -> Spot { return top(spot).release(); },
     60},
    {"padded<400>",
     {"padded<400>"},
     [](Spot *spot) -> Spot { return padded<400>(spot).release(); },
     30},
    {"padded<4096>",
     {"padded<4096>"},
     [](Spot *spot) -> Spot { return padded<4096>(spot).release(); },
     30},
    {"padded<200000>",
     {"padded<200000>"},
     [](Spot *spot) -> Spot { return padded<200000>(spot).release(); },
     1},
    {"detached", {"detached"}, [](Spot *spot) { return detached(spot).handle; }, 30},
};

struct Job {
    const Kind *kind;
    Spot root;
    Spot next;
    size_t resumptions = 0;

    bool finished() const {
        return resumptions > kind->chains.size();
    }
    bool gone() const {
        return finished() && kind->root == std::string("detached");
    }
    std::string description() const {
        return resumptions == 0 ? std::string("not_started ") + kind->root
               : finished()     ? std::string("finished ") + kind->root
                                : std::string("waiting ") + kind->chains[resumptions - 1];
    }
};

struct Worker {
    std::mt19937 random;
    std::vector<Job *> jobs;

    void create() {
        const Kind *kind = nullptr;
        do {
            kind = &kinds[random() % std::size(kinds)];
        } while (int(random() % 60) >= kind->weight);
        Job *job = new Job{kind, {}, {}};
        job->root = job->next = kind->create(&job->next);
        jobs.push_back(job);
    }

    void forget(size_t index) {
        delete std::exchange(jobs[index], jobs.back());
        jobs.pop_back();
    }

    void step(unsigned percent_created) {
        unsigned dice = random() % 100;
        if (jobs.empty() || dice < percent_created) {
            return create();
        }
        size_t index = random() % jobs.size();
        Job *job = jobs[index];
        if (dice >= 75) {
            job->root.destroy();
            forget(index);
        } else if (!job->finished()) {
            job->resumptions++;
#ifdef FORGETS
            std::exchange(job->next, {}).resume();
#else
            job->next.resume(); // which may leave it dangling
#endif
            if (job->gone()) {
                forget(index);
            }
        }
    }

    // Growth, a decline that merges freed blocks, and growth again into those.
    void run(int steps) {
        for (unsigned percent_created : {50, 12, 30}) {
            for (int i = 0; i < steps; i++) {
                step(percent_created);
            }
        }
    }
};

int main(int, char **argv) {
    int seed = atoi(argv[1]), steps = atoi(argv[2]);
    std::vector<Worker> workers(atoi(argv[3]));
    for (Worker &worker : workers) {
        worker.random.seed(seed++);
    }
    for (int round = 0; round < 2; round++) {
        std::barrier all_running(workers.size());
        std::vector<std::jthread> threads;
        for (size_t i = 1; i < workers.size(); i++) {
            threads.emplace_back([&, i] {
                workers[i].run(steps);
                all_running.arrive_and_wait();
            });
        }
        workers[0].run(steps);
        all_running.arrive_and_wait();
        threads.clear();

        std::map<std::string, int> counts;
        for (Worker &worker : workers) {
            for (Job *job : worker.jobs) {
                counts[job->description()]++;
            }
        }
        for (auto &[description, count] : counts) {
            printf("round %d: %d %s\n", round, count, description.c_str());
        }
        fflush(stdout);
        checkpoint();
    }
}
