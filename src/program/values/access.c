#include "program/values/access.h"

#include "program/values/dynamic_type.h"
#include "program/values/layouts.h"
#include "program/values/object_model.h"

#include <inttypes.h>
#include <string.h>

enum {
    INDIRECTION_LIMIT = 12, /* pointers and wrappers that one step goes through */
    TEXT_CHUNK = 128,
};

/* In Rust a name that ends in a letter is whole, but for the many atomics. */
static bool is_library_type(const Type *type, const char *name) {
    if (!type->is_rust) {
        return type_is_std(type, name);
    }
    return g_str_has_prefix(type_name(type), name) &&
           (!g_ascii_isalpha(name[strlen(name) - 1]) || !type_name(type)[strlen(name)] ||
            g_str_has_suffix(name, "Atomic"));
}

static const LibraryType *library_type_of(const Type *type) {
    if (!type->details->library) {
        const char *name = type_name(type);
        bool is_libcxx =
            g_str_has_prefix(name, "std::__1::") || g_str_has_prefix(name, "std::__ndk");
        const LibraryType *row = type->is_rust ? RUST_STD_TYPES
                                 : is_libcxx   ? LIBCXX_TYPES
                                               : LIBSTDCXX_TYPES;
        while (row->name && !is_library_type(type, row->name)) {
            row++;
        }
        type->details->library = row;
    }
    return type->details->library;
}

static bool holds_characters(const Type *type) {
    return !type->is_rust && type_target_kind(type) == TYPE_INTEGER &&
           type_target(type)->is_character;
}

Contents value_contents(const ValueReader *reader, Value value) {
    const Type *type = value.type;
    if (value_model(value)) {
        return type->objects->elements(value);
    }
    if (type && type->kind == TYPE_ARRAY) {
        bool ends_at_zero = !type->is_text && holds_characters(type);
        return (Contents){ends_at_zero || type->is_text ? CONTENTS_TEXT : CONTENTS_LIST,
                          value_part(value, type_target(type), 0),
                          type->length,
                          .first_index = type->first_index,
                          type->index_step,
                          ends_at_zero};
    }
    if (!type || type->kind != TYPE_STRUCT ||
        reader->program->architecture->word_size != sizeof(Address) ||
        !(type->is_chapel || library_type_of(type)->name)) {
        return (Contents){CONTENTS_NONE};
    }
    Contents contents =
        (type->is_chapel ? chapel_contents : library_type_of(type)->read)(reader, value);
    /* A wrapper whose layout is not the known one is shown by its members. */
    bool wraps = contents.kind == CONTENTS_HELD || contents.kind == CONTENTS_POINTER;
    contents.kind = wraps && contents.first.misuse ? CONTENTS_NONE : contents.kind;
    contents.first.error = value.error ? value.error : contents.first.error;
    return contents;
}

static Value held_in(const ValueReader *reader, const Contents *contents) {
    Value held = contents->first;
    if (contents->count == 0 && !held.error) {
        held.error = arena_printf(reader->arena, "it is %s", contents->label);
    }
    return held;
}

Value value_unwrapped(const ValueReader *reader, Value value) {
    for (int i = 0; i < INDIRECTION_LIMIT && value.type; i++) {
        Contents contents = value_contents(reader, value);
        if (value.type->is_reference) {
            value = value_pointee(reader, value);
        } else if (contents.kind == CONTENTS_HELD &&
                   (contents.first.type || contents.first.error)) {
            value = held_in(reader, &contents);
        } else {
            break;
        }
    }
    return value;
}

Value value_raw_pointer(const ValueReader *reader, Value value) {
    Contents contents = value_contents(reader, value);
    return contents.kind == CONTENTS_POINTER ? contents.first : value;
}

Value value_dereference(const ValueReader *reader, Value value) {
    Contents contents = value_contents(reader, value);
    if (contents.kind == CONTENTS_HELD) {
        return held_in(reader, &contents);
    }
    return value.type && value.type->kind == TYPE_ARRAY
               ? contents.first
               : value_pointee(reader, contents.kind == CONTENTS_POINTER ? contents.first : value);
}

static bool leads_on(const ValueReader *reader, Value value) {
    ContentsKind kind = value_contents(reader, value).kind;
    return kind == CONTENTS_HELD || kind == CONTENTS_POINTER ||
           (value.type && value.type->kind == TYPE_POINTER);
}

static Value behind_pointers(const ValueReader *reader, Value value) {
    for (int i = 0; i < INDIRECTION_LIMIT && leads_on(reader, value); i++) {
        value = value_dereference(reader, value);
    }
    return value;
}

Value value_dynamic(const ValueReader *reader, Value value) {
    return value_whole_object(reader, behind_pointers(reader, value));
}

/* What a wrapper holds comes first: the programmer's `data` is not the `data` of an `Arc`. */
static Value find_member(const ValueReader *reader, Value value, const char *name, int depth) {
    if (depth == INDIRECTION_LIMIT || !leads_on(reader, value)) {
        return value_field(reader, value_variant(reader, value), name);
    }
    Value inner = find_member(reader, value_dereference(reader, value), name, depth + 1);
    Value own = inner.type ? inner : value_field(reader, value, name);
    return own.type ? own : inner;
}

Value value_member(const ValueReader *reader, Value value, const char *name) {
    return value_model(value) ? value_model(value)->member(reader, value, name)
                              : find_member(reader, value, name, 0);
}

Value value_path(const ValueReader *reader, Value value, const char *path) {
    return value_follow(reader, value, path, value_member);
}

Contents value_elements(const ValueReader *reader, Value value) {
    value = behind_pointers(reader, value);
    Contents contents = value_contents(reader, value);
    if (contents.kind == CONTENTS_NONE) {
        contents.first = value_is_not(reader, value, "an array or a container");
    }
    contents.count = contents.first.error ? 0 : contents.count;
    return contents;
}

Value value_index(const ValueReader *reader, Value value, uint64_t index) {
    value = value_raw_pointer(reader, value_unwrapped(reader, value));
    if (value.type && value.type->kind == TYPE_POINTER) {
        value = value_pointee(reader, value);
        return value_part(value, value.type, value.type ? index * value.type->size : 0);
    }
    Contents contents = value_elements(reader, value);
    if (contents.first.error) {
        contents.first.type = contents.is_linked ? NULL : contents.first.type;
        return contents.first;
    }
    /* C declares an array that runs on past its struct with no element, or with one. */
    if (value.type && value.type->kind == TYPE_ARRAY && !value.type->is_rust &&
        !value.type->is_chapel && contents.count <= 1) {
        contents.count = UINT64_MAX;
    }
    if (contents.index_step) {
        uint64_t distance = index - (uint64_t)contents.first_index;
        if (distance % (uint64_t)contents.index_step ||
            distance / (uint64_t)contents.index_step >= contents.count) {
            return value_failed(reader, "index %" PRId64 " is not in its domain", (int64_t)index);
        }
        index = distance / (uint64_t)contents.index_step;
    }
    if (index >= contents.count) {
        return value_failed(reader, "index %" PRId64 " is past the %" PRIu64 " elements",
                            (int64_t)index, contents.count);
    }
    contents_seek(reader, &contents, index);
    Element element = contents_next(reader, &contents);
    return element.pair.type ? element.pair : element.value;
}

static TextValue whole_text(const ValueReader *reader, const char *text) {
    return (TextValue){.text = arena_string(reader->arena, text), .length = strlen(text)};
}

TextValue value_enum_name(const ValueReader *reader, Value value) {
    if (!value.error && value.type->has_variants) {
        value = value_variant(reader, value);
        return value.error ? (TextValue){value.error}
                           : whole_text(reader, type_bare_name(value.type));
    }
    uint32_t count = 0;
    const Enumerator *enumerators = value.error ? NULL : type_enumerators(value.type, &count);
    if (count == 1 && value.type->size == 0) {
        return whole_text(reader, enumerators->name);
    }
    IntegerValue number = value_integer(reader, value);
    if (number.error) {
        return (TextValue){number.error};
    }
    /* A compiler may write a negative enumerator without its sign. */
    uint64_t mask = UINT64_MAX >> (64 - 8 * CLAMP(value.type->size, 1, sizeof mask));
    for (uint32_t i = 0; i < count; i++) {
        if ((((uint64_t)enumerators[i].value ^ number.value) & mask) == 0) {
            return whole_text(reader, enumerators[i].name);
        }
    }
    return (TextValue){arena_printf(reader->arena, "%" PRId64 " is no value of %s",
                                    (int64_t)number.value, type_name(value.type))};
}

static void append_wide(GString *text, const uint8_t *bytes, size_t count, uint64_t width) {
    for (size_t i = 0; i < count; i++) {
        gunichar units[2] = {0};
        memcpy(&units[0], bytes + i * width, width);
        if (width == 2 && (units[0] & 0xfc00) == 0xd800 && i + 1 < count) {
            memcpy(&units[1], bytes + ++i * width, width);
            units[0] = 0x10000 + ((units[0] & 0x3ff) << 10 | (units[1] & 0x3ff));
        }
        g_string_append_unichar(text, g_unichar_validate(units[0]) ? units[0] : 0xfffd);
    }
}

TextValue contents_text(const ValueReader *reader, Contents contents, size_t limit) {
    static const uint8_t zero[sizeof(gunichar)];
    uint64_t width = contents.first.error ? 1 : CLAMP(contents.first.type->size, 1, sizeof zero);
    /* One more than the limit tells whether C's text ends just there. */
    uint64_t wanted = MIN(contents.count, limit + contents.ends_at_zero);
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    const char *error = contents.first.error;
    uint64_t count = 0;
    for (uint64_t chunk = TEXT_CHUNK; count < wanted && !error;) {
        uint64_t step = contents.ends_at_zero ? MIN(chunk, wanted - count) : wanted;
        g_byte_array_set_size(bytes, (guint)((count + step) * width));
        error = value_read(reader, value_part(contents.first, contents.first.type, count * width),
                           bytes->data + count * width, step * width);
        if (error && contents.ends_at_zero && chunk > 1) { /* it may end before its page does */
            chunk = 1;
            error = NULL;
            continue;
        }
        for (uint64_t end = count + step; count < end && !error; count++) {
            if (contents.ends_at_zero && memcmp(bytes->data + count * width, zero, width) == 0) {
                wanted = contents.count = count;
                break;
            }
        }
    }
    if (error) {
        return (TextValue){error};
    }
    g_autoptr(GString) text = g_string_new(NULL);
    if (width == 1) {
        g_string_append_len(text, (char *)bytes->data, (gssize)MIN(count, limit));
    } else {
        append_wide(text, bytes->data, MIN(count, limit), width);
    }
    return (TextValue){NULL, arena_copy(reader->arena, text->str, text->len + 1), text->len,
                       contents.count > limit};
}

static bool holds_bytes(const Type *type) {
    return type_target_kind(type) == TYPE_INTEGER && type_target(type)->size == 1;
}

TextValue value_text_start(const ValueReader *reader, Value value, size_t limit) {
    for (int i = 0; i < INDIRECTION_LIMIT && leads_on(reader, value); i++) {
        bool is_c_string = value.type->kind == TYPE_POINTER && !value.type->is_reference &&
                           (holds_characters(value.type) || holds_bytes(value.type));
        value = value_dereference(reader, value);
        if (is_c_string) {
            return contents_text(
                reader, (Contents){CONTENTS_TEXT, value, UINT64_MAX, .ends_at_zero = true}, limit);
        }
    }
    Contents contents = value_contents(reader, value);
    bool is_bytes = contents.kind == CONTENTS_LIST && !contents.step && contents.first.type &&
                    contents.first.type->size == 1;
    if (contents.kind != CONTENTS_TEXT && !is_bytes) {
        return (TextValue){value.error ? value.error : value_is_not(reader, value, "text").error};
    }
    if (value.type->kind == TYPE_ARRAY && !value.type->is_rust && !value.type->is_text) {
        contents.ends_at_zero = true;
        contents.count = contents.count <= 1 && !value.copy ? UINT64_MAX : contents.count;
    }
    return contents_text(reader, contents, limit);
}

static TextValue unless_cut(const ValueReader *reader, TextValue text, size_t limit) {
    return text.is_cut ? (TextValue){arena_printf(reader->arena,
                                                  "the text is longer than %zu bytes", limit)}
                       : text;
}

TextValue value_text(const ValueReader *reader, Value value, size_t limit) {
    return unless_cut(reader, value_text_start(reader, value, limit), limit);
}

static TextValue bytes_at(const ValueReader *reader, Address address, uint64_t length, size_t limit,
                          bool ends_at_zero) {
    Value first = value_at(&(Type){TYPE_INTEGER, 1}, address);
    first.error = address || !length ? NULL : "null pointer to text";
    Contents contents = {CONTENTS_TEXT, first, length, .ends_at_zero = ends_at_zero};
    return unless_cut(reader, contents_text(reader, contents, limit), limit);
}

TextValue value_c_string_at(const ValueReader *reader, Address address, size_t limit) {
    return bytes_at(reader, address, UINT64_MAX, limit, true);
}

TextValue value_text_at(const ValueReader *reader, Address address, uint64_t length, size_t limit) {
    return bytes_at(reader, address, length, limit, false);
}
