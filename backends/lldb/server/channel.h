/* One end of a connection that speaks GDB's remote protocol. Packets are their bodies as they are
 * on the wire, so that they can be passed on untouched. */
#pragma once

#include <cstdint>
#include <glib.h>
#include <optional>
#include <string>

namespace ltui {

/* The one message that is no packet. */
constexpr std::string_view INTERRUPT = "\x03";

class Channel {
public:
    /* Takes the socket. */
    explicit Channel(int socket) : socket_(socket) {}
    ~Channel();
    Channel(const Channel &) = delete;
    Channel &operator=(const Channel &) = delete;

    int socket() const {
        return socket_;
    }
    void stop_acknowledging() {
        acknowledges_ = false;
    }
    void send(std::string_view body);
    /* Reads what has come; false once the other end is gone. */
    bool fill();
    /* The next message that has been read whole. */
    std::optional<std::string> take();
    /* Waits for one; with -1, for as long as the connection lasts. */
    std::optional<std::string> receive(int patience_ms = -1);
    /* Stays awake for a message that is about to come, if it comes soon: waking a processor that
     * has gone idle takes longer than all the work on it. */
    void linger() const;
    std::optional<std::string> ask(std::string_view body, int patience_ms = -1);

private:
    void write(std::string_view bytes) const;

    int socket_;
    bool acknowledges_ = true;
    std::string input_;
};

std::string formatted(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Empty unless `body` is hexadecimal throughout. */
std::string from_hex(std::string_view body);
/* The number that `text` begins with, or 0. */
uint64_t hex_number(std::string_view text);

} // namespace ltui
