/* Stands between LLDB and a debug server, on a thread of its own, and deals with forks in LLDB's
 * place. LLDB lets every thread run while a vfork has the breakpoints lifted, and loses count of
 * them when two overlap. Here the other threads wait, and LLDB hears of no fork that it is not to
 * follow. */
#pragma once

#include "lldb/server/sites.h"
#include "lldb/server/stop_reply.h"

#include <functional>
#include <future>
#include <memory>
#include <mutex>
#include <pthread.h>

namespace ltui {

/* What the relay has seen that LLDB does not tell. */
struct RelayStatus {
    int freed_child = 0;            /* the first that a fork has let run free */
    int followed_child = 0;         /* the last */
    int slow_child = 0;             /* the first vfork's that kept the threads waiting for long */
    bool awaits_answer = false;     /* to a question that LLDB has put */
    std::optional<int> wait_status; /* once the process has ended */
};

struct RegisterValue {
    uint32_t number; /* the server's */
    uint64_t value;
};

/* The way past a hit that LLDB need not hear of. */
struct Passage {
    Address site = 0; /* 0 where it must hear of it */
    /* What the instruction there does, the new pc last. Empty where it takes a step. */
    std::vector<RegisterValue> effects;
};

class Relay {
public:
    /* `on_status` is called on the relay's thread. */
    Relay(std::unique_ptr<Channel> server, Patches &patches, bool follows_forks,
          std::function<void()> on_status);
    ~Relay();
    Relay(const Relay &) = delete;
    Relay &operator=(const Relay &) = delete;

    /* For LLDB, which closes it. */
    int client_socket() const {
        return ends_[1];
    }
    RelayStatus status() const;
    /* While it is wanted, every run is stopped, as by SIGSTOP or, under gdbserver, SIGINT. LLDB's
     * own interrupt is lost when it meets a stop from which LLDB goes on. */
    void want_interrupt(bool wanted);
    /* It is called on the relay's thread. */
    using HitJudge = std::function<Passage(const StopReply &)>;
    void set_judge(HitJudge judge);
    /* A file of the server's machine, while the process is stopped. Empty where it gives none. */
    std::string read_file(const std::string &path);

private:
    void run();
    void serve_errand(bool is_last);
    void answer(const std::optional<std::string> &body);
    void from_client(const std::string &packet);
    void from_server(const std::string &packet);
    bool serve_while_following(const ThreadStop &fork, const std::string &packet);
    void interrupt();
    void resume(const std::string &packet);
    void resume_again(const Resumption &asked, const StopReply &reply);
    void run_on_with(const std::vector<RegisterValue> &changes, const Resumption &asked,
                     const StopReply &reply);
    bool pass_hit(const StopReply &reply);
    void stopped(const StopReply &reply);
    void report(const StopReply &reply, uint64_t thread);
    void free_children(const std::vector<ThreadStop> &stops);
    bool await_vforks(const std::vector<ThreadStop> &stops);
    void follow(const ThreadStop &fork);
    void select(uint64_t process);
    void free_other_processes();
    void ended(const std::string &packet);
    void tell(const std::function<void(RelayStatus &)> &change);

    std::unique_ptr<Channel> server_;
    std::array<int, 2> ends_;
    Channel client_;
    Sites sites_;
    bool follows_forks_;
    std::function<void()> on_status_;

    RemoteThread current_;          /* of the last stop */
    std::vector<uint64_t> threads_; /* at the last stop that LLDB was told of */
    uint64_t reported_ = 0;         /* the thread that it was told of there */
    std::optional<Resumption> running_;
    std::set<uint64_t> held_; /* the threads that it leaves still, with their old reasons */
    bool interrupted_ = false;
    bool hides_forks_ = false;
    bool writes_registers_ = true;        /* or the thread would meet its breakpoint for ever */
    bool lifted_ = false;                 /* the breakpoints, for a vfork */
    std::optional<ThreadStop> following_; /* until LLDB has resumed in the child */
    /* A vfork's parent shares the breakpoints of the child that is followed, so it must wait. */
    bool holds_parent_ = false;

    std::atomic<bool> interrupt_wanted_ = false;
    int alarm_; /* an eventfd, for a change of that */
    mutable std::mutex mutex_;
    RelayStatus status_;
    HitJudge judge_;
    std::packaged_task<std::string()> errand_; /* for the relay's thread */
    bool has_ended_ = false;
    pthread_t thread_;
};

} // namespace ltui
