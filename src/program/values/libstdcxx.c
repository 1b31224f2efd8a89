/* GNU's C++ library. With _GLIBCXX_DEBUG a container derives from the usual one, so its members are
 * found by the same names. */
#include "program/values/layouts.h"

#include <string.h>

enum {
    DEQUE_BLOCK_BYTES = 512,
    NESTING_LIMIT = 256, /* of the bases of a tuple, and the unions of a variant */
};

/* By the ABI, since clang leaves the type out. Before C++11 the length stood ahead of the text. */
static Contents read_string(const ValueReader *reader, Value value) {
    IntegerValue start = {0};
    IntegerValue length = {0};
    start.error = value_read(reader, value, &start.value, sizeof(Address));
    length.error = value_read(reader,
                              value.type->size == sizeof(Address)
                                  ? value_at(value.type, start.value - 3 * sizeof(Address))
                                  : value_part(value, value.type, sizeof(Address)),
                              &length.value, sizeof(Address));
    return contents_in_row(CONTENTS_TEXT, character_of(reader, value.type), start, length);
}

static Contents read_string_view(const ValueReader *reader, Value value) {
    return contents_in_row(CONTENTS_TEXT, character_of(reader, value.type),
                           integer_at(reader, value, "_M_str"),
                           integer_at(reader, value, "_M_len"));
}

static Contents read_vector(const ValueReader *reader, Value value) {
    Value storage = field_at(reader, value, "_M_impl");
    if (!field_at(reader, storage, "_M_start._M_offset").type) {
        return contents_of_range(target_at(reader, storage, "_M_start"),
                                 integer_at(reader, storage, "_M_start"),
                                 integer_at(reader, storage, "_M_finish"));
    }
    IntegerValue start = integer_at(reader, storage, "_M_start._M_p");
    IntegerValue count = integer_at(reader, storage, "_M_finish._M_offset");
    count.value += (integer_at(reader, storage, "_M_finish._M_p").value - start.value) * 8;
    return contents_of_bits(reader, start, count);
}

static Contents read_span(const ValueReader *reader, Value value) {
    IntegerValue count = integer_at(reader, value, "_M_extent._M_extent_value");
    const char *extent = strrchr(type_bare_name(value.type), ',');
    if (value.type->size == sizeof(Address) && extent) {
        count = (IntegerValue){.value = g_ascii_strtoull(extent + 1, NULL, 10)};
    }
    return contents_in_row(CONTENTS_LIST, target_at(reader, value, "_M_ptr"),
                           integer_at(reader, value, "_M_ptr"), count);
}

/* libc++'s has no namespace of its own, and so comes here too. */
static Contents read_initializer_list(const ValueReader *reader, Value value) {
    return contents_in_row(CONTENTS_LIST, target_at(reader, value, "_M_array|__begin_"),
                           integer_at(reader, value, "_M_array|__begin_"),
                           integer_at(reader, value, "_M_len|__size_"));
}

static Contents read_deque(const ValueReader *reader, Value value) {
    const char *const ends[] = {"_M_impl._M_start", "_M_impl._M_finish"};
    const Type *element = target_at(reader, value, "_M_impl._M_start._M_cur");
    uint64_t size = element ? MAX(element->size, 1) : 1;
    uint64_t capacity = MAX(DEQUE_BLOCK_BYTES / size, 1);
    IntegerValue blocks[2];
    uint64_t places[2];
    for (size_t i = 0; i < 2; i++) {
        Value end = field_at(reader, value, ends[i]);
        blocks[i] = integer_at(reader, end, "_M_node");
        places[i] =
            (integer_at(reader, end, "_M_cur").value - integer_at(reader, end, "_M_first").value) /
            size;
    }
    uint64_t last = (blocks[1].value - blocks[0].value) / sizeof(Address) * capacity + places[1];
    return contents_in_blocks(element, blocks[0], capacity, places[0],
                              (IntegerValue){blocks[1].error, last - places[0]});
}

static Contents read_list(const ValueReader *reader, Value value) {
    Value head = field_at(reader, value, "_M_impl._M_node");
    return contents_in_list(CONTENTS_LIST, type_argument(value.type, 0),
                            integer_at(reader, head, "_M_next"),
                            integer_at(reader, head, "_M_size"), 0, 2 * sizeof(Address));
}

static Contents read_forward_list(const ValueReader *reader, Value value) {
    IntegerValue first = integer_at(reader, value, "_M_impl._M_head._M_next");
    return contents_in_list(CONTENTS_LIST, type_argument(value.type, 0), first,
                            contents_count_nodes(reader, first), 0, sizeof(Address));
}

static Contents read_tree(const ValueReader *reader, Value value) {
    Value tree = field_at(reader, value, "_M_t");
    return contents_in_tree(set_or_map(value), type_argument(tree.type, 1),
                            integer_at(reader, tree, "_M_impl._M_header._M_left"),
                            integer_at(reader, tree, "_M_impl._M_node_count"),
                            (NodeLinks){.parent = 8, .left = 16, .right = 24}, 32);
}

static Contents read_hash_table(const ValueReader *reader, Value value) {
    Value table = field_at(reader, value, "_M_h");
    return contents_in_list(set_or_map(value), type_argument(table.type, 1),
                            integer_at(reader, table, "_M_before_begin._M_nxt"),
                            integer_at(reader, table, "_M_element_count"), 0, sizeof(Address));
}

static Value base_named(const ValueReader *reader, Value value, const char *prefix) {
    uint32_t count = 0;
    const Member *members = type_members(value.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].is_base && g_str_has_prefix(type_bare_name(members[i].type), prefix)) {
            return value_of_member(reader, value, &members[i]);
        }
    }
    return (Value){"its layout is unknown"};
}

/* Each level derives from the next, and from one that holds its element or derives from that. */
static Contents read_tuple(const ValueReader *reader, Value value) {
    g_autoptr(GArray) items = g_array_new(FALSE, FALSE, sizeof(Value));
    while ((value = base_named(reader, value, "_Tuple_impl<")).type && items->len < NESTING_LIMIT) {
        Value head = base_named(reader, value, "_Head_base<");
        Value item = value_field(reader, head, "_M_head_impl");
        item = item.type ? item : base_named(reader, head, "");
        g_array_append_val(items, item);
    }
    return contents_of_tuple(reader->arena, items);
}

static Contents read_unique_ptr(const ValueReader *reader, Value value) {
    Contents tuple = read_tuple(reader, field_at(reader, value, "_M_t._M_t"));
    return (Contents){tuple.count ? CONTENTS_POINTER : CONTENTS_NONE,
                      tuple.count ? tuple.items[0] : value};
}

static Contents read_pointer(const ValueReader *reader, Value value) {
    return (Contents){CONTENTS_POINTER, field_at(reader, value, "_M_ptr|_M_data")};
}

static Contents read_optional(const ValueReader *reader, Value value) {
    return contents_optional(field_at(reader, value, "_M_payload._M_payload._M_value"),
                             integer_at(reader, value, "_M_payload._M_engaged"));
}

static Contents read_variant(const ValueReader *reader, Value value) {
    IntegerValue index = integer_at(reader, value, "_M_index");
    Value rest = field_at(reader, value, "_M_u");
    for (uint64_t i = 0; i < MIN(index.value, NESTING_LIMIT); i++) {
        rest = value_field(reader, rest, "_M_rest");
    }
    /* Before C++20 an alternative with a destructor lies in a buffer of bytes. */
    Value holder = value_field(reader, rest, "_M_first");
    const Type *type = type_argument(holder.type, 0);
    Value held = type ? value_part(holder, type, 0) : value_field(reader, holder, "_M_storage");
    held.error = index.error;
    return held.type || index.error ? contents_held(held, NULL)
                                    : (Contents){CONTENTS_HELD, .label = "valueless"};
}

/* What only wraps one member. */
static Contents read_wrapper(const ValueReader *reader, Value value) {
    Value held =
        field_at(reader, value, "_M_elems|c|_M_pathname|_M_fr_ptr|_M_i|_M_fp|_M_base|_M_b");
    Value innermost = field_at(reader, held, "_M_i|_M_p");
    return contents_held(type_is_std(value.type, "atomic") && innermost.type ? innermost : held,
                         NULL);
}

const LibraryType LIBSTDCXX_TYPES[] = {
    {"basic_string", read_string},
    {"basic_string_view", read_string_view},
    {"vector", read_vector},
    {"span", read_span},
    {"initializer_list", read_initializer_list},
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
    {"unique_ptr", read_unique_ptr},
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
