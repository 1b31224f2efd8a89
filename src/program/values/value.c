#include "program/values/value.h"

#include <inttypes.h>
#include <string.h>

enum {
    NESTING_LIMIT = 16, /* of bases and members; damaged debug info can loop */
    LONGEST_NAME_IN_ERROR = 80,
};

const char OPTIMISED_OUT[] = "optimised out";
const char NOT_MADE_YET[] = "not made yet";

Value value_at(const Type *type, Address address) {
    return (Value){type ? NULL : "the debug info lacks its type", type, address};
}

Value value_of_bytes(Arena *arena, const Type *type, const void *bytes, size_t size) {
    ValueCopy copy = {arena_copy(arena, bytes, size), NULL, size};
    return (Value){.type = type, .copy = arena_copy(arena, &copy, sizeof copy)};
}

Value value_failed(const ValueReader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value failed = {.error = arena_vprintf(reader->arena, format, arguments)};
    va_end(arguments);
    return failed;
}

Value value_is_not(const ValueReader *reader, Value value, const char *wanted) {
    if (value.type) {
        value = value_failed(reader, "%.*s is not %s", LONGEST_NAME_IN_ERROR,
                             type_declared_name(value.type), wanted);
        value.misuse = MISUSE_OF_TYPE;
    }
    return value;
}

const char *value_read(const ValueReader *reader, Value value, void *buffer, size_t size) {
    const ValueCopy *copy = value.copy;
    Program *program = reader->program;
    if (value.error || size == 0) {
        return value.error;
    }
    if (copy) {
        if (value.address > copy->size || size > copy->size - value.address ||
            (copy->known && memchr(copy->known + value.address, false, size))) {
            return OPTIMISED_OUT;
        }
        memcpy(buffer, copy->bytes + value.address, size);
        return NULL;
    }
    Address end = value.address + program_read(program, value.address, buffer, size);
    if (end == value.address + size) {
        return NULL;
    }
    return program->source->why_unreadable
               ? program->source->why_unreadable(program->target, end)
               : arena_printf(reader->arena, "cannot read memory at 0x%" PRIx64, end);
}

const char *value_bits(const ValueReader *reader, Value value, Wide *bits) {
    enum {
        WIDTH = sizeof *bits * 8
    };
    *bits = 0;
    if (value.error) {
        return value.error;
    }
    uint64_t width = value.bit_size ? value.bit_size : MIN(value.type->size, WIDTH) * 8;
    if (width == 0 || value.bit_offset + width > WIDTH) {
        return value_is_not(reader, value, "a number").error;
    }
    Wide word = 0;
    const char *error = value_read(reader, value, &word, (value.bit_offset + width + 7) / 8);
    word = error ? 0 : word >> value.bit_offset << (WIDTH - width);
    *bits =
        value.type->is_signed ? (Wide)((__int128)word >> (WIDTH - width)) : word >> (WIDTH - width);
    return error;
}

const char *value_float(const ValueReader *reader, Value value, long double *number) {
    union {
        float narrow;
        double wide;
        long double widest;
    } bits = {.widest = 0};
    uint64_t size = value.type->size;
    /* Only this processor's own `long double` can be converted. */
    if (size != sizeof bits.narrow && size != sizeof bits.wide &&
        (size != sizeof bits.widest || !g_str_equal(type_bare_name(value.type), "long double") ||
         !g_str_equal(reader->program->architecture->name, LTUI_PROCESSOR))) {
        return "ltui cannot read this kind of floating-point number";
    }
    const char *error = value_read(reader, value, &bits, size);
    *number = size == sizeof bits.narrow ? bits.narrow
              : size == sizeof bits.wide ? bits.wide
                                         : bits.widest;
    return error;
}

IntegerValue value_integer(const ValueReader *reader, Value value) {
    TypeKind kind = value.error ? TYPE_INTEGER : value.type->kind;
    if (kind != TYPE_INTEGER && kind != TYPE_ENUM && kind != TYPE_POINTER) {
        return (IntegerValue){value_is_not(reader, value, "an integer").error};
    }
    Wide bits = 0;
    const char *error = value_bits(reader, value, &bits);
    return (IntegerValue){error, (uint64_t)bits};
}

static IntegerValue first_word(const ValueReader *reader, Value value) {
    uint64_t word = 0;
    const char *error = value_read(reader, value, &word, reader->program->architecture->word_size);
    return (IntegerValue){error, error ? 0 : word};
}

IntegerValue value_word_at(const ValueReader *reader, Address address) {
    return first_word(reader, (Value){.address = address});
}

Value value_part(Value whole, const Type *type, uint64_t offset) {
    Value part = value_at(type, whole.address + offset);
    part.error = whole.error ? whole.error : part.error;
    part.misuse = whole.misuse;
    part.copy = whole.copy;
    return part;
}

Value value_of_member(const ValueReader *reader, Value whole, const Member *member) {
    uint64_t offset = member->offset;
    if (member->is_virtual && !reader) {
        whole.error = "a virtual base has no fixed place";
    } else if (member->is_virtual) {
        IntegerValue table = first_word(reader, whole);
        IntegerValue distance = table.error ? table : value_word_at(reader, table.value - offset);
        whole.error = distance.error;
        offset = distance.value;
    }
    Value part = value_part(whole, member->type, offset);
    part.bit_offset = (uint8_t)member->bit_offset;
    part.bit_size = (uint8_t)member->bit_size;
    return part;
}

static bool is_named(const Member *member, const char *name) {
    bool is_position = g_ascii_isdigit(*name) && g_str_has_prefix(member->name, "__");
    return *member->name && strcmp(member->name + (is_position ? strlen("__") : 0), name) == 0;
}

/* Without a reader, virtual bases are passed over. With `deeply`, named structs are entered too. */
static bool find_field(const ValueReader *reader, Value *value, const char *name, bool deeply,
                       int depth) {
    uint32_t count = 0;
    const Member *members = depth < NESTING_LIMIT ? type_members(value->type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (is_named(&members[i], name)) {
            *value = value_of_member(reader, *value, &members[i]);
            return true;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if ((deeply || !*members[i].name) && (reader || !members[i].is_virtual)) {
            Value inner = value_of_member(reader, *value, &members[i]);
            if (find_field(reader, &inner, name, deeply, depth + 1)) {
                *value = inner;
                return true;
            }
        }
    }
    return false;
}

bool type_find_member(const Type *type, const char *name, Member *found) {
    Value member = value_at(type, 0);
    bool exists = find_field(NULL, &member, name, false, 0);
    *found = (Member){name, member.type, member.address, member.bit_offset, member.bit_size};
    return exists;
}

static Value field_or_failure(const ValueReader *reader, Value value, const char *name,
                              bool deeply) {
    const Type *type = value.type;
    if (!type || find_field(reader, &value, name, deeply, 0)) {
        return value;
    }
    const char *owner = *type_bare_name(type) ? type_name(type) : type_declared_name(type);
    value =
        type->is_incomplete
            ? value_failed(reader, "the debug info lacks %.*s", LONGEST_NAME_IN_ERROR, owner)
            : value_failed(reader, "%.*s has no member '%s'", LONGEST_NAME_IN_ERROR, owner, name);
    value.misuse = type->is_incomplete ? MISUSE_OF_TYPE : MISUSE_OF_NAME;
    return value;
}

Value value_field(const ValueReader *reader, Value value, const char *name) {
    return field_or_failure(reader, value, name, false);
}

Value value_nested(const ValueReader *reader, Value value, const char *name) {
    return field_or_failure(reader, value, name, true);
}

IntegerValue value_nested_word(const ValueReader *reader, Value value, const char *name) {
    return first_word(reader, value_nested(reader, value, name));
}

Value value_follow(const ValueReader *reader, Value value, const char *path, ValueStep *step) {
    g_autofree char *copy = g_strdup(path);
    for (char *steps = copy; steps && value.type;) {
        char *names = strsep(&steps, ".");
        Value member = step(reader, value, strsep(&names, "|"));
        while (member.misuse && names) {
            Value other = step(reader, value, strsep(&names, "|"));
            member = other.misuse ? member : other;
        }
        value = member;
    }
    return value;
}

Value value_pointee(const ValueReader *reader, Value pointer) {
    if (!pointer.type || pointer.type->kind != TYPE_POINTER) {
        return value_is_not(reader, pointer, "a pointer");
    }
    IntegerValue address = value_integer(reader, pointer);
    Value pointee =
        value_at(type_target(pointer.type), program_untag(reader->program, address.value));
    if (address.error || !address.value) {
        pointee.error = address.error
                            ? address.error
                            : arena_printf(reader->arena, "null pointer (%.*s)",
                                           LONGEST_NAME_IN_ERROR, type_name(pointer.type));
    }
    return pointee;
}

Value value_variant(const ValueReader *reader, Value value) {
    if (!value.type || !value.type->has_variants) {
        return value;
    }
    const Member *member = type_tag(value.type);
    Wide tag = 0;
    const char *error =
        member ? value_bits(reader, value_of_member(reader, value, member), &tag) : value.error;
    const Variant *variant = error ? NULL : type_variant(value.type, tag);
    return variant ? value_of_member(reader, value, &variant->member)
                   : (Value){error ? error : "no valid variant"};
}
