#include "lldb/server/files.h"

#include "target/packet.h"

#include <cinttypes>
#include <sys/socket.h>

namespace ltui {
namespace {

enum {
    PATIENCE_MS = 10000,
    PIECE_BYTES = 16 << 10,
    FILE_SIZE_LIMIT = 256 << 20,
};

/* What follows the F of a reply; nothing for a failure. */
std::optional<std::string> request(Channel &server, const std::string &operation) {
    std::optional<std::string> reply = server.ask("vFile:" + operation, PATIENCE_MS);
    if (!reply) {
        /* A late answer would be taken for that of LLDB's next question. */
        shutdown(server.socket(), SHUT_RDWR);
    }
    g_autoptr(GString) payload = g_string_new(nullptr);
    if (!reply || !packet_expand(reply->data(), reply->size(), payload) || payload->str[0] != 'F' ||
        payload->str[1] == '-') {
        return std::nullopt;
    }
    return std::string(payload->str + 1, payload->len - 1);
}

} // namespace

std::string read_servers_file(Channel &server, const std::string &path) {
    std::string name;
    for (unsigned char byte : path) {
        name += formatted("%02x", byte);
    }
    std::optional<std::string> opened = request(server, "open:" + name + ",0,0");
    if (!opened) {
        return "";
    }
    uint64_t file = hex_number(*opened);
    std::string contents;
    std::optional<std::string> piece;
    while (contents.size() < FILE_SIZE_LIMIT &&
           (piece = request(server, formatted("pread:%" PRIx64 ",%x,%zx", file, PIECE_BYTES,
                                              contents.size()))) &&
           hex_number(*piece) > 0) {
        contents += piece->substr(piece->find(';') + 1);
    }
    request(server, formatted("close:%" PRIx64, file));
    return piece && hex_number(*piece) == 0 ? contents : "";
}

} // namespace ltui
