/* The framing of GDB's remote protocol, and its hexadecimal. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

enum {
    /* Of a payload, before and after its runs are expanded. */
    PACKET_SIZE_LIMIT = 1 << 16,
};

typedef enum {
    PACKET_INCOMPLETE,
    PACKET_COMPLETE,
    PACKET_DAMAGED,
} PacketStatus;

/* Appends `$payload#checksum`. The payload must need no escapes. */
void packet_append(GString *output, const char *payload);
/* The same for a body as it is on the wire, which may be binary. */
void packet_append_body(GString *output, const char *body, size_t length);
/* The payload of such a body. False if it is damaged, or past the limit. */
bool packet_expand(const char *body, size_t length, GString *payload);
/* Reads the first packet of `input`, past any acknowledgements. Once it is complete, `payload`
 * holds it with runs and escapes expanded, and `used` says how many bytes it took. */
PacketStatus packet_parse(const char *input, size_t length, GString *payload, size_t *used);

/* False unless `text` is exactly `size` bytes of hexadecimal. */
bool hex_decode(const char *text, void *bytes, size_t size);
/* The same for little-endian 64-bit words. */
bool hex_decode_words(const char *text, uint64_t *words, size_t count);
void hex_append_word(GString *text, uint64_t word);

G_END_DECLS
