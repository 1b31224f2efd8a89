#include "lldb/server/relay.h"

#include "base/thread.h"
#include "lldb/server/files.h"

#include <algorithm>
#include <cinttypes>
#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>
#include <utility>

namespace ltui {
namespace {

enum {
    STEP_PATIENCE_MS = 200,
    VFORK_PATIENCE_MS = 2000,
};

std::array<int, 2> socket_pair() {
    std::array<int, 2> ends = {-1, -1};
    socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data());
    return ends;
}

bool is_end(std::string_view packet) {
    return packet.starts_with('W') || packet.starts_with('X');
}

std::string stop_without_reason(RemoteThread thread) {
    return "T00thread:" + thread.text() + ";";
}

} // namespace

Relay::Relay(std::unique_ptr<Channel> server, Patches &patches, bool follows_forks,
             std::function<void()> on_status)
    : server_(std::move(server)), ends_(socket_pair()), client_(ends_[0]),
      sites_(*server_, patches), follows_forks_(follows_forks), on_status_(std::move(on_status)),
      alarm_(eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)) {
    auto start = [](void *self) -> void * {
        static_cast<Relay *>(self)->run();
        return nullptr;
    };
    thread_ = thread_start("relay", start, this);
}

Relay::~Relay() {
    shutdown(client_.socket(), SHUT_RDWR);
    shutdown(server_->socket(), SHUT_RDWR);
    pthread_join(thread_, nullptr);
    close(alarm_);
}

void Relay::want_interrupt(bool wanted) {
    interrupt_wanted_ = wanted;
    if (wanted) {
        eventfd_write(alarm_, 1);
    }
}

void Relay::set_judge(HitJudge judge) {
    std::lock_guard lock(mutex_);
    judge_ = std::move(judge);
}

std::string Relay::read_file(const std::string &path) {
    std::unique_lock lock(mutex_);
    if (has_ended_) {
        return "";
    }
    errand_ = decltype(errand_)([&] { return running_ ? "" : read_servers_file(*server_, path); });
    std::future<std::string> contents = errand_.get_future();
    lock.unlock();
    eventfd_write(alarm_, 1);
    return contents.get();
}

void Relay::serve_errand(bool is_last) {
    std::unique_lock lock(mutex_);
    has_ended_ = is_last;
    auto errand = std::move(errand_);
    lock.unlock();
    if (errand.valid()) {
        errand();
    }
}

RelayStatus Relay::status() const {
    std::lock_guard lock(mutex_);
    return status_;
}

void Relay::tell(const std::function<void(RelayStatus &)> &change) {
    std::lock_guard lock(mutex_);
    change(status_);
}

void Relay::run() {
    pollfd sources[] = {{client_.socket(), POLLIN}, {server_->socket(), POLLIN}, {alarm_, POLLIN}};
    for (bool connected = true; connected;) {
        if (std::optional<std::string> reply = server_->take()) {
            from_server(*reply);
        } else if (std::optional<std::string> packet = client_.take()) {
            from_client(*packet);
        } else if (interrupt_wanted_ && running_ && !interrupted_) {
            interrupt();
        } else if (TEMP_FAILURE_RETRY(poll(sources, 3, -1)) > 0 && sources[2].revents) {
            eventfd_t count = 0;
            eventfd_read(alarm_, &count);
            serve_errand(false);
        } else {
            connected = sources[1].revents ? server_->fill() : client_.fill();
        }
    }
    shutdown(client_.socket(), SHUT_RDWR);
    serve_errand(true);
}

/* After an interrupt of its own, LLDB continues where it was stepping, even off a breakpoint that
 * it has lifted; so a step gets time to end. */
void Relay::interrupt() {
    interrupted_ = true;
    std::optional<std::string> reply =
        !running_ || running_->stepping.empty() ? std::nullopt : server_->receive(STEP_PATIENCE_MS);
    if (reply) {
        from_server(*reply);
    } else {
        server_->send(INTERRUPT);
    }
}

void Relay::answer(const std::optional<std::string> &body) {
    if (body) {
        from_server(*body);
    }
}

void Relay::from_client(const std::string &packet) {
    if (following_ && serve_while_following(*following_, packet)) {
        return;
    }
    if (packet == INTERRUPT) {
        /* One that has crossed a stop on its way would be taken for the next. */
        if (running_ && !interrupted_) {
            interrupt();
        }
    } else if (Resumption::is_one(packet)) {
        resume(packet);
    } else if (packet.starts_with("Z0,") || packet.starts_with("z0,")) {
        tell([](RelayStatus &status) { status.awaits_answer = true; });
        std::optional<std::string> reply = sites_.serve(packet);
        tell([](RelayStatus &status) { status.awaits_answer = false; });
        answer(reply);
    } else if (packet.starts_with('D') || (packet == "k" && holds_parent_)) {
        sites_.restore_code();
        free_other_processes();
        server_->send(packet);
    } else if (packet.starts_with("_M") || packet.starts_with("_m")) {
        /* The server has its current thread make the system call. In one that has stopped halfway
         * through a fork, the two calls would get each other's results. */
        server_->ask("Hg" + RemoteThread{current_.process, reported_ ?: current_.thread}.text());
        server_->send(packet);
    } else if (packet == "jThreadsInfo" && hides_forks_) {
        client_.send("E01");
    } else if (packet == "QStartNoAckMode") {
        std::optional<std::string> reply = server_->ask(packet);
        answer(reply);
        if (reply == "OK") {
            server_->stop_acknowledging();
            client_.stop_acknowledging();
        }
    } else if (packet == "?" || packet.starts_with("qThreadStopInfo")) {
        StopReply reply(server_->ask(packet).value_or(""));
        if (packet == "?") {
            current_ = reply.thread();
            threads_ = reply.threads();
        }
        answer(!hides_forks_                      ? reply.body()
               : reply.own_stop().is_about_fork() ? stop_without_reason(reply.thread())
                                                  : reply.without_other_stops());
    } else {
        server_->send(packet);
    }
}

void Relay::from_server(const std::string &packet) {
    if (running_ && packet.starts_with('T')) {
        if (StopReply reply(packet); !pass_hit(reply)) {
            stopped(reply);
        }
    } else if (running_ && is_end(packet)) {
        ended(packet);
    } else {
        client_.send(packet);
    }
}

void Relay::resume(const std::string &packet) {
    running_ = Resumption::parse(packet);
    held_.clear();
    for (uint64_t thread : threads_) {
        if (!running_->covers_all && !running_->named.contains(thread)) {
            held_.insert(thread);
        }
    }
    server_->send(packet);
}

/* As LLDB last asked, but for the signals, which have been delivered. */
void Relay::resume_again(const Resumption &asked, const StopReply &reply) {
    std::set<uint64_t> still = held_;
    std::string packet = "vCont";
    auto add = [&](const char *action, uint64_t thread) {
        if (still.insert(thread).second) {
            packet += action + RemoteThread{current_.process, thread}.text();
        }
    };
    std::vector<uint64_t> others = still.empty() ? std::vector<uint64_t>{0} : reply.threads();
    for (uint64_t thread : asked.stepping) {
        add(";s:", thread);
    }
    if (asked.covers_all || asked.stepping != asked.named) {
        for (uint64_t thread : others) {
            add(";c:", thread);
        }
    }
    if (packet != "vCont") {
        server_->send(packet);
    }
    if (interrupted_ && !lifted_) {
        server_->send(INTERRUPT);
    }
}

/* Waits for no answer before the next packet, since each wait costs two wakings. */
void Relay::run_on_with(const std::vector<RegisterValue> &changes, const Resumption &asked,
                        const StopReply &reply) {
    for (auto [number, value] : changes) {
        server_->send(formatted("P%x=%016" PRIx64 ";thread:%" PRIx64 ";", number,
                                GUINT64_SWAP_LE_BE(value), current_.thread));
    }
    resume_again(asked, reply);
    for (size_t i = 0; i < changes.size(); i++) {
        server_->linger();
        std::optional<std::string> written = server_->receive();
        if (!written || is_end(*written)) { /* it was killed meanwhile */
            answer(written);
            return;
        }
        writes_registers_ &= written == "OK";
    }
    server_->linger();
}

/* Takes the thread past its breakpoint, and runs on. Any other that has met one meets it again. */
bool Relay::pass_hit(const StopReply &reply) {
    if (interrupted_ || interrupt_wanted_ || lifted_ || !held_.empty() || !running_ ||
        !running_->stepping.empty() || reply.field("reason") != "breakpoint") {
        return false;
    }
    std::unique_lock lock(mutex_);
    Passage passage = judge_ ? judge_(reply) : Passage{};
    lock.unlock();
    if (!passage.site || !std::ranges::all_of(reply.stops(), [](const ThreadStop &stop) {
            return stop.reason == "breakpoint";
        })) {
        return false;
    }
    current_ = reply.thread();
    if (writes_registers_ && !passage.effects.empty()) {
        run_on_with(passage.effects, *running_, reply);
        return true;
    }
    std::optional<std::string> end = sites_.step_over(passage.site, current_.text());
    if (StopReply step(end.value_or(""));
        step.field("reason") == "trace" && step.thread().thread == current_.thread) {
        resume_again(*running_, step);
    } else {
        answer(end);
    }
    return true;
}

void Relay::stopped(const StopReply &reply) {
    current_ = reply.thread();
    if (reply.field("reason") == "exec") {
        free_other_processes();
        sites_.forget();
    }
    /* No thread can stop while it waits for its vfork's child. */
    if (std::exchange(lifted_, false)) {
        sites_.lay();
    }
    hides_forks_ = reply.may_tell_of_fork();
    if (!hides_forks_ && !interrupted_) {
        report(reply, current_.thread);
        return;
    }
    std::vector<ThreadStop> stops = reply.stops();
    std::erase_if(stops, [&](const ThreadStop &stop) { return held_.contains(stop.thread); });
    auto fork = std::ranges::find_if(stops, &ThreadStop::child);
    if (follows_forks_ && fork != stops.end()) {
        follow(*fork);
        return;
    }
    free_children(stops);
    if (!await_vforks(stops)) {
        return;
    }
    std::erase_if(stops, [](const ThreadStop &stop) { return stop.is_about_fork(); });
    if (stops.empty()) {
        resume_again(running_.value_or(Resumption{}), reply);
        return;
    }
    /* After an interrupt of its own, LLDB would resume without a look at the other threads. */
    report(reply, (interrupted_ ? stops.back() : stops.front()).thread);
}

void Relay::report(const StopReply &reply, uint64_t thread) {
    threads_ = reply.threads();
    reported_ = thread;
    running_.reset();
    interrupted_ = false;
    if (thread == reply.thread().thread) {
        client_.send(hides_forks_ ? reply.without_other_stops() : reply.body());
    } else {
        from_client(formatted("qThreadStopInfo%" PRIx64, thread));
    }
}

void Relay::select(uint64_t process) {
    server_->ask(
        "Hg" +
        RemoteThread{process, process == current_.process ? current_.thread : process}.text());
}

void Relay::free_children(const std::vector<ThreadStop> &stops) {
    for (const ThreadStop &stop : stops) {
        if (stop.child == 0) {
            continue;
        }
        bool shares_memory = stop.reason == "vfork";
        if (!shares_memory) {
            select(stop.child);
            sites_.lift();
        } else if (!std::exchange(lifted_, true)) {
            select(current_.process);
            sites_.lift();
        }
        server_->ask(formatted("D;%" PRIx64, stop.child));
        select(current_.process);
        if (status().freed_child == 0) {
            tell([&](RelayStatus &status) { status.freed_child = int(stop.child); });
            on_status_();
        }
    }
}

/* The kernel holds each thread that has called vfork until its child has memory of its own. False
 * if the process has ended meanwhile. */
bool Relay::await_vforks(const std::vector<ThreadStop> &stops) {
    for (const ThreadStop &stop : stops) {
        if (stop.reason != "vfork") {
            continue;
        }
        std::optional<std::string> end = server_->ask(
            "vCont;c:" + RemoteThread{current_.process, stop.thread}.text(), VFORK_PATIENCE_MS);
        /* No server resumes more threads while one runs, so there is nothing to do but tell. */
        if (!end) {
            tell([&](RelayStatus &status) {
                status.slow_child = status.slow_child ?: int(stop.child);
            });
            on_status_();
            end = server_->receive(-1);
        }
        if (!end || !end->starts_with('T')) {
            answer(end);
            return false;
        }
    }
    if (std::exchange(lifted_, false)) {
        sites_.lay();
    }
    return true;
}

/* Those that the server holds beside the current one: a parent that has waited, and children whose
 * thread ended before it could tell of them. */
void Relay::free_other_processes() {
    std::set<uint64_t> others;
    for (std::string list = server_->ask("qfThreadInfo").value_or(""); list.starts_with('m');
         list = server_->ask("qsThreadInfo").value_or("")) {
        for (std::string_view id : split(std::string_view(list).substr(1), ',')) {
            RemoteThread other = RemoteThread::parse(id);
            if (other.process != current_.process && others.insert(other.process).second) {
                server_->ask("Hg" + other.text());
                sites_.restore_code();
            }
        }
    }
    for (uint64_t process : others) {
        server_->ask(formatted("D;%" PRIx64, process));
    }
    if (!others.empty()) {
        select(current_.process);
    }
    holds_parent_ = false;
}

/* LLDB takes up a child's id only from a fork of its own, and would lift the breakpoints of a
 * vfork's child; so it is told of a plain fork, and of no other thread. */
void Relay::follow(const ThreadStop &fork) {
    following_ = fork;
    running_.reset();
    interrupted_ = false;
    client_.send(formatted("T05thread:%s;threads:%" PRIx64 ";reason:fork;fork:%s;",
                           RemoteThread{current_.process, fork.thread}.text().c_str(), fork.thread,
                           RemoteThread{fork.child, fork.child}.text().c_str()));
}

bool Relay::serve_while_following(const ThreadStop &fork, const std::string &packet) {
    uint64_t child = fork.child;
    bool has_switched = current_.process == child;
    if (!has_switched && packet.starts_with("z0,")) {
        client_.send("OK");
    } else if (!has_switched && packet.starts_with('D')) {
        holds_parent_ = fork.reason == "vfork";
        if (holds_parent_) {
            select(current_.process);
            sites_.lift();
        }
        current_ = {child, child};
        select(child);
        if (holds_parent_) {
            sites_.lay();
        } else {
            free_other_processes();
        }
        tell([&](RelayStatus &status) { status.followed_child = int(child); });
        client_.send("OK");
    } else if (has_switched && Resumption::is_one(packet)) {
        /* It names the parent's threads; a stop makes LLDB learn the child's. */
        following_.reset();
        threads_ = {child};
        reported_ = child;
        client_.send(stop_without_reason(current_) + formatted("threads:%" PRIx64 ";", child));
    } else {
        return false;
    }
    return true;
}

void Relay::ended(const std::string &packet) {
    running_.reset();
    int number = int(hex_number(std::string_view(packet).substr(1)) & UINT8_MAX);
    tell([&](RelayStatus &status) {
        status.wait_status = packet[0] == 'X' ? W_EXITCODE(0, number) : W_EXITCODE(number, 0);
    });
    free_other_processes();
    client_.send(packet);
}

} // namespace ltui
