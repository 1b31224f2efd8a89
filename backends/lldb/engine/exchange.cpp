#include "lldb/engine/exchange.h"

#include "target/packet.h"

#include <poll.h>
#include <sys/socket.h>
#include <unistd.h>

namespace ltui {

void send_question(int socket, const char *question) {
    g_autoptr(GString) packet = g_string_new(nullptr);
    packet_append(packet, question);
    send(socket, packet->str, packet->len, MSG_NOSIGNAL);
}

std::optional<std::string> await_answer(int socket, int patience_ms) {
    g_autoptr(GString) answer = g_string_new(nullptr);
    std::string received;
    pollfd source = {socket, POLLIN};
    char letter = 0;
    size_t used = 0;
    PacketStatus status = PACKET_INCOMPLETE;
    while (status == PACKET_INCOMPLETE && TEMP_FAILURE_RETRY(poll(&source, 1, patience_ms)) > 0 &&
           recv(socket, &letter, 1, 0) == 1) {
        received += letter;
        status = packet_parse(received.data(), received.size(), answer, &used);
    }
    if (status != PACKET_COMPLETE) {
        return std::nullopt;
    }
    send(socket, "+", 1, MSG_NOSIGNAL);
    return answer->str;
}

} // namespace ltui
