#include "program/values/scalar_text.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

enum {
    /* Between these powers of ten a float is written without an exponent. */
    SMALLEST_PLAIN_POWER = -4,
    LARGEST_PLAIN_POWER = 15,
};

void scalar_append_quoted(GString *text, const char *bytes, size_t length, char quote) {
    static const char specials[] = {'\0', '\t', '\n', '\r'};
    g_string_append_c(text, quote);
    for (size_t at = 0; at < length;) {
        gunichar character = g_utf8_get_char_validated(bytes + at, (gssize)(length - at));
        const char *special = memchr(specials, bytes[at], sizeof specials);
        if (special) {
            g_string_append_printf(text, "\\%c", "0tnr"[special - specials]);
            at++;
        } else if (!g_unichar_validate(character) || !g_unichar_isprint(character)) {
            g_string_append_printf(text, "\\x%02x", (uint8_t)bytes[at++]);
        } else {
            g_string_append(text, character == (gunichar)quote || character == '\\' ? "\\" : "");
            g_string_append_unichar(text, character);
            at += (size_t)g_unichar_to_utf8(character, NULL);
        }
    }
    g_string_append_c(text, quote);
}

void scalar_append_integer(GString *text, Wide bits, bool is_signed, unsigned base) {
    if (is_signed && (__int128)bits < 0) {
        g_string_append_c(text, '-');
        bits = -bits;
    }
    gssize start = (gssize)text->len;
    do {
        g_string_insert_c(text, start, "0123456789abcdef"[bits % base]);
        bits /= base;
    } while (bits > 0);
}

static bool reads_back(const char *digits, long double number, uint64_t size) {
    return number == (size == sizeof(float)    ? strtof(digits, NULL)
                      : size == sizeof(double) ? strtod(digits, NULL)
                                               : strtold(digits, NULL));
}

static void append_finite(GString *text, long double number, const Type *type) {
    char digits[64];
    int decimals = -1;
    do {
        snprintf(digits, sizeof digits, "%.*Le", ++decimals, number);
    } while (decimals < DECIMAL_DIG && !reads_back(digits, number, type->size));
    char *exponent = strchr(digits, 'e');
    int power = (int)strtol(exponent + 1, NULL, 10);
    if (power >= SMALLEST_PLAIN_POWER && power <= LARGEST_PLAIN_POWER) {
        g_string_append_printf(text, "%.*Lf",
                               MAX(decimals - power, type->is_rust || type->is_chapel),
                               strtold(digits, NULL));
    } else if (type->is_rust) {
        g_string_append_printf(text, "%.*se%d", (int)(exponent - digits), digits, power);
    } else {
        g_string_append(text, digits);
    }
}

static const char *append_float(const ValueReader *reader, GString *text, Value value) {
    long double number = 0;
    const char *error = value_float(reader, value, &number);
    if (!isfinite(number)) {
        g_string_append(text, isnan(number) ? "NaN" : number < 0 ? "-inf" : "inf");
    } else if (!error) {
        /* The user's locale may write a comma for the point. */
        locale_t users = uselocale(newlocale(LC_ALL_MASK, "C", NULL));
        append_finite(text, number, value.type);
        freelocale(uselocale(users));
    }
    return error;
}

/* As flags, where enumerators of one bit each make it up. */
static bool append_flags(GString *text, const Type *type, Wide bits) {
    uint32_t count = 0;
    const Enumerator *enumerators = type_enumerators(type, &count);
    g_autoptr(GString) names = g_string_new(NULL);
    for (uint32_t i = 0; i < count; i++) {
        uint64_t flag = (uint64_t)enumerators[i].value;
        if (flag & (flag - 1)) {
            return false;
        }
        if (flag & bits) {
            g_string_append_printf(names, "%s%s", names->len ? " | " : "", enumerators[i].name);
            bits &= ~(Wide)flag;
        }
    }
    g_string_append(text, bits ? "" : names->str);
    return !bits && names->len > 0;
}

static void append_character(GString *text, const Type *type, Wide bits) {
    char bytes[8] = {(char)bits};
    bool is_valid = type->size == 1 || (bits <= UINT32_MAX && g_unichar_validate((gunichar)bits));
    if (!type->is_rust || !is_valid) {
        scalar_append_integer(text, bits, type->is_signed, 10);
        g_string_append(text, is_valid ? " " : "");
    }
    if (is_valid) {
        size_t length = type->size == 1 ? 1 : (size_t)g_unichar_to_utf8((gunichar)bits, bytes);
        scalar_append_quoted(text, bytes, length, '\'');
    }
}

const char *scalar_append(const ValueReader *reader, GString *text, Value value) {
    const Type *type = value.type;
    if (type->kind == TYPE_FLOAT) {
        return append_float(reader, text, value);
    }
    const char *word = type->kind == TYPE_ENUM ? value_enum_name(reader, value).text
                       : type->kind == TYPE_INTEGER && type->size == 0 ? "()"
                                                                       : NULL;
    Wide bits = 0;
    const char *error = word ? NULL : value_bits(reader, value, &bits);
    if (error || word || (type->is_boolean && bits <= 1)) {
        g_string_append(text, word ? word : bits ? "true" : "false");
    } else if (type->is_character) {
        append_character(text, type, bits);
    } else if (type->kind == TYPE_OTHER) {
        scalar_append_integer(g_string_append(text, "0x"), bits, false, 16);
    } else if (!append_flags(text, type, bits)) {
        scalar_append_integer(text, bits, type->is_signed, 10);
    }
    return error;
}
