/* Any bytes as a stub's replies. */
#include "target/packet.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autoptr(GString) payload = g_string_new(NULL);
    size_t used = 0;
    for (size_t at = 0;
         packet_parse((const char *)data + at, size - at, payload, &used) == PACKET_COMPLETE;
         at += used) {
        g_assert(used > 0 && used <= size - at && payload->len <= PACKET_SIZE_LIMIT);
    }

    /* Few inputs have a right checksum, so each is also given one. */
    g_autofree char *body = g_strdelimit(g_strndup(size ? (const char *)data : "", size), "#", '0');
    g_autoptr(GString) wire = g_string_new(NULL);
    packet_append(wire, body);
    PacketStatus status = packet_parse(wire->str, wire->len, payload, &used);
    g_assert(status != PACKET_INCOMPLETE);
    if (status == PACKET_COMPLETE) {
        uint64_t words[12];
        hex_decode_words(payload->str, words, MIN(payload->len / 16, G_N_ELEMENTS(words)));
        g_assert(used == wire->len && (strpbrk(body, "*}") || strcmp(body, payload->str) == 0));
    }
    return 0;
}
