#include "sbpf/pubkey.h"

#include "sbpf/input.h"

#include <string.h>

enum {
    BASE = 58,
};

/* Divides the big-endian number in place, and gives the remainder. */
static unsigned divide_by_base(uint8_t *bytes, size_t size) {
    unsigned remainder = 0;
    for (size_t i = 0; i < size; i++) {
        unsigned value = remainder << 8 | bytes[i];
        bytes[i] = (uint8_t)(value / BASE);
        remainder = value % BASE;
    }
    return remainder;
}

const char *pubkey_text(Arena *arena, const uint8_t *bytes) {
    static const char digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    uint8_t key[KEY_SIZE];
    memcpy(key, bytes, sizeof key);
    g_autoptr(GString) text = g_string_new(NULL);
    size_t first = 0;
    for (; first < KEY_SIZE && key[first] == 0; first++) {
        g_string_append_c(text, digits[0]);
    }
    gssize start = (gssize)text->len;
    while (first < KEY_SIZE) {
        g_string_insert_c(text, start, digits[divide_by_base(key + first, KEY_SIZE - first)]);
        first += key[first] == 0;
    }
    return arena_string(arena, text->str);
}

bool pubkey_format(G_GNUC_UNUSED void *target, const ValueReader *reader, const Value *value,
                   NamedValue *shown) {
    static const char *const names[] = {"Pubkey", "Address", "SolPubkey", NULL};
    uint8_t key[KEY_SIZE];
    if (value->type->size != KEY_SIZE ||
        !(g_strv_contains(names, type_bare_name(value->type)) ||
          g_str_has_suffix(type_declared_name(value->type), "SolPubkey")) ||
        value_read(reader, *value, key, sizeof key)) {
        return false;
    }
    shown->text = pubkey_text(reader->arena, key);
    return true;
}
