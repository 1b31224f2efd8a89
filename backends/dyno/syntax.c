#include "dyno/syntax.h"

#include <inttypes.h>
#include <string.h>

/* A UniqueString is one word: 0, a tag byte and then the characters, or a pointer to them. */
enum {
    INLINE_TAG = 0xbb,
    INLINE_CAPACITY = 6,
    LENGTH_BEFORE_TEXT = 6, /* how far before an interned text its length stands */
};

enum {
    WHOLE_SYMBOL = -1, /* lower post-order numbers are made up by the compiler */
};

static const TextValue no_name = {.text = ""};

IntegerValue member_integer(const ValueReader *reader, Value value, const char *path) {
    return value_integer(reader, value_path(reader, value, path));
}

TextValue member_string(const ValueReader *reader, Value value, const char *path) {
    return unique_string_text(reader, value_path(reader, value, path));
}

TextValue unique_string_of_word(const ValueReader *reader, uint64_t word) {
    if (!word) {
        return no_name;
    }
    if ((uint8_t)word == INLINE_TAG) {
        const char *characters = (const char *)&word + 1;
        size_t length = strnlen(characters, INLINE_CAPACITY);
        return (TextValue){.text = arena_substring(reader->arena, characters, length),
                           .length = length};
    }
    uint32_t length = 0;
    if (program_read(reader->program, word - LENGTH_BEFORE_TEXT, &length, sizeof length) !=
        sizeof length) {
        return (TextValue){
            .error = arena_printf(reader->arena, "cannot read the string at 0x%" PRIx64, word)};
    }
    return value_text_at(reader, word, length, VALUE_TEXT_LIMIT);
}

TextValue unique_string_text(const ValueReader *reader, Value string) {
    IntegerValue word = member_integer(reader, string, "s.i.v");
    return word.error ? (TextValue){.error = word.error}
                      : unique_string_of_word(reader, word.value);
}

NodeId node_id_read(const ValueReader *reader, Value id) {
    IntegerValue path = member_integer(reader, id, "symbolPath_.s.i.v");
    IntegerValue post_order = member_integer(reader, id, "postOrderId_");
    return (NodeId){path.error ? path.error : post_order.error, path.value,
                    (int32_t)post_order.value};
}

NodeId node_id_of(const ValueReader *reader, Value node) {
    return node_id_read(reader, value_member(reader, node, "id_"));
}

bool node_id_is_generated(const NodeId *id) {
    return id->post_order < WHOLE_SYMBOL;
}

const char *node_id_format(const ValueReader *reader, const NodeId *id) {
    const char *path = id->error ? NULL : unique_string_of_word(reader, id->symbol_path).text;
    if (!path) {
        return "?";
    }
    return id->post_order == WHOLE_SYMBOL
               ? path
               : arena_printf(reader->arena, "%s@%d", path, id->post_order);
}

TextValue node_kind(const ValueReader *reader, Value node) {
    return value_enum_name(reader, value_member(reader, node, "tag_"));
}

static Value first_child(const ValueReader *reader, Value node) {
    return value_index(reader, value_member(reader, node, "children_"), 0);
}

bool node_is_callee(const ValueReader *reader, Value node, Value parent) {
    Value callee = value_dereference(reader, first_child(reader, parent));
    return g_strcmp0(node_kind(reader, parent).text, "FnCall") == 0 && !callee.error &&
           callee.address == value_integer(reader, node).value;
}

static TextValue name_member(const ValueReader *reader, Value node, const char *member) {
    return member_string(reader, value_dynamic(reader, node), member);
}

static TextValue callee_name(const ValueReader *reader, Value callee) {
    TextValue kind = node_kind(reader, callee);
    if (g_strcmp0(kind.text, "New") == 0) {
        callee = first_child(reader, callee);
        kind = node_kind(reader, callee);
    }
    if (kind.error) {
        return kind;
    }
    if (strcmp(kind.text, "Identifier") == 0) {
        return name_member(reader, callee, "name_");
    }
    return strcmp(kind.text, "Dot") == 0 ? name_member(reader, callee, "fieldName_") : no_name;
}

TextValue node_called_name(const ValueReader *reader, Value node) {
    TextValue kind = node_kind(reader, node);
    if (kind.error) {
        return kind;
    }
    if (strcmp(kind.text, "FnCall") == 0) {
        return callee_name(reader, first_child(reader, node));
    }
    if (strcmp(kind.text, "PrimCall") == 0) {
        return (TextValue){.text = "__primitive", .length = strlen("__primitive")};
    }
    return strcmp(kind.text, "OpCall") == 0 ? name_member(reader, node, "op_") : no_name;
}
