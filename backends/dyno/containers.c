#include "dyno/containers.h"

#include <inttypes.h>

enum {
    BUCKET_LIMIT = 1 << 24,
};

/* Both libraries keep the elements in one list, whose nodes begin with the link. */
typedef struct {
    Value first_link;
    const Type *element;
    uint64_t element_offset;
} NodeList;

static NodeList libstdcxx_nodes(const ValueReader *reader, Value table) {
    Debuggee *debuggee = reader->debuggee;
    Value head = value_member(reader, table, "_M_before_begin");
    NodeList list = {.first_link = value_member(reader, head, "_M_nxt"),
                     .element = debuggee->ops->type_argument(debuggee, table.type, 1)};
    if (!head.error && list.element) {
        uint64_t alignment = MAX(debuggee->ops->type_alignment(debuggee, list.element), 1);
        list.element_offset = (head.type->size + alignment - 1) / alignment * alignment;
    }
    return list;
}

static NodeList libcxx_nodes(const ValueReader *reader, Value table) {
    Debuggee *debuggee = reader->debuggee;
    Value head = value_path(reader, table, "__table_.__first_node_");
    if (head.error) {
        head = value_path(reader, table, "__table_.__p1_.__value_");
    }
    NodeList list = {.first_link = value_member(reader, head, "__next_")};
    const Type *pointer = head.error ? NULL : debuggee->ops->type_argument(debuggee, head.type, 0);
    const Type *node = pointer ? debuggee->ops->type_target(debuggee, pointer) : NULL;
    Member element;
    if (type_find_member(debuggee, node, "__value_", &element)) {
        list.element = element.type;
        list.element_offset = element.offset;
    }
    if (type_find_member(debuggee, list.element, "__cc_", &element)) { /* a wrapped pair */
        list.element = element.type;
        list.element_offset += element.offset;
    }
    return list;
}

const char *hash_table_elements(const ValueReader *reader, Value table, uint32_t limit,
                                GArray *elements) {
    Value inner = value_member(reader, table, "_M_h");
    NodeList list = inner.error ? libcxx_nodes(reader, table) : libstdcxx_nodes(reader, inner);
    IntegerValue node = value_integer(reader, list.first_link);
    if (!node.error && !list.element) {
        return "the debug info lacks the type of a hash table's elements";
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (; node.value; node = value_word_at(reader, node.value)) {
        if (!g_hash_table_add(seen, GSIZE_TO_POINTER(node.value))) {
            return "a hash table's list is a cycle";
        }
        if (g_hash_table_size(seen) > limit) {
            return arena_printf(reader->arena, "a hash table has over %u elements", limit);
        }
        Value element = value_at(list.element, node.value + list.element_offset);
        g_array_append_val(elements, element);
    }
    return node.error;
}

Elements dense_map_buckets(const ValueReader *reader, Value map) {
    IntegerValue count = value_integer(reader, value_member(reader, map, "NumBuckets"));
    if (!count.value) {
        return (Elements){.error = count.error};
    }
    if (count.value > BUCKET_LIMIT || (count.value & (count.value - 1))) {
        return (Elements){.error = arena_printf(
                              reader->arena, "damaged table: NumBuckets is %" PRIu64, count.value)};
    }
    Value first = value_dereference(reader, value_member(reader, map, "Buckets"));
    if (first.error || !first.type->size) {
        return (Elements){.error = first.error ? first.error : "the debug info lacks DenseMapPair"};
    }
    return (Elements){.type = first.type, .first = first.address, .count = count.value};
}

Value tuple_only_element(const ValueReader *reader, Value tuple) {
    Value element = value_member(reader, tuple, "_M_head_impl");
    return element.error ? value_path(reader, tuple, "__base_.__value_") : element;
}
