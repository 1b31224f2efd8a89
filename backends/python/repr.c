#include "python/repr.h"

#include "python/items.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    NESTING_LIMIT = 24,
    INSTANCE_NESTING_LIMIT = 3, /* most objects lead to all others */
    DIGIT_LIMIT = 480,          /* about the 4,300 decimal places that Python itself prints */
    BILLION = 1000 * 1000 * 1000,
    SIGNIFICANT_LIMIT = 17,
};

typedef struct {
    Python *python;
    GString *text;
    size_t limit;
    Address open[NESTING_LIMIT]; /* the objects that this one is written within */
    int depth;
    int instance_depth;
} Writer;

static const char DAMAGED[] = "it is damaged";

static const char *append_object(Writer *writer, Address object);

static size_t room(const Writer *writer) {
    return writer->limit - MIN(writer->text->len, writer->limit);
}

void repr_append_real(GString *text, double number, bool adds_point) {
    if (!isfinite(number)) {
        g_string_append(text, isnan(number) ? "nan" : number < 0 ? "-inf" : "inf");
        return;
    }
    char shortest[G_ASCII_DTOSTR_BUF_SIZE];
    for (int places = 0; places < SIGNIFICANT_LIMIT; places++) {
        char format[16];
        g_snprintf(format, sizeof format, "%%.%de", places);
        if (g_ascii_strtod(g_ascii_formatd(shortest, sizeof shortest, format, number), NULL) ==
            number) {
            break;
        }
    }
    int point = (int)strtol(strchr(shortest, 'e') + 1, NULL, 10) + 1;
    if (point < -3 || point >= SIGNIFICANT_LIMIT) {
        g_string_append(text, shortest);
        return;
    }
    g_string_append(text, signbit(number) ? "-" : "");
    g_string_append_len(text, "0.000", point > 0 ? 0 : 2 - point);
    int written = 0;
    for (const char *at = shortest; *at != 'e' || written < point; at += *at != 'e') {
        if (*at != '-' && *at != '.') {
            g_string_append(text, point > 0 && written == point ? "." : "");
            g_string_append_c(text, *at == 'e' ? '0' : *at);
            written++;
        }
    }
    g_string_append(text, adds_point && written == point ? ".0" : "");
}

static void append_complex(Writer *writer, Address object) {
    double parts[2];
    python_read(writer->python, object + OBJECT_BODY, parts, sizeof parts);
    bool has_real = parts[0] != 0 || signbit(parts[0]);
    if (has_real) {
        g_string_append_c(writer->text, '(');
        repr_append_real(writer->text, parts[0], false);
        g_string_append(writer->text, signbit(parts[1]) && !isnan(parts[1]) ? "" : "+");
    }
    repr_append_real(writer->text, parts[1], false);
    g_string_append(writer->text, has_real ? "j)" : "j");
}

static const char *append_integer(Writer *writer, Address object) {
    Digits digits = digits_of(writer->python, object);
    uint32_t all[DIGIT_LIMIT];
    if (digits.count > DIGIT_LIMIT) {
        g_string_append_printf(writer->text, "<int of about %" PRIu64 " bits>",
                               digits.count * DIGIT_BITS);
        return python_int(writer->python, digits.start + (digits.count - 1) * sizeof *all)
                   ? NULL
                   : DAMAGED;
    }
    if (!python_read(writer->python, digits.start, all, digits.count * sizeof *all)) {
        return DAMAGED;
    }
    g_string_append(writer->text, digits.is_negative ? "-" : "");
    gssize start = (gssize)writer->text->len;
    do {
        uint64_t rest = 0;
        for (uint64_t i = digits.count; i-- > 0;) {
            if (all[i] >> DIGIT_BITS) {
                return DAMAGED;
            }
            rest = rest << DIGIT_BITS | all[i];
            all[i] = (uint32_t)(rest / BILLION);
            rest %= BILLION;
        }
        while (digits.count > 0 && all[digits.count - 1] == 0) {
            digits.count--;
        }
        char group[16];
        g_snprintf(group, sizeof group, "%0*u", digits.count ? 9 : 1, (unsigned)rest);
        g_string_insert(writer->text, start, group);
    } while (digits.count > 0);
    return NULL;
}

static bool is_printable(gunichar character) {
    switch (g_unichar_type(character)) {
    case G_UNICODE_CONTROL:
    case G_UNICODE_FORMAT:
    case G_UNICODE_SURROGATE:
    case G_UNICODE_PRIVATE_USE:
    case G_UNICODE_UNASSIGNED:
    case G_UNICODE_LINE_SEPARATOR:
    case G_UNICODE_PARAGRAPH_SEPARATOR:
    case G_UNICODE_SPACE_SEPARATOR:
        return character == ' ';
    default:
        return true;
    }
}

static const char *append_characters(Writer *writer, Address object, Kind kind) {
    GString *text = writer->text;
    Characters characters = characters_of(writer->python, object);
    uint64_t count = MIN(characters.length, room(writer));
    g_autofree gunichar *all = characters_read(writer->python, characters, count);
    if (!all) {
        return DAMAGED;
    }
    bool has_single = false;
    bool has_double = false;
    for (uint64_t i = 0; i < count; i++) {
        has_single |= all[i] == '\'';
        has_double |= all[i] == '"';
    }
    char quote = has_single && !has_double ? '"' : '\'';
    g_string_append_printf(text, "%s%c", kind == KIND_STR ? "" : "b", quote);
    for (uint64_t i = 0; i < count; i++) {
        gunichar one = all[i];
        if (one == (gunichar)quote || one == '\\' || (one == '\'' && kind == KIND_BYTEARRAY)) {
            g_string_append_printf(text, "\\%c", (char)one);
        } else if (one == '\t' || one == '\n' || one == '\r') {
            g_string_append(text, one == '\t' ? "\\t" : one == '\n' ? "\\n" : "\\r");
        } else if (is_printable(one) && (kind == KIND_STR || one < 0x80)) {
            g_string_append_unichar(text, one);
        } else {
            g_string_append_printf(text,
                                   one < 0x100     ? "\\x%02x"
                                   : one < 0x10000 ? "\\u%04x"
                                                   : "\\U%08x",
                                   one);
        }
    }
    g_string_append_printf(text, "%c%s", quote, count < characters.length ? "..." : "");
    return NULL;
}

static bool is_open(const Writer *writer) {
    for (int i = 0; i < writer->depth - 1; i++) {
        if (writer->open[i] == writer->open[writer->depth - 1]) {
            return true;
        }
    }
    return false;
}

/* False, after "...", where no more is to be written. */
static bool begin_item(Writer *writer, uint64_t index) {
    g_string_append(writer->text, index > 0 ? ", " : "");
    bool goes_on = room(writer) > 0 && writer->depth < NESTING_LIMIT && !is_open(writer);
    g_string_append(writer->text, goes_on ? "" : "...");
    return goes_on;
}

/* `names` is a named tuple's; else 0. */
static void append_items(Writer *writer, Items items, Address names) {
    Python *python = writer->python;
    while (items.taken < items.count && !items.error && begin_item(writer, items.taken)) {
        const char *name = object_name(python, tuple_item(python, names, items.taken));
        if (!items_next(python, &items)) {
            g_string_append_printf(writer->text, "<%s>", items.error);
            return;
        }
        if (kind_has_keys(items.kind)) {
            append_object(writer, items.key);
            g_string_append(writer->text, ": ");
        } else if (name) {
            g_string_append_printf(writer->text, "%s=", name);
        }
        append_object(writer, items.value);
    }
}

static const char *short_name(const Class *class) {
    const char *dot = strrchr(class->name, '.');
    return dot ? dot + 1 : class->name;
}

static const char *append_container(Writer *writer, Address object, const Class *class) {
    Items items = items_of(writer->python, object);
    if (items.error) {
        return items.error;
    }
    Kind kind = class->kind;
    bool is_set = kind == KIND_SET || kind == KIND_FROZENSET;
    bool is_named = !class->is_builtin || kind == KIND_DEQUE || kind == KIND_FROZENSET ||
                    kind == KIND_ORDERED_DICT || (is_set && items.count == 0);
    Address names = kind == KIND_TUPLE && is_named
                        ? class_attribute(writer->python, class->address, "_fields")
                        : 0;
    const char *brackets = names || (is_set && items.count == 0)     ? ""
                           : kind == KIND_TUPLE                      ? "()"
                           : kind == KIND_LIST || kind == KIND_DEQUE ? "[]"
                                                                     : "{}";
    if (is_named) {
        g_string_append_printf(writer->text, "%s(", short_name(class));
    }
    g_string_append_printf(writer->text, "%.1s", brackets);
    append_items(writer, items, names);
    bool is_lone = kind == KIND_TUPLE && !names && items.count == 1 && !is_open(writer);
    g_string_append_printf(writer->text, "%s%s%s", is_lone ? "," : "", brackets + !!*brackets,
                           is_named ? ")" : "");
    return NULL;
}

static void append_instance(Writer *writer, Address object, const Class *class) {
    g_autoptr(GArray) attributes = g_array_new(false, false, sizeof(Attribute));
    const char *error = attributes_list(writer->python, object, room(writer) / 2 + 1, attributes);
    if (attributes->len == 0 && !error) {
        g_string_append_printf(writer->text, "<%s object at 0x%" PRIx64 ">", class->name, object);
        return;
    }
    g_string_append_printf(writer->text, "%s(", short_name(class));
    bool is_deep = ++writer->instance_depth > INSTANCE_NESTING_LIMIT;
    g_string_append(writer->text, is_deep ? "..." : "");
    for (guint i = 0; !is_deep && i < attributes->len && begin_item(writer, i); i++) {
        const Attribute *attribute = &g_array_index(attributes, Attribute, i);
        g_string_append_printf(writer->text, "%s=", attribute->name);
        append_object(writer, attribute->value);
    }
    writer->instance_depth--;
    if (error) {
        g_string_append_printf(writer->text, "%s<%s>", attributes->len ? ", " : "", error);
    }
    g_string_append_c(writer->text, ')');
}

static const char *name_at(Python *python, Address place) {
    return object_name(python, python_word(python, place)) ?: "?";
}

static void append_class(Writer *writer, Address type) {
    Python *python = writer->python;
    const Class *class = class_at(python, type);
    Address dict = python_word(python, type + python->at.type_dict);
    const char *module = class->flags & CLASS_IS_ON_HEAP
                             ? object_name(python, dict_find(python, dict, "__module__"))
                             : NULL;
    if (module && !g_str_equal(module, "builtins")) {
        g_string_append_printf(writer->text, "<class '%s.%s'>", module,
                               name_at(python, type + python->at.type_qualified_name));
    } else {
        g_string_append_printf(writer->text, "<class '%s'>", class->name);
    }
}

/* A range or a slice: a start, a stop and a step. */
static void append_bounds(Writer *writer, Address object, const Class *class) {
    int64_t step = 0;
    object_integer(writer->python, object_member(writer->python, object, 2), &step);
    g_string_append_printf(writer->text, "%s(", class->name);
    for (uint64_t i = 0;
         i < (class->kind == KIND_RANGE && step == 1 ? 2 : 3) && begin_item(writer, i); i++) {
        append_object(writer, object_member(writer->python, object, i));
    }
    g_string_append_c(writer->text, ')');
}

static void append_callable(Writer *writer, Address object, const Class *class) {
    Python *python = writer->python;
    const Layout *at = &python->at;
    Address first = object_member(python, object, 0);
    if (class->kind == KIND_FUNCTION) {
        g_string_append_printf(writer->text, "<function %s at 0x%" PRIx64 ">",
                               name_at(python, object + at->function_name), object);
    } else if (class->kind == KIND_METHOD) {
        bool has_name = kind_of(python, first) == KIND_FUNCTION;
        g_string_append_printf(writer->text, "<bound method %s of ",
                               has_name ? name_at(python, first + at->function_name) : "?");
        if (begin_item(writer, 0)) {
            append_object(writer, python_word(python, object + at->method_self));
        }
        g_string_append_c(writer->text, '>');
    } else {
        const char *name = python_c_name(python, python_word(python, first)) ?: "?";
        Address self = python_word(python, object + at->builtin_self);
        if (!self || kind_of(python, self) == KIND_MODULE) {
            g_string_append_printf(writer->text, "<built-in function %s>", name);
        } else {
            g_string_append_printf(writer->text,
                                   "<built-in method %s of %s object at 0x%" PRIx64 ">", name,
                                   class_of(python, self)->name, self);
        }
    }
}

static bool append_enum(Writer *writer, Address object, const Class *class) {
    Python *python = writer->python;
    Address value = class->is_builtin ? 0 : attribute_of(python, object, "_value_");
    const char *name = value ? object_name(python, attribute_of(python, object, "_name_")) : NULL;
    if (name) {
        g_string_append_printf(writer->text, "<%s.%s: ", class->name, name);
        if (begin_item(writer, 0)) {
            append_object(writer, value);
        }
        g_string_append_c(writer->text, '>');
    }
    return name != NULL;
}

static const char *append_by_kind(Writer *writer, Address object, const Class *class) {
    Python *python = writer->python;
    GString *text = writer->text;
    const char *error = NULL;
    double real = 0;
    switch (class->kind) {
    case KIND_NONE:
        g_string_append(text, "None");
        break;
    case KIND_CONSTANT:
        g_string_append(text, *class->name == 'e' ? "Ellipsis" : "NotImplemented");
        break;
    case KIND_BOOL:
        g_string_append(text, digits_of(python, object).count ? "True" : "False");
        break;
    case KIND_INT:
        return append_integer(writer, object);
    case KIND_FLOAT:
        object_real(python, object, &real);
        repr_append_real(text, real, true);
        break;
    case KIND_COMPLEX:
        append_complex(writer, object);
        break;
    case KIND_STR:
    case KIND_BYTES:
        return append_characters(writer, object, class->kind);
    case KIND_BYTEARRAY:
        g_string_append_printf(text, "%s(", class->name);
        error = append_characters(writer, object, class->kind);
        g_string_append_c(text, ')');
        break;
    case KIND_RANGE:
    case KIND_SLICE:
        append_bounds(writer, object, class);
        break;
    case KIND_TYPE:
        append_class(writer, object);
        break;
    case KIND_MODULE:
        g_string_append_printf(text, "<module '%s'>",
                               object_name(python, attribute_of(python, object, "__name__"))
                                   ?: "?");
        break;
    case KIND_EXCEPTION:
        g_string_append_printf(text, "%s(", short_name(class));
        append_items(writer,
                     items_of(python, python_word(python, object + python->at.exception_arguments)),
                     0);
        g_string_append_c(text, ')');
        break;
    case KIND_FUNCTION:
    case KIND_METHOD:
    case KIND_BUILTIN:
        append_callable(writer, object, class);
        break;
    case KIND_GENERATOR:
        g_string_append_printf(text, "<%s object %s at 0x%" PRIx64 ">", class->name,
                               name_at(python, object + python->at.generator_name), object);
        break;
    default:
        append_instance(writer, object, class);
    }
    return error;
}

static const char *append_object(Writer *writer, Address object) {
    gsize start = writer->text->len;
    const Class *class = class_of(writer->python, object);
    const char *error = NULL;
    writer->open[writer->depth++] = object;
    if (class->kind == KIND_DAMAGED) {
        error = arena_printf(python_arena(writer->python), "no object is at 0x%" PRIx64, object);
    } else if (!append_enum(writer, object, class)) {
        error = kind_has_items(class->kind) ? append_container(writer, object, class)
                                            : append_by_kind(writer, object, class);
    }
    writer->depth--;
    if (error) {
        g_string_append_printf(g_string_truncate(writer->text, start), "<%s>", error);
    }
    return error;
}

const char *repr_append(Python *python, GString *text, Address object, size_t limit) {
    return append_object(&(Writer){python, text, limit}, object);
}
