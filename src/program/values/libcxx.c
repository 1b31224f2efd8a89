/* LLVM's C++ library. Before version 20 it kept a member beside an empty one in a pair, as the
 * pair's
 * `__value_`. */
#include "program/values/layouts.h"

#include <string.h>

enum {
    DEQUE_BLOCK_BYTES = 4096,
    SHORTEST_DEQUE_BLOCK = 16,
    ALTERNATIVE_LIMIT = 256,
};

static Value unpaired(const ValueReader *reader, Value value, const char *path) {
    Value member = field_at(reader, value, path);
    Value first = value_field(reader, member, "__value_");
    return first.type ? first : member;
}

static IntegerValue integer(const ValueReader *reader, Value value, const char *path) {
    return value_integer(reader, unpaired(reader, value, path));
}

/* By the ABI, since clang leaves the type out. The lowest bit tells whether the text is apart. */
static Contents read_string(const ValueReader *reader, Value value) {
    const Type *character = character_of(reader, value.type);
    uint64_t words[3] = {0};
    const char *error = value_read(reader, value, words, sizeof words);
    if (error || words[0] & 1) {
        return contents_in_row(CONTENTS_TEXT, character, (IntegerValue){error, words[2]},
                               (IntegerValue){error, words[1]});
    }
    uint64_t length = (uint8_t)words[0] >> 1;
    value.error = (length + 1) * character->size < sizeof words ? NULL : "it is damaged";
    return (Contents){CONTENTS_TEXT, value_part(value, character, character->size), length};
}

static Contents read_view(const ValueReader *reader, Value value) {
    bool is_text = type_is_std(value.type, "basic_string_view");
    IntegerValue count = integer(reader, value, "__size_");
    const char *extent = strrchr(type_bare_name(value.type), ',');
    if (value.type->size == sizeof(Address) && extent) {
        count = (IntegerValue){.value = g_ascii_strtoull(extent + 1, NULL, 10)};
    }
    return contents_in_row(is_text ? CONTENTS_TEXT : CONTENTS_LIST,
                           target_at(reader, value, "__data_|__begin_"),
                           integer(reader, value, "__data_|__begin_"), count);
}

static Contents read_vector(const ValueReader *reader, Value value) {
    IntegerValue start = integer(reader, value, "__begin_");
    return g_str_has_prefix(type_bare_name(value.type), "vector<bool,")
               ? contents_of_bits(reader, start, integer(reader, value, "__size_"))
               : contents_of_range(target_at(reader, value, "__begin_"), start,
                                   integer(reader, value, "__end_"));
}

static Contents read_deque(const ValueReader *reader, Value value) {
    const Type *element = type_argument(value.type, 0);
    uint64_t size = element ? MAX(element->size, 1) : 1;
    return contents_in_blocks(element, integer(reader, value, "__map_.__begin_"),
                              MAX(DEQUE_BLOCK_BYTES / size, SHORTEST_DEQUE_BLOCK),
                              integer(reader, value, "__start_").value,
                              integer(reader, value, "__size_"));
}

static Contents read_list(const ValueReader *reader, Value value) {
    return contents_in_list(
        CONTENTS_LIST, type_argument(value.type, 0), integer(reader, value, "__end_.__next_"),
        integer(reader, value, "__size_|__size_alloc_"), sizeof(Address), 2 * sizeof(Address));
}

static Contents read_forward_list(const ValueReader *reader, Value value) {
    IntegerValue first = integer(reader, unpaired(reader, value, "__before_begin_"), "__next_");
    return contents_in_list(CONTENTS_LIST, type_argument(value.type, 0), first,
                            contents_count_nodes(reader, first), 0, sizeof(Address));
}

static Contents read_tree(const ValueReader *reader, Value value) {
    return contents_in_tree(set_or_map(value), type_nested(value.type, "value_type"),
                            integer(reader, value, "__tree_.__begin_node_"),
                            integer(reader, value, "__tree_.__size_|__pair3_"),
                            (NodeLinks){.left = 0, .right = 8, .parent = 16}, 25);
}

static Contents read_hash_table(const ValueReader *reader, Value value) {
    Value head = unpaired(reader, value, "__table_.__first_node_|__p1_");
    return contents_in_list(
        set_or_map(value), type_nested(value.type, "value_type"), integer(reader, head, "__next_"),
        integer(reader, value, "__table_.__size_|__p2_"), 0, 2 * sizeof(Address));
}

/* Each base holds one element, or derives from an empty one. */
static Contents read_tuple(const ValueReader *reader, Value value) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Value));
    Value leaves = value_field(reader, value, "__base_");
    uint32_t count = 0;
    const Member *members = type_members(leaves.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        Value leaf = value_of_member(reader, leaves, &members[i]);
        uint32_t parts = 0;
        const Member *part = type_members(leaf.type, &parts);
        Value item = parts ? value_of_member(reader, leaf, part) : leaf;
        g_array_append_val(items, item);
    }
    return contents_of_tuple(reader->arena, items);
}

static Contents read_pointer(const ValueReader *reader, Value value) {
    return (Contents){CONTENTS_POINTER, unpaired(reader, value, "__ptr_|__f_")};
}

static Contents read_optional(const ValueReader *reader, Value value) {
    return contents_optional(value_field(reader, value, "__val_"),
                             integer(reader, value, "__engaged_"));
}

static Contents read_variant(const ValueReader *reader, Value value) {
    IntegerValue index = integer(reader, value, "__impl_.__index");
    const Type *type =
        index.value < ALTERNATIVE_LIMIT ? type_argument(value.type, (uint32_t)index.value) : NULL;
    value.error = index.error;
    return type ? contents_held(value_part(value, type, 0), NULL)
                : (Contents){CONTENTS_HELD, .label = "valueless"};
}

static Contents read_wrapper(const ValueReader *reader, Value value) {
    Value held = field_at(reader, value, "__a_.__a_value");
    return contents_held(held.type ? held : field_at(reader, value, "__elems_|c|__pn_|__handle_"),
                         NULL);
}

const LibraryType LIBCXX_TYPES[] = {
    {"basic_string", read_string},
    {"basic_string_view", read_view},
    {"span", read_view},
    {"vector", read_vector},
    {"deque", read_deque},
    {"list", read_list},
    {"forward_list", read_forward_list},
    {"map", read_tree},
    {"multimap", read_tree},
    {"set", read_tree},
    {"multiset", read_tree},
    {"unordered_map", read_hash_table},
    {"unordered_multimap", read_hash_table},
    {"unordered_set", read_hash_table},
    {"unordered_multiset", read_hash_table},
    {"tuple", read_tuple},
    {"unique_ptr", read_pointer},
    {"shared_ptr", read_pointer},
    {"reference_wrapper", read_pointer},
    {"optional", read_optional},
    {"variant", read_variant},
    {"array", read_wrapper},
    {"stack", read_wrapper},
    {"queue", read_wrapper},
    {"priority_queue", read_wrapper},
    {"path", read_wrapper},
    {"coroutine_handle", read_wrapper},
    {"atomic", read_wrapper},
    {NULL},
};
