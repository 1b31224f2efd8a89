#include "target/packet.h"

#include <inttypes.h>
#include <string.h>

enum {
    RUN_LENGTH_BIAS = 29,
    ESCAPE_MASK = 0x20,
    TRAILER_SIZE = 3, /* #xx */
};

static uint8_t checksum(const char *bytes, size_t length) {
    uint8_t sum = 0;
    for (size_t i = 0; i < length; i++) {
        sum += (uint8_t)bytes[i];
    }
    return sum;
}

void packet_append_body(GString *output, const char *body, size_t length) {
    g_string_append_c(output, '$');
    g_string_append_len(output, body, (gssize)length);
    g_string_append_printf(output, "#%02x", checksum(body, length));
}

void packet_append(GString *output, const char *payload) {
    packet_append_body(output, payload, strlen(payload));
}

bool packet_expand(const char *body, size_t length, GString *payload) {
    g_string_truncate(payload, 0);
    for (size_t at = 0; at < length && payload->len <= PACKET_SIZE_LIMIT; at++) {
        char first = body[at];
        if (first != '*' && first != '}') {
            g_string_append_c(payload, first);
            continue;
        }
        if (++at == length) {
            return false;
        }
        if (first == '}') {
            g_string_append_c(payload, (char)(body[at] ^ ESCAPE_MASK));
            continue;
        }
        int repeats = (uint8_t)body[at] - RUN_LENGTH_BIAS;
        if (payload->len == 0 || repeats < 1) {
            return false;
        }
        for (char repeated = payload->str[payload->len - 1]; repeats > 0; repeats--) {
            g_string_append_c(payload, repeated);
        }
    }
    return payload->len <= PACKET_SIZE_LIMIT;
}

PacketStatus packet_parse(const char *input, size_t length, GString *payload, size_t *used) {
    size_t start = 0;
    while (start < length && input[start] == '+') {
        start++;
    }
    if (start < length && input[start] != '$') {
        return PACKET_DAMAGED;
    }
    const char *end = start < length ? memchr(input + start, '#', length - start) : NULL;
    if (!end || (size_t)(end - input) + TRAILER_SIZE > length) {
        return !end && length > PACKET_SIZE_LIMIT ? PACKET_DAMAGED : PACKET_INCOMPLETE;
    }
    const char *body = input + start + 1;
    size_t body_length = (size_t)(end - body);
    uint8_t stated;
    if (!hex_decode((const char[]){end[1], end[2], '\0'}, &stated, 1) ||
        stated != checksum(body, body_length) || !packet_expand(body, body_length, payload)) {
        return PACKET_DAMAGED;
    }
    *used = (size_t)(end - input) + TRAILER_SIZE;
    return PACKET_COMPLETE;
}

bool hex_decode(const char *text, void *bytes, size_t size) {
    if (strlen(text) != 2 * size) {
        return false;
    }
    for (size_t i = 0; i < size; i++) {
        int high = g_ascii_xdigit_value(text[2 * i]);
        int low = g_ascii_xdigit_value(text[2 * i + 1]);
        if (high < 0 || low < 0) {
            return false;
        }
        ((uint8_t *)bytes)[i] = (uint8_t)(high << 4 | low);
    }
    return true;
}

bool hex_decode_words(const char *text, uint64_t *words, size_t count) {
    if (!hex_decode(text, words, count * sizeof *words)) {
        return false;
    }
    for (size_t i = 0; i < count; i++) {
        words[i] = GUINT64_FROM_LE(words[i]);
    }
    return true;
}

void hex_append_word(GString *text, uint64_t word) {
    g_string_append_printf(text, "%016" PRIx64, (uint64_t)GUINT64_SWAP_LE_BE(word));
}
