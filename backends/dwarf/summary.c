#include "dwarf/summary.h"

#include "model/variable.h"

#include <inttypes.h>
#include <string.h>

enum {
    NESTING_LIMIT = 5,
    ELEMENT_LIMIT = 32,
    TEXT_LIMIT = 200,
};

typedef struct {
    GString *text;
    SummaryHook *hook;
    int depth;
} Summary;

static const char *append_object(Summary *summary, const DwarfObject *object);

static bool is_full(const Summary *summary) {
    return summary->depth > NESTING_LIMIT || summary->text->len > VARIABLE_TEXT_LIMIT;
}

static void append_quoted(GString *text, const char *bytes, size_t length, char quote) {
    g_string_append_c(text, quote);
    for (size_t at = 0; at < length;) {
        gunichar character = g_utf8_get_char_validated(bytes + at, (gssize)(length - at));
        if (!g_unichar_validate(character) || !g_unichar_isprint(character)) {
            uint8_t byte = (uint8_t)bytes[at++];
            g_string_append_printf(text, byte == '\n' ? "\\n" : "\\x%02x", byte);
            continue;
        }
        if (character == (gunichar)quote || character == '\\') {
            g_string_append_c(text, '\\');
        }
        g_string_append_unichar(text, character);
        at += (size_t)g_unichar_to_utf8(character, NULL);
    }
    g_string_append_c(text, quote);
}

/* C's text ends at a zero byte, Rust's only at its length. */
static const char *append_text(GString *text, Sequence sequence, bool ends_at_zero) {
    char bytes[TEXT_LIMIT];
    size_t length = 0;
    for (; length < MIN(sequence.length, sizeof bytes); length++) {
        DwarfObject character = sequence_element(&sequence, length);
        const char *error = object_read(&character, &bytes[length], 1);
        if (error && length == 0) {
            return error;
        }
        if (error) {
            break;
        }
        if (ends_at_zero && bytes[length] == '\0') {
            sequence.length = length;
            break;
        }
    }
    append_quoted(text, bytes, length, '"');
    g_string_append(text, length < sequence.length ? "..." : "");
    return NULL;
}

static const char *append_wide_integer(GString *text, const DwarfObject *object) {
    unsigned __int128 number;
    const char *error = object_read(object, &number, sizeof number);
    if (error) {
        return error;
    }
    if (object_is_signed(object) && (__int128)number < 0) {
        g_string_append_c(text, '-');
        number = -number;
    }
    gssize start = (gssize)text->len;
    do {
        g_string_insert_c(text, start, (char)('0' + number % 10));
        number /= 10;
    } while (number > 0);
    return NULL;
}

static void append_float(GString *text, uint64_t bits, uint64_t size) {
    union {
        uint64_t bits;
        float narrow;
        double wide;
    } number = {.bits = bits};
    bool is_narrow = size == sizeof(float);
    char digits[G_ASCII_DTOSTR_BUF_SIZE];
    g_string_append(text, g_ascii_formatd(digits, sizeof digits, is_narrow ? "%.7g" : "%.15g",
                                          is_narrow ? number.narrow : number.wide));
}

static void append_integer(GString *text, const DwarfObject *object, uint64_t number) {
    g_string_append_printf(text, object_is_signed(object) ? "%" PRId64 : "%" PRIu64, number);
}

static const char *append_scalar(GString *text, const DwarfObject *object, Dwarf_Die *type) {
    uint64_t size = die_type_size(type);
    uint64_t encoding = die_number(type, DW_AT_encoding, 0);
    if (size == 0) {
        g_string_append(text, "()");
        return NULL;
    }
    if (size == sizeof(__int128) && encoding != DW_ATE_float && !object->bit_size) {
        return append_wide_integer(text, object);
    }
    uint64_t number;
    const char *error = object_number(object, &number);
    if (error) {
        return error;
    }
    if (encoding == DW_ATE_boolean && number <= 1) {
        g_string_append(text, number ? "true" : "false");
    } else if (encoding == DW_ATE_float) {
        append_float(text, number, size);
    } else if (encoding == DW_ATE_UTF && size <= 4 && g_unichar_validate((gunichar)number)) {
        char bytes[8];
        append_quoted(text, bytes, (size_t)g_unichar_to_utf8((gunichar)number, bytes), '\'');
    } else if (g_strcmp0(dwarf_diename(type), "char") == 0 && size == 1) {
        append_quoted(text, &(char){(char)number}, 1, '\'');
    } else {
        append_integer(text, object, number);
    }
    return NULL;
}

static const char *append_enumerator(GString *text, const DwarfObject *object, Dwarf_Die *type) {
    uint64_t number;
    const char *error = object_number(object, &number);
    if (error) {
        return error;
    }
    FOR_EACH_CHILD(enumerator, type) {
        const char *name = dwarf_diename(&enumerator);
        if (name && die_number(&enumerator, DW_AT_const_value, ~number) == number) {
            g_string_append(text, name);
            return NULL;
        }
    }
    append_integer(text, object, number);
    return NULL;
}

static const char *append_pointer(Summary *summary, const DwarfObject *object, Dwarf_Die *type) {
    uint64_t address;
    const char *error = object_number(object, &address);
    if (error) {
        return error;
    }
    DwarfObject pointee = object_pointee(object);
    const char *name = dwarf_diename(type);
    char first_byte;
    bool is_readable = address != 0 && !object_read(&pointee, &first_byte, 1);
    if (is_readable && name && name[0] == '&' && !is_full(summary)) {
        g_string_append_c(summary->text, '&');
        append_object(summary, &pointee);
        return NULL;
    }
    g_string_append_printf(summary->text, "0x%" PRIx64, address);
    if (is_readable && object_is_character(&pointee)) {
        g_string_append_c(summary->text, ' ');
        append_text(summary->text, (Sequence){pointee, UINT64_MAX, 1, true}, true);
    }
    return NULL;
}

static const char *append_sequence(Summary *summary, const Sequence *sequence, bool is_rust) {
    if (sequence->first.error) {
        return sequence->first.error;
    }
    if (sequence->is_text) {
        return append_text(summary->text, *sequence, !is_rust);
    }
    g_string_append(summary->text, is_rust ? "[" : "{");
    for (uint64_t index = 0; index < sequence->length; index++) {
        g_string_append(summary->text, index > 0 ? ", " : "");
        if (index == ELEMENT_LIMIT || is_full(summary)) {
            g_string_append_printf(summary->text, "... %" PRIu64 " in all", sequence->length);
            break;
        }
        DwarfObject element = sequence_element(sequence, index);
        append_object(summary, &element);
    }
    g_string_append(summary->text, is_rust ? "]" : "}");
    return NULL;
}

const char *summary_member_name(Dwarf_Die *member) {
    const char *name = dwarf_diename(member);
    if (name && g_str_has_prefix(name, "__") && g_ascii_isdigit(name[2])) {
        return name + 2;
    }
    return name ? name : "";
}

/* `binder` stands between a name and its value; with NULL, names are left out. */
static void append_members(Summary *summary, const DwarfObject *object, Dwarf_Die *type,
                           const char *binder) {
    const char *separator = "";
    FOR_EACH_CHILD(member, type) {
        if (!die_is_data_member(&member)) {
            continue;
        }
        g_string_append(summary->text, separator);
        separator = ", ";
        if (is_full(summary)) {
            g_string_append(summary->text, "...");
            break;
        }
        const char *name = summary_member_name(&member);
        if (binder && *name) {
            g_string_append_printf(summary->text, "%s%s", name, binder);
        }
        DwarfObject part = object_member_at(object, &member);
        append_object(summary, &part);
    }
}

static void append_struct(Summary *summary, const DwarfObject *object, Dwarf_Die *type) {
    GString *text = summary->text;
    const char *name = dwarf_diename(type);
    if (!name || !die_is_rust(type)) {
        g_string_append_c(text, '{');
        append_members(summary, object, type, " = ");
        g_string_append_c(text, '}');
        return;
    }
    /* Without type arguments; and a tuple's name is nothing else. */
    g_string_append_len(text, name, (gssize)strcspn(name, "<("));
    Dwarf_Die first;
    DwarfObject contents;
    if (!is_full(summary) && object_contents(object, &contents)) {
        g_string_append_c(text, '(');
        append_object(summary, &contents);
        g_string_append_c(text, ')');
    } else if (die_first_child(type, DW_TAG_member, &first)) {
        bool is_tuple = g_ascii_isdigit(*summary_member_name(&first));
        g_string_append(text, is_tuple ? "(" : " { ");
        append_members(summary, object, type, is_tuple ? NULL : ": ");
        g_string_append(text, is_tuple ? ")" : " }");
    }
}

static const char *append_aggregate(Summary *summary, const DwarfObject *object, Dwarf_Die *type) {
    Sequence sequence;
    if (object_sequence(object, &sequence)) {
        return append_sequence(summary, &sequence, die_is_rust(type));
    }
    DwarfObject shown = object_has_variants(object) ? object_variant(object) : *object;
    if (!shown.error && object_bare_type(&shown, type)) {
        append_struct(summary, &shown, type);
    }
    return shown.error;
}

static const char *append_by_type(Summary *summary, const DwarfObject *object) {
    Dwarf_Die type;
    switch (object_bare_type(object, &type)) {
    case DW_TAG_base_type:
        return append_scalar(summary->text, object, &type);
    case DW_TAG_enumeration_type:
        return append_enumerator(summary->text, object, &type);
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
        return append_pointer(summary, object, &type);
    case DW_TAG_array_type:
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
    case DW_TAG_union_type:
        return append_aggregate(summary, object, &type);
    default:
        return "<unknown type>";
    }
}

static const char *append_object(Summary *summary, const DwarfObject *object) {
    const char *error = object->error;
    if (!error && !(summary->hook && summary->hook(object, summary->text))) {
        summary->depth++;
        error = append_by_type(summary, object);
        summary->depth--;
    }
    g_string_append(summary->text, error ? error : "");
    return error;
}

const char *summary_append(GString *text, const DwarfObject *object, SummaryHook *hook) {
    return append_object(&(Summary){.text = text, .hook = hook}, object);
}
