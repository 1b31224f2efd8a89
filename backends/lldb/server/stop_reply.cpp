#include "lldb/server/stop_reply.h"

#include "lldb/server/channel.h"

#include <cinttypes>
#include <jansson.h>

namespace ltui {
namespace {

constexpr size_t HEAD_SIZE = 3; /* "T" and a signal */
constexpr std::string_view FORK_IN_HEX = "666f726b";
constexpr std::string_view OTHER_STOPS = "jstopinfo";

} // namespace

std::vector<std::string_view> split(std::string_view text, char separator) {
    std::vector<std::string_view> parts;
    while (!text.empty()) {
        parts.push_back(text.substr(0, text.find(separator)));
        text.remove_prefix(std::min(parts.back().size() + 1, text.size()));
    }
    return parts;
}

RemoteThread RemoteThread::parse(std::string_view text) {
    if (!text.starts_with('p')) {
        return {0, hex_number(text)};
    }
    size_t dot = text.find('.');
    return {hex_number(text.substr(1)), dot == text.npos ? 0 : hex_number(text.substr(dot + 1))};
}

std::string RemoteThread::text() const {
    return (process ? formatted("p%" PRIx64 ".", process) : "") +
           (thread ? formatted("%" PRIx64, thread) : "-1");
}

std::string_view StopReply::field(std::string_view name) const {
    std::string_view fields = std::string_view(body_).substr(std::min(HEAD_SIZE, body_.size()));
    for (size_t at = fields.find(name); at != fields.npos; at = fields.find(name, at + 1)) {
        std::string_view rest = fields.substr(at + name.size());
        if ((at == 0 || fields[at - 1] == ';') && rest.starts_with(':')) {
            return rest.substr(1, rest.find(';') - 1);
        }
    }
    return {};
}

std::vector<uint64_t> StopReply::threads() const {
    std::vector<uint64_t> listed;
    for (std::string_view id : split(field("threads"), ',')) {
        listed.push_back(RemoteThread::parse(id).thread);
    }
    return listed;
}

ThreadStop StopReply::own_stop() const {
    /* gdbserver has these fields, and no "reason". */
    for (const char *reason : {"fork", "vfork", "vforkdone"}) {
        if (std::string_view child = field(reason); child.data()) {
            return {thread().thread, reason, RemoteThread::parse(child).process};
        }
    }
    return {thread().thread, std::string(field("reason"))};
}

std::vector<ThreadStop> StopReply::stops() const {
    std::vector<ThreadStop> all = {own_stop()};
    std::string text = from_hex(field(OTHER_STOPS));
    json_auto_t *list = json_loadb(text.data(), text.size(), 0, nullptr);
    for (size_t i = 0; i < json_array_size(list); i++) {
        json_int_t id = 0;
        const char *reason = nullptr;
        const char *description = "";
        if (json_unpack(json_array_get(list, i), "{s:I, s:s, s?s}", "tid", &id, "reason", &reason,
                        "description", &description) == 0 &&
            uint64_t(id) != all[0].thread) {
            ThreadStop &stop = all.emplace_back(ThreadStop{uint64_t(id), reason});
            stop.child = stop.is_about_fork() ? g_ascii_strtoull(description, nullptr, 10) : 0;
        }
    }
    return all;
}

bool StopReply::may_tell_of_fork() const {
    return own_stop().is_about_fork() || field(OTHER_STOPS).find(FORK_IN_HEX) != body_.npos;
}

std::string StopReply::without_other_stops() const {
    std::string rest = body_;
    if (std::string_view value = field(OTHER_STOPS); value.data()) {
        size_t label = OTHER_STOPS.size() + 1;
        rest.erase(value.data() - body_.data() - label, label + value.size() + 1);
    }
    return rest;
}

bool Resumption::is_one(std::string_view packet) {
    return packet.starts_with("vCont;") ||
           (!packet.empty() && std::string_view("cCsS").find(packet[0]) != packet.npos);
}

Resumption Resumption::parse(std::string_view packet) {
    Resumption resumption;
    if (packet.starts_with("vCont;")) {
        packet.remove_prefix(packet.find(';') + 1);
    }
    for (std::string_view action : split(packet, ';')) {
        size_t colon = action.find(':');
        uint64_t id =
            colon == action.npos ? 0 : RemoteThread::parse(action.substr(colon + 1)).thread;
        if (id == 0) {
            resumption.covers_all = true;
            continue;
        }
        resumption.named.insert(id);
        if (g_ascii_tolower(action[0]) == 's') {
            resumption.stepping.insert(id);
        }
    }
    return resumption;
}

} // namespace ltui
