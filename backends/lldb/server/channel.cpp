#include "lldb/server/channel.h"

#include "target/packet.h"

#include <charconv>
#include <poll.h>
#include <sched.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ltui {
namespace {

enum : size_t {
    READ_BYTES = 64 << 10,
    LONGEST_PACKET = 64 << 20,
    CHECKSUM_DIGITS = 2,
};

constexpr int64_t LINGER_US = 500;

} // namespace

Channel::~Channel() {
    close(socket_);
}

void Channel::write(std::string_view bytes) const {
    while (!bytes.empty()) {
        ssize_t count =
            TEMP_FAILURE_RETRY(::send(socket_, bytes.data(), bytes.size(), MSG_NOSIGNAL));
        pollfd room = {socket_, POLLOUT};
        if (count < 0 && (errno != EAGAIN || TEMP_FAILURE_RETRY(poll(&room, 1, -1)) < 0)) {
            return;
        }
        bytes.remove_prefix(std::max<ssize_t>(count, 0));
    }
}

void Channel::send(std::string_view body) {
    if (body == INTERRUPT) {
        write(body);
        return;
    }
    g_autoptr(GString) packet = g_string_sized_new(body.size());
    packet_append_body(packet, body.data(), body.size());
    write({packet->str, packet->len});
}

bool Channel::fill() {
    char bytes[READ_BYTES];
    ssize_t count = TEMP_FAILURE_RETRY(recv(socket_, bytes, sizeof bytes, 0));
    input_.append(bytes, std::max<ssize_t>(count, 0));
    return count > 0 && input_.size() <= LONGEST_PACKET;
}

std::optional<std::string> Channel::take() {
    input_.erase(0, input_.find_first_of("$\x03"));
    if (input_.starts_with(INTERRUPT)) {
        input_.erase(0, INTERRUPT.size());
        return std::string(INTERRUPT);
    }
    size_t end = input_.find('#');
    if (end == input_.npos || end + CHECKSUM_DIGITS >= input_.size()) {
        return std::nullopt;
    }
    std::string body = input_.substr(1, end - 1);
    input_.erase(0, end + 1 + CHECKSUM_DIGITS);
    if (acknowledges_) {
        write("+");
    }
    return body;
}

std::optional<std::string> Channel::receive(int patience_ms) {
    pollfd source = {socket_, POLLIN};
    std::optional<std::string> body = take();
    while (!body && TEMP_FAILURE_RETRY(poll(&source, 1, patience_ms)) > 0 && fill()) {
        body = take();
    }
    return body;
}

void Channel::linger() const {
    pollfd source = {socket_, POLLIN};
    int64_t end = g_get_monotonic_time() + LINGER_US;
    while (input_.empty() && poll(&source, 1, 0) == 0 && g_get_monotonic_time() < end) {
        sched_yield();
    }
}

std::optional<std::string> Channel::ask(std::string_view body, int patience_ms) {
    send(body);
    return receive(patience_ms);
}

std::string formatted(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return text;
}

std::string from_hex(std::string_view body) {
    /* Only a body with runs needs expanding, which has a limit. */
    g_autoptr(GString) digits = g_string_new_len(body.data(), gssize(body.size()));
    if (body.find('*') != body.npos && !packet_expand(body.data(), body.size(), digits)) {
        return "";
    }
    std::string bytes(digits->len / 2, '\0');
    return hex_decode(digits->str, bytes.data(), bytes.size()) ? bytes : "";
}

uint64_t hex_number(std::string_view text) {
    uint64_t number = 0;
    std::from_chars(text.begin(), text.end(), number, 16);
    return number;
}

} // namespace ltui
