#include "lldb/server/relay.h"

#include "base/thread.h"

#include <algorithm>
#include <cinttypes>
#include <poll.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

namespace ltui {
namespace {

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

Relay::Relay(std::unique_ptr<Channel> server, bool follows_forks, std::function<void()> on_news)
    : server_(std::move(server)), ends_(socket_pair()), client_(ends_[0]), sites_(*server_),
      follows_forks_(follows_forks), on_news_(std::move(on_news)) {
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
}

RelayNews Relay::news() const {
    std::lock_guard lock(mutex_);
    return news_;
}

void Relay::tell(const std::function<void(RelayNews &)> &change) {
    std::lock_guard lock(mutex_);
    change(news_);
}

void Relay::run() {
    pollfd sources[] = {{client_.socket(), POLLIN}, {server_->socket(), POLLIN}};
    for (bool connected = true; connected;) {
        if (std::optional<std::string> reply = server_->take()) {
            from_server(*reply);
        } else if (std::optional<std::string> packet = client_.take()) {
            from_client(*packet);
        } else {
            connected = TEMP_FAILURE_RETRY(poll(sources, 2, -1)) > 0 &&
                        (sources[1].revents ? server_->fill() : client_.fill());
        }
    }
    shutdown(client_.socket(), SHUT_RDWR);
}

void Relay::answer(const std::optional<std::string> &body) {
    if (body) {
        from_server(*body);
    }
}

void Relay::from_client(const std::string &packet) {
    if (following_ && serve_while_following(packet)) {
        return;
    }
    if (packet == INTERRUPT) {
        /* One that has crossed a stop on its way would be taken for the next. */
        if (running_) {
            interrupted_ = true;
            server_->send(packet);
        }
    } else if (Resumption::is_one(packet)) {
        resume(packet);
    } else if (packet.starts_with("Z0,") || packet.starts_with("z0,")) {
        answer(sites_.serve(packet));
    } else if (packet.starts_with('D') || (packet == "k" && holds_parent_)) {
        sites_.restore_code();
        free_other_processes();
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
        stopped(StopReply(packet));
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
void Relay::resume_again(const StopReply &reply) {
    std::string packet = "vCont";
    auto add = [&](const char *action, uint64_t thread) {
        packet += action + RemoteThread{current_.process, thread}.text();
    };
    for (uint64_t thread : running_->stepping) {
        add(";s:", thread);
    }
    if (running_->covers_all || running_->stepping != running_->named) {
        for (uint64_t thread : held_.empty() ? std::vector<uint64_t>{0} : reply.threads()) {
            if (!held_.contains(thread) && !running_->stepping.contains(thread)) {
                add(";c:", thread);
            }
        }
    }
    server_->send(packet);
    if (interrupted_) {
        server_->send(INTERRUPT);
    }
}

void Relay::stopped(const StopReply &reply) {
    current_ = reply.thread();
    if (reply.field("reason") == "exec") {
        free_other_processes();
        sites_.forget();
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
    if (!free_children(stops)) {
        return;
    }
    std::erase_if(stops, [](const ThreadStop &stop) { return stop.is_about_fork(); });
    if (stops.empty()) {
        resume_again(reply);
        return;
    }
    /* After an interrupt of its own, LLDB would resume without a look at the other threads. */
    report(reply, (interrupted_ ? stops.back() : stops.front()).thread);
}

void Relay::report(const StopReply &reply, uint64_t thread) {
    threads_ = reply.threads();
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

/* False if the process has ended meanwhile. */
bool Relay::free_children(const std::vector<ThreadStop> &stops) {
    bool lifted = false;
    for (const ThreadStop &stop : stops) {
        if (stop.child == 0) {
            continue;
        }
        bool shares_memory = stop.reason == "vfork";
        if (!shares_memory) {
            select(stop.child);
            sites_.lift();
        } else if (!std::exchange(lifted, true)) {
            select(current_.process);
            sites_.lift();
        }
        server_->ask(formatted("D;%" PRIx64, stop.child));
        select(current_.process);
        if (news().freed_child == 0) {
            tell([&](RelayNews &news) { news.freed_child = int(stop.child); });
            on_news_();
        }
    }
    /* The kernel holds each of these threads until its child has memory of its own. */
    for (const ThreadStop &stop : stops) {
        if (stop.reason != "vfork") {
            continue;
        }
        std::string reply =
            server_->ask("vCont;c:" + RemoteThread{current_.process, stop.thread}.text())
                .value_or("");
        if (!reply.starts_with('T')) {
            answer(reply.empty() ? std::nullopt : std::optional(reply));
            return false;
        }
    }
    if (lifted) {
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

bool Relay::serve_while_following(const std::string &packet) {
    uint64_t child = following_->child;
    bool has_switched = current_.process == child;
    if (!has_switched && packet.starts_with("z0,")) {
        client_.send("OK");
    } else if (!has_switched && packet.starts_with('D')) {
        holds_parent_ = following_->reason == "vfork";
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
        tell([&](RelayNews &news) { news.followed_child = int(child); });
        client_.send("OK");
    } else if (has_switched && Resumption::is_one(packet)) {
        /* It names the parent's threads; a stop makes LLDB learn the child's. */
        following_.reset();
        threads_ = {child};
        client_.send(stop_without_reason(current_) + formatted("threads:%" PRIx64 ";", child));
    } else {
        return false;
    }
    return true;
}

void Relay::ended(const std::string &packet) {
    running_.reset();
    int number = int(hex_number(std::string_view(packet).substr(1)) & UINT8_MAX);
    tell([&](RelayNews &news) {
        news.wait_status = packet[0] == 'X' ? W_EXITCODE(0, number) : W_EXITCODE(number, 0);
    });
    free_other_processes();
    client_.send(packet);
}

} // namespace ltui
