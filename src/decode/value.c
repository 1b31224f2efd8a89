#include "decode/value.h"

#include <inttypes.h>
#include <string.h>

enum {
    NESTING_LIMIT = 32,    /* of bases and members; broken debug info can loop */
    INDIRECTION_LIMIT = 4, /* pointers followed in one step */
    LONGEST_NAME_IN_ERROR = 80,
};

Value value_at(const Type *type, Address address) {
    return (Value){.type = type,
                   .in_memory = true,
                   .address = address,
                   .error = type ? NULL : "the debug info lacks its type"};
}

Value value_failed(const ValueReader *reader, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    Value failed = {.error = arena_vprintf(reader->arena, format, arguments)};
    va_end(arguments);
    return failed;
}

static Value wrong_type(const ValueReader *reader, const Type *type, const char *wanted) {
    return value_failed(reader, "%.*s is not %s", LONGEST_NAME_IN_ERROR, type->name, wanted);
}

static bool find_member(Debuggee *debuggee, const Type *type, const char *name, Member *found,
                        int depth) {
    if (!type || depth > NESTING_LIMIT || (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION)) {
        return false;
    }
    uint32_t count = 0;
    const Member *members = debuggee->ops->type_members(debuggee, type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].type && strcmp(members[i].name, name) == 0) {
            *found = members[i];
            return true;
        }
    }
    for (uint32_t i = 0; i < count; i++) {
        if ((members[i].is_base || !*members[i].name) &&
            find_member(debuggee, members[i].type, name, found, depth + 1)) {
            found->offset += members[i].offset;
            return true;
        }
    }
    return false;
}

bool type_find_member(Debuggee *debuggee, const Type *type, const char *name, Member *found) {
    return find_member(debuggee, type, name, found, 0);
}

bool type_is_std(const Type *type, const char *template_name) {
    if (!g_str_has_prefix(type->name, "std::")) {
        return false;
    }
    const char *name = type->name + strlen("std::");
    if (g_str_has_prefix(name, "__")) { /* an inline namespace: __cxx11, __1 */
        const char *end = name + strcspn(name, ":<");
        name = g_str_has_prefix(end, "::") ? end + 2 : name;
    }
    /* A class nested in the template has more after the closing bracket. */
    return g_str_has_prefix(name, template_name) && name[strlen(template_name)] == '<' &&
           g_str_has_suffix(name, ">");
}

/* Of an object that is spread over registers, LLDB fills the pieces that are lost with zeros. */
static bool may_be_lost(const Value *whole, const uint8_t *part, uint64_t size) {
    uint64_t zeros = 0;
    while (zeros < size && part[zeros] == 0) {
        zeros++;
    }
    return whole->type->size > sizeof(Address) && size > 0 && zeros == size;
}

static Value part_of(const ValueReader *reader, Value whole, const Member *member) {
    Value part = {.type = member->type,
                  .in_memory = whole.in_memory,
                  .bit_offset = member->bit_offset,
                  .bit_size = member->bit_size};
    uint64_t size =
        member->bit_size ? (member->bit_offset + member->bit_size + 7) / 8 : member->type->size;
    if (whole.in_memory) {
        part.address = whole.address + member->offset;
        return part;
    }
    if (member->offset > whole.type->size || size > whole.type->size - member->offset) {
        return value_failed(reader, "'%s' lies outside its object", member->name);
    }
    part.bytes = whole.bytes + member->offset;
    return may_be_lost(&whole, part.bytes, size)
               ? value_failed(reader, "'%s' is zero or optimised out", member->name)
               : part;
}

static bool is_smart_pointer(const Type *type) {
    return type_is_std(type, "unique_ptr") || type_is_std(type, "shared_ptr");
}

/* Both libraries bury a smart pointer's target under names that change, but always first. */
static bool find_first_pointer(Debuggee *debuggee, const Type *type, Member *found, int depth) {
    if (!type || depth > NESTING_LIMIT || type->kind != TYPE_STRUCT) {
        return false;
    }
    uint32_t count = 0;
    const Member *members = debuggee->ops->type_members(debuggee, type, &count);
    for (uint32_t i = 0; i < count; i++) {
        const Type *inner = members[i].type;
        if (inner && inner->kind == TYPE_POINTER) {
            const Type *target = debuggee->ops->type_target(debuggee, inner);
            if (!target || target->kind != TYPE_FUNCTION) { /* that would be a deleter */
                *found = members[i];
                return true;
            }
        } else if (find_first_pointer(debuggee, inner, found, depth + 1)) {
            found->offset += members[i].offset;
            return true;
        }
    }
    return false;
}

Value value_raw_pointer(const ValueReader *reader, Value value) {
    Member inner;
    bool wraps = !value.error && is_smart_pointer(value.type) &&
                 find_first_pointer(reader->debuggee, value.type, &inner, 0);
    return wraps ? part_of(reader, value, &inner) : value;
}

Value value_dereference(const ValueReader *reader, Value value) {
    value = value_raw_pointer(reader, value);
    if (value.error) {
        return value;
    }
    if (value.type->kind != TYPE_POINTER) {
        return wrong_type(reader, value.type, "a pointer");
    }
    IntegerValue address = value_integer(reader, value);
    if (address.error) {
        return (Value){.error = address.error};
    }
    if (!address.value) {
        return value_failed(reader, "null pointer (%.*s)", LONGEST_NAME_IN_ERROR, value.type->name);
    }
    return value_at(reader->debuggee->ops->type_target(reader->debuggee, value.type),
                    address.value);
}

static Value behind_pointers(const ValueReader *reader, Value value) {
    for (int i = 0; i < INDIRECTION_LIMIT && !value.error &&
                    (value.type->kind == TYPE_POINTER || is_smart_pointer(value.type));
         i++) {
        value = value_dereference(reader, value);
    }
    return value;
}

Value value_dynamic(const ValueReader *reader, Value value) {
    value = behind_pointers(reader, value);
    return value.error ? value : reader->debuggee->ops->dynamic_value(reader->debuggee, value);
}

Value value_member(const ValueReader *reader, Value value, const char *name) {
    if (value.error) {
        return value;
    }
    value = behind_pointers(reader, value);
    if (value.error) {
        return value_failed(reader, "%s before '%s'", value.error, name);
    }
    Member member;
    if (!type_find_member(reader->debuggee, value.type, name, &member)) {
        return value_failed(reader, "no member '%s' in %.*s", name, LONGEST_NAME_IN_ERROR,
                            value.type->name);
    }
    return part_of(reader, value, &member);
}

Value value_path(const ValueReader *reader, Value value, const char *path) {
    g_autofree char *copy = g_strdup(path);
    char *steps = copy;
    while (steps && !value.error) {
        char *names = strsep(&steps, ".");
        Value member = value_member(reader, value, strsep(&names, "|"));
        while (member.error && names) {
            Value other = value_member(reader, value, strsep(&names, "|"));
            member = other.error ? member : other;
        }
        value = member;
    }
    return value;
}

static Elements vector_elements(const ValueReader *reader, Value vector) {
    Value storage = value_member(reader, vector, "_M_impl");
    storage = storage.error ? vector : storage;
    Value begin = value_path(reader, storage, "_M_start|__begin_");
    IntegerValue first = value_integer(reader, begin);
    IntegerValue end = value_integer(reader, value_path(reader, storage, "_M_finish|__end_"));
    if (first.error || end.error) {
        return (Elements){.error = first.error ? first.error : end.error};
    }
    const Type *type = reader->debuggee->ops->type_target(reader->debuggee, begin.type);
    if (!type || !type->size) {
        return (Elements){.error = "the debug info lacks the type of the vector's elements"};
    }
    uint64_t bytes = end.value - first.value;
    if (end.value < first.value || bytes % type->size || bytes / type->size > VALUE_ELEMENT_LIMIT) {
        return (Elements){.error = arena_printf(reader->arena,
                                                "damaged vector: from 0x%" PRIx64 " to 0x%" PRIx64,
                                                first.value, end.value)};
    }
    return (Elements){.type = type, .first = first.value, .count = bytes / type->size};
}

Elements value_elements(const ValueReader *reader, Value value) {
    value = behind_pointers(reader, value);
    if (!value.error && type_is_std(value.type, "array")) {
        value = value_path(reader, value, "_M_elems|__elems_");
    }
    if (value.error) {
        return (Elements){.error = value.error};
    }
    if (type_is_std(value.type, "vector")) {
        return vector_elements(reader, value);
    }
    const Type *type = value.type->kind == TYPE_ARRAY
                           ? reader->debuggee->ops->type_target(reader->debuggee, value.type)
                           : NULL;
    if (!type || !type->size) {
        return (Elements){.error = wrong_type(reader, value.type, "an array or a vector").error};
    }
    if (!value.in_memory) {
        return (Elements){.error = "the array is in registers"};
    }
    return (Elements){.type = type, .first = value.address, .count = value.type->size / type->size};
}

Value elements_at(const Elements *elements, uint64_t index) {
    if (!elements->type) {
        return (Value){.error = elements->error ? elements->error : "there are no elements"};
    }
    return value_at(elements->type, elements->first + index * elements->type->size);
}

Value value_index(const ValueReader *reader, Value value, uint64_t index) {
    if (!value.error && value.type->kind == TYPE_POINTER) {
        value = value_dereference(reader, value);
        if (!value.error && !type_is_std(value.type, "vector") &&
            !type_is_std(value.type, "array")) {
            return value_at(value.type, value.address + index * value.type->size);
        }
    }
    Elements elements = value_elements(reader, value);
    if (elements.error || !value.type) {
        return (Value){.error = elements.error};
    }
    /* C declares an array that runs on past its struct with no element, or with one. */
    bool open_ended = value.type->kind == TYPE_ARRAY && elements.count <= 1;
    if (index >= elements.count && !open_ended) {
        return value_failed(reader, "index %" PRIu64 " is past the %" PRIu64 " elements", index,
                            elements.count);
    }
    return elements_at(&elements, index);
}

static const char *unreadable(const ValueReader *reader, Address address) {
    return arena_printf(reader->arena, "cannot read memory at 0x%" PRIx64, address);
}

IntegerValue value_word_at(const ValueReader *reader, Address address) {
    uint64_t word = 0;
    if (reader->debuggee->ops->read(reader->debuggee, address, &word, sizeof word) != sizeof word) {
        return (IntegerValue){.error = unreadable(reader, address)};
    }
    return (IntegerValue){.value = word};
}

IntegerValue value_integer(const ValueReader *reader, Value value) {
    if (value.error) {
        return (IntegerValue){.error = value.error};
    }
    TypeKind kind = value.type->kind;
    uint64_t bits = value.bit_size ? value.bit_size : value.type->size * 8;
    uint64_t size = (value.bit_offset + bits + 7) / 8;
    uint64_t word = 0;
    if ((kind != TYPE_INTEGER && kind != TYPE_ENUM && kind != TYPE_POINTER) || !bits ||
        size > sizeof word) {
        return (IntegerValue){.error = wrong_type(reader, value.type, "an integer").error};
    }
    if (!value.in_memory) {
        memcpy(&word, value.bytes, size);
    } else if (reader->debuggee->ops->read(reader->debuggee, value.address, &word, size) != size) {
        return (IntegerValue){.error = unreadable(reader, value.address)};
    }
    word = word >> value.bit_offset << (64 - bits);
    return (IntegerValue){.value = value.type->is_signed ? (uint64_t)((int64_t)word >> (64 - bits))
                                                         : word >> (64 - bits)};
}

TextValue value_enum_name(const ValueReader *reader, Value value) {
    IntegerValue number = value_integer(reader, value);
    if (number.error) {
        return (TextValue){.error = number.error};
    }
    uint32_t count = 0;
    const Enumerator *enumerators =
        reader->debuggee->ops->type_enumerators(reader->debuggee, value.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if ((uint64_t)enumerators[i].value == number.value) {
            return (TextValue){.text = enumerators[i].name, .length = strlen(enumerators[i].name)};
        }
    }
    return (TextValue){.error = arena_printf(reader->arena, "%" PRId64 " is no value of %.*s",
                                             (int64_t)number.value, LONGEST_NAME_IN_ERROR,
                                             value.type->name)};
}

static TextValue too_long(const ValueReader *reader, size_t limit) {
    return (TextValue){.error =
                           arena_printf(reader->arena, "the text is longer than %zu bytes", limit)};
}

static TextValue text_of(const ValueReader *reader, const void *bytes, size_t length) {
    return (TextValue){.text = arena_substring(reader->arena, bytes, length), .length = length};
}

TextValue value_text_at(const ValueReader *reader, Address address, uint64_t length, size_t limit) {
    if (length > limit) {
        return too_long(reader, limit);
    }
    char *text = arena_alloc(reader->arena, length + 1);
    size_t got = length ? reader->debuggee->ops->read(reader->debuggee, address, text, length) : 0;
    if (got != length) {
        return (TextValue){.error = unreadable(reader, address + got)};
    }
    return (TextValue){.text = text, .length = length};
}

TextValue value_c_string_at(const ValueReader *reader, Address address, size_t limit) {
    if (!address) {
        return (TextValue){.error = "null pointer to text"};
    }
    g_autoptr(GString) text = g_string_new("");
    while (text->len <= limit) {
        char chunk[128];
        size_t got =
            reader->debuggee->ops->read(reader->debuggee, address + text->len, chunk, sizeof chunk);
        if (!got) {
            return (TextValue){.error = unreadable(reader, address + text->len)};
        }
        size_t length = strnlen(chunk, got);
        g_string_append_len(text, chunk, (gssize)length);
        if (length < got && text->len <= limit) {
            return text_of(reader, text->str, text->len);
        }
    }
    return too_long(reader, limit);
}

static TextValue counted_text(const ValueReader *reader, IntegerValue start, IntegerValue length,
                              size_t limit) {
    if (start.error || length.error) {
        return (TextValue){.error = start.error ? start.error : length.error};
    }
    return value_text_at(reader, start.value, length.value, limit);
}

static IntegerValue integer_at_path(const ValueReader *reader, Value value, const char *path) {
    return value_integer(reader, value_path(reader, value, path));
}

/* Clang leaves std::string out of a program's debug info, as the library's own. Its layout is
 * then the one that the library's ABI fixes, which the inline namespace names. */
static TextValue undescribed_string(const ValueReader *reader, Value string, size_t limit) {
    enum {
        WORD = sizeof(Address)
    };
    IntegerValue first = value_word_at(reader, string.address);
    IntegerValue length = value_word_at(reader, string.address + WORD);
    if (!g_str_has_prefix(string.type->name, "std::__1::")) {
        return counted_text(reader, first, length, limit);
    }
    if (first.error || first.value & 1) {
        return counted_text(reader, value_word_at(reader, string.address + WORD + WORD), length,
                            limit);
    }
    return value_text_at(reader, string.address + 1, (uint8_t)first.value >> 1, limit);
}

static TextValue libcxx_string(const ValueReader *reader, Value representation, size_t limit) {
    IntegerValue is_long = integer_at_path(reader, representation, "__s.__is_long_");
    if (is_long.error || is_long.value) {
        return counted_text(reader, integer_at_path(reader, representation, "__l.__data_"),
                            integer_at_path(reader, representation, "__l.__size_"), limit);
    }
    Elements data = value_elements(reader, value_path(reader, representation, "__s.__data_"));
    return counted_text(reader, (IntegerValue){data.error, data.first},
                        integer_at_path(reader, representation, "__s.__size_"),
                        MIN(limit, data.count));
}

static TextValue string_text(const ValueReader *reader, Value string, size_t limit) {
    Value representation = value_member(reader, string, "__rep_");
    if (representation.error) {
        representation = value_path(reader, string, "__r_.__value_");
    }
    if (!representation.error) {
        return libcxx_string(reader, representation, limit);
    }
    Value start = value_path(reader, string, "_M_dataplus._M_p");
    if (start.error && string.in_memory) {
        return undescribed_string(reader, string, limit);
    }
    return counted_text(reader, value_integer(reader, start),
                        integer_at_path(reader, string, "_M_string_length"), limit);
}

static TextValue array_text(const ValueReader *reader, Value array, size_t limit) {
    size_t size = array.type->size;
    if (!array.in_memory) {
        return text_of(reader, array.bytes, strnlen((const char *)array.bytes, size));
    }
    if (size <= 1 || size > limit) { /* the first is an array that runs on past its struct */
        return value_c_string_at(reader, array.address, limit);
    }
    TextValue text = value_text_at(reader, array.address, size, limit);
    text.length = text.text ? strlen(text.text) : 0;
    return text;
}

static bool holds_characters(const ValueReader *reader, const Type *type) {
    const Type *target = reader->debuggee->ops->type_target(reader->debuggee, type);
    return target && target->kind == TYPE_INTEGER && target->size == 1;
}

TextValue value_text(const ValueReader *reader, Value value, size_t limit) {
    for (int i = 0; i < INDIRECTION_LIMIT && !value.error && value.type->kind == TYPE_POINTER;
         i++) {
        if (holds_characters(reader, value.type)) {
            IntegerValue start = value_integer(reader, value);
            return start.error ? (TextValue){.error = start.error}
                               : value_c_string_at(reader, start.value, limit);
        }
        value = value_dereference(reader, value);
    }
    if (value.error) {
        return (TextValue){.error = value.error};
    }
    if (value.type->kind == TYPE_ARRAY && holds_characters(reader, value.type)) {
        return array_text(reader, value, limit);
    }
    if (type_is_std(value.type, "basic_string")) {
        return string_text(reader, value, limit);
    }
    if (type_is_std(value.type, "basic_string_view")) {
        return counted_text(reader, integer_at_path(reader, value, "_M_str|__data_"),
                            integer_at_path(reader, value, "_M_len|__size_"), limit);
    }
    return (TextValue){.error = wrong_type(reader, value.type, "text").error};
}
