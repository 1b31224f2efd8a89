#include "program/values/summary.h"

#include "program/demangle.h"
#include "program/kernel/process.h"
#include "program/values/dynamic_type.h"
#include "program/values/object_model.h"
#include "program/values/scalar_text.h"
#include "program/values/sockets.h"

#include <inttypes.h>
#include <string.h>

enum {
    NESTING_LIMIT = 100,
};

typedef struct {
    size_t length;
    uint64_t elements;
    int depth;
} Limits;

static const Limits LIMITS[] = {
    [SUMMARY_BRIEF] = {VARIABLE_TEXT_LIMIT, 32, 6},
    [SUMMARY_WHOLE] = {1 << 20, UINT64_MAX, 24},
};

typedef struct {
    const ValueReader *reader;
    GString *text;
    Limits limits;
    int depth;
    int nesting; /* counts wrappers and bases too, which damage can make endless */
} Writer;

static const char *append_value(Writer *writer, Value value);

static bool is_full(const Writer *writer) {
    return writer->depth > writer->limits.depth || writer->text->len > writer->limits.length;
}

static size_t room(const Writer *writer) {
    return writer->limits.length - MIN(writer->text->len, writer->limits.length);
}

static const char *append_text(Writer *writer, TextValue text, const char *prefix) {
    if (!text.error) {
        g_string_append(writer->text, prefix);
        scalar_append_quoted(writer->text, text.text, text.length, '"');
        g_string_append(writer->text, text.is_cut ? "..." : "");
    }
    return text.error;
}

/* Bytes read as text where three in four are printable. The zeros that end a buffer do not count.
 */
static bool append_bytes(Writer *writer, const Contents *contents) {
    const Type *type = contents->first.type;
    if (contents->kind != CONTENTS_LIST || contents->step || type->size != 1 || type->is_boolean ||
        (type->kind == TYPE_INTEGER ? type->is_signed && !type->is_character
                                    : !type_is_std(type, "byte"))) {
        return false;
    }
    TextValue bytes = contents_text(writer->reader, *contents, room(writer));
    size_t used = bytes.length;
    while (used > 0 && bytes.text[used - 1] == '\0') {
        used--;
    }
    size_t printable = 0;
    for (size_t i = 0; i < used; i++) {
        printable +=
            g_ascii_isprint(bytes.text[i]) || (bytes.text[i] && strchr("\r\n\t", bytes.text[i]));
    }
    return used > 1 && printable * 4 >= used * 3 &&
           !append_text(writer, bytes, type->is_rust ? "b" : "");
}

static const char *brackets_of(const Type *type, const Contents *contents) {
    if (type->is_chapel || type->index_step) {
        return type->index_step ? "[]" : "()";
    }
    return type->is_rust && contents->kind == CONTENTS_LIST ? "[]" : "{}";
}

static void append_elements(Writer *writer, Contents contents, const Type *type) {
    bool is_rust = type->is_rust;
    const char *brackets = brackets_of(type, &contents);
    g_string_append_c(writer->text, brackets[0]);
    writer->depth++;
    while (contents.index < contents.count && !contents.first.error) {
        g_string_append(writer->text, contents.index > 0 ? ", " : "");
        if (contents.index == writer->limits.elements || is_full(writer)) {
            g_string_append_printf(writer->text, is_rust ? "... %" PRIu64 " in all" : "...",
                                   contents.count);
            break;
        }
        Element element = contents_next(writer->reader, &contents);
        if (is_rust && element.key.type && contents.kind == CONTENTS_MAP && !element.key.error) {
            append_value(writer, element.key);
            g_string_append(writer->text, ": ");
        }
        append_value(writer, !is_rust && element.pair.type ? element.pair : element.value);
    }
    writer->depth--;
    g_string_append_c(writer->text, brackets[1]);
}

static const char *append_held(Writer *writer, const Contents *contents) {
    if (contents->count == 0) {
        g_string_append(writer->text, contents->label);
    } else if (contents->label) {
        g_string_append_printf(writer->text, "%s(", contents->label);
        append_value(writer, contents->first);
        g_string_append_c(writer->text, ')');
    } else {
        return append_value(writer, contents->first);
    }
    return NULL;
}

/* A smart pointer shows what it owns. Of an array, the length is unknown. */
static const char *append_owned(Writer *writer, Value owner, Value pointer) {
    IntegerValue address = value_integer(writer->reader, pointer);
    const Type *owned = type_argument(owner.type, 0);
    if (!address.error && !address.value) {
        g_string_append(writer->text, owner.type->is_chapel ? "nil" : "nullptr");
        return NULL;
    }
    if (address.error || is_full(writer) || (owned && owned->kind == TYPE_ARRAY) ||
        !type_target(pointer.type)->size) {
        return append_value(writer, pointer);
    }
    return append_value(writer,
                        value_whole_object(writer->reader, value_pointee(writer->reader, pointer)));
}

static const char *append_contents(Writer *writer, Value value, Contents contents) {
    if (contents.first.error) {
        return contents.first.error;
    }
    switch (contents.kind) {
    case CONTENTS_TEXT:
        return append_text(writer,
                           contents.count == 0 && contents.ends_at_zero
                               ? value_text_start(writer->reader, value, room(writer))
                               : contents_text(writer->reader, contents, room(writer)),
                           "");
    case CONTENTS_HELD:
        return append_held(writer, &contents);
    case CONTENTS_POINTER:
        return append_owned(writer, value, contents.first);
    default:
        break;
    }
    if (!value.type->is_rust && value.type->kind != TYPE_ARRAY && contents.kind != CONTENTS_TUPLE) {
        g_string_append_printf(writer->text, "size=%" PRIu64 " ", contents.count);
    }
    if (contents.kind == CONTENTS_TUPLE || value.type->is_chapel ||
        !append_bytes(writer, &contents)) {
        append_elements(writer, contents, value.type);
    }
    return NULL;
}

static const char *append_pointer(Writer *writer, Value value) {
    const ValueReader *reader = writer->reader;
    IntegerValue address = value_integer(reader, value);
    TypeKind target = type_target_kind(value.type);
    if (address.error) {
        return address.error;
    }
    bool is_class = type_is_chapel_class(value.type);
    if (is_class && !address.value) {
        g_string_append(writer->text, "nil");
        return NULL;
    }
    if ((value.type->is_reference || is_class) && address.value && target != TYPE_FUNCTION &&
        !is_full(writer)) {
        g_string_append(writer->text, *type_bare_name(value.type) == '&' ? "&" : "");
        return append_value(writer, value_whole_object(reader, value_pointee(reader, value)));
    }
    if (!value.type->is_rust && target == TYPE_INTEGER && type_target(value.type)->is_character &&
        !append_text(writer, value_text_start(reader, value, room(writer)), "")) {
        return NULL;
    }
    g_string_append_printf(writer->text, "0x%" PRIx64, address.value);
    const Symbol *symbol =
        target == TYPE_FUNCTION ? program_symbol_at(reader->program, address.value) : NULL;
    if (symbol && symbol->start == address.value) {
        g_autofree char *name = demangled_name(symbol->name);
        g_string_append_printf(writer->text, " (%s)", name);
    }
    return NULL;
}

const char *summary_member_name(const Member *member) {
    bool is_position = g_str_has_prefix(member->name, "__") && g_ascii_isdigit(member->name[2]);
    return member->name + (is_position ? strlen("__") : 0);
}

bool summary_shows_member(const Member *member) {
    uint32_t count = 0;
    type_members(member->type, &count);
    if (member->is_base && member->type->is_chapel) {
        return member->type->size > sizeof(int32_t); /* more than the number of its class */
    }
    return member->is_base ? count > 0 && member->type->size > 0
                           : !g_str_has_prefix(member->name, "_vptr") &&
                                 !g_str_equal(member->name, "chpl__cid");
}

/* A base's members stand among the object's own. `binder` goes between a name and its value; with
 * NULL, names are left out. False once the text is full. */
static bool append_members(Writer *writer, Value value, const char *binder,
                           const char **separator) {
    uint32_t count = 0;
    const Member *members = type_members(value.type, &count);
    for (const Member *member = members; member < members + count; member++) {
        Value part = value_of_member(writer->reader, value, member);
        if (member->is_base && value_contents(writer->reader, part).kind == CONTENTS_NONE) {
            bool has_room = ++writer->nesting < NESTING_LIMIT &&
                            append_members(writer, part, binder, separator);
            writer->nesting--;
            if (!has_room) {
                return false;
            }
        } else if (summary_shows_member(member)) {
            g_string_append(writer->text, *separator);
            *separator = ", ";
            if (is_full(writer)) {
                g_string_append(writer->text, "...");
                return false;
            }
            if (binder && *member->name) {
                g_string_append_printf(writer->text, "%s%s", member->name, binder);
            }
            append_value(writer, part);
        }
    }
    return true;
}

static const char *append_struct(Writer *writer, Value value) {
    /* Only Rust's decoder can tell which of a future's variables have been moved. */
    bool is_future =
        value.type->has_variants && g_str_has_prefix(type_bare_name(value.type), "{async_");
    value = value_variant(writer->reader, value);
    if (value.error || value.type->is_incomplete) {
        return value.error ? value.error : "the debug info lacks its type";
    }
    uint32_t count = 0;
    const Member *first = type_members(value.type, &count);
    bool is_rust = value.type->is_rust;
    bool is_tuple = is_rust && count > 0 && g_ascii_isdigit(*summary_member_name(first));
    if (is_rust) { /* without type arguments; and a tuple's name is nothing else */
        const char *name = type_bare_name(value.type);
        g_string_append_len(writer->text, name, (gssize)strcspn(name, "<("));
    }
    if (is_future && count > 0) {
        g_string_append(writer->text, " { .. }");
    } else if (!is_rust || count > 0) {
        bool is_record = value.type->is_chapel && !(count > 0 && first->is_base);
        g_string_append(writer->text, is_tuple || is_record ? "(" : is_rust ? " { " : "{");
        writer->depth++;
        append_members(writer, value,
                       is_tuple  ? NULL
                       : is_rust ? ": "
                                 : " = ",
                       &(const char *){""});
        writer->depth--;
        g_string_append(writer->text, is_tuple || is_record ? ")" : is_rust ? " }" : "}");
    }
    return NULL;
}

static bool append_socket(Writer *writer, Value value) {
    const ValueReader *reader = writer->reader;
    IntegerValue number = type_is_socket(value.type) ? value_socket_number(reader, value)
                                                     : (IntegerValue){OPTIMISED_OUT};
    if (number.error) {
        return false;
    }
    g_autofree char *text = (int)number.value < 0
                                ? g_strdup("closed")
                                : descriptor_text(process_descriptor(reader->program, reader->arena,
                                                                     (int)number.value));
    g_string_append_printf(writer->text, writer->depth > 0 ? "(%s)" : "%s", text);
    return true;
}

static const char *append_by_type(Writer *writer, Value value) {
    const ValueReader *reader = writer->reader;
    Program *program = reader->program;
    NamedValue shown = {0};
    if (value_model(value)) {
        return value_model(value)->spell(value, writer->text, writer->limits.length);
    }
    if (program->source->format &&
        program->source->format(program->target, reader, &value, &shown)) {
        g_string_append(writer->text, shown.text);
        return NULL;
    }
    const char *spelt = program->spell_value ? program->spell_value(reader, &value) : NULL;
    if (spelt) {
        g_string_append(writer->text, spelt);
        return NULL;
    }
    Contents contents = value_contents(reader, value);
    if (contents.kind != CONTENTS_NONE) {
        return append_contents(writer, value, contents);
    }
    switch (value.type->kind) {
    case TYPE_POINTER:
        return append_pointer(writer, value);
    case TYPE_STRUCT:
    case TYPE_UNION:
        return append_socket(writer, value) ? NULL : append_struct(writer, value);
    default:
        return scalar_append(reader, writer->text, value);
    }
}

/* Gives the reason, which it has written too, where none of the value can be read. */
static const char *append_value(Writer *writer, Value value) {
    gsize start = writer->text->len;
    const char *error = value.error;
    if (!error && !value.copy && value.type->size > 0) {
        error = value_read(writer->reader, value, &(char){0}, 1);
    }
    if (!error && writer->nesting >= NESTING_LIMIT) {
        g_string_append(writer->text, "...");
    } else if (!error) {
        writer->nesting++;
        error = append_by_type(writer, value);
        writer->nesting--;
    }
    if (error) {
        g_string_append_printf(g_string_truncate(writer->text, start), "<%s>", error);
    }
    return error;
}

static const char *cut_to(Arena *arena, const char *text, size_t limit) {
    if (strnlen(text, limit + 1) <= limit) {
        return arena_string(arena, text);
    }
    const char *end = g_utf8_find_prev_char(text, text + limit - strlen("...") + 1);
    return arena_printf(arena, "%.*s...", end ? (int)(end - text) : 0, text);
}

const char *summary_cut(Arena *arena, const char *text) {
    return cut_to(arena, text, VARIABLE_TEXT_LIMIT);
}

Summary summary_of(const ValueReader *reader, Value value, SummaryLength length) {
    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(Arena) scratch = arena_new();
    Writer writer = {&(ValueReader){reader->program, scratch}, text, LIMITS[length]};
    bool failed = append_value(&writer, value) != NULL;
    return (Summary){cut_to(reader->arena, text->str, LIMITS[length].length), failed};
}
