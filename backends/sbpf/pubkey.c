#include "sbpf/pubkey.h"

enum {
    KEY_SIZE = 32,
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

bool pubkey_summary(const DwarfObject *object, GString *text) {
    static const char *const names[] = {"Pubkey", "Address", "SolPubkey", NULL};
    static const char digits[] = "123456789ABCDEFGHJKLMNPQRSTUVWXYZabcdefghijkmnopqrstuvwxyz";
    Dwarf_Die type = object->type;
    if (type.addr && dwarf_tag(&type) == DW_TAG_const_type) {
        die_reference(&type, DW_AT_type, &type);
    }
    const char *name = type.addr ? dwarf_diename(&type) : NULL;
    uint8_t key[KEY_SIZE];
    if (!name || !g_strv_contains(names, name) || die_type_size(&type) != KEY_SIZE ||
        object_read(object, key, sizeof key)) {
        return false;
    }
    size_t first = 0;
    for (; first < KEY_SIZE && key[first] == 0; first++) {
        g_string_append_c(text, digits[0]);
    }
    gssize start = (gssize)text->len;
    while (first < KEY_SIZE) {
        g_string_insert_c(text, start, digits[divide_by_base(key + first, KEY_SIZE - first)]);
        first += key[first] == 0;
    }
    return true;
}
