#include "dyno/containers.h"

#include "dyno/syntax.h"

#include <inttypes.h>

enum {
    BUCKET_LIMIT = 1 << 24,
};

const char *hash_table_elements(const ValueReader *reader, Value table, uint32_t limit,
                                GArray *elements) {
    Contents contents = value_elements(reader, table);
    if (contents.count > limit) {
        return arena_printf(reader->arena, "a hash table has over %u elements", limit);
    }
    while (contents.index < contents.count && !contents.first.error) {
        Element element = contents_next(reader, &contents);
        g_array_append_vals(elements, element.pair.type ? &element.pair : &element.value,
                            !contents.first.error);
    }
    return contents.first.error;
}

Contents dense_map_buckets(const ValueReader *reader, Value map) {
    IntegerValue count = member_integer(reader, map, "NumBuckets");
    if (count.value > BUCKET_LIMIT || (count.value & (count.value - 1))) {
        count.error =
            arena_printf(reader->arena, "damaged table: NumBuckets is %" PRIu64, count.value);
    }
    if (count.error || !count.value) {
        return (Contents){.first.error = count.error};
    }
    Value first = value_dereference(reader, value_member(reader, map, "Buckets"));
    first.error =
        first.error || first.type->size ? first.error : "the debug info lacks DenseMapPair";
    return (Contents){CONTENTS_LIST, first, first.error ? 0 : count.value};
}

Value dense_map_bucket(const Contents *buckets, uint64_t index) {
    return value_part(buckets->first, buckets->first.type, index * buckets->first.type->size);
}
