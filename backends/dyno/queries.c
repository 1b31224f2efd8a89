#include "dyno/queries.h"

#include "dyno/containers.h"
#include "dyno/syntax.h"
#include "program/stacks/variables.h"

enum {
    QUERY_BUCKET_LIMIT = 1 << 14,
    LONGEST_QUERY_NAME = 200,
    MARKER_KEYS = 1 << 16, /* unused buckets hold pointers this close to the top of memory */
};

/* The query's name, if this bucket is its. */
static const char *name_in_bucket(const ValueReader *reader, Value bucket, const Query *query) {
    IntegerValue key = member_integer(reader, bucket, "first");
    if (key.error || key.value > UINT64_MAX - MARKER_KEYS) {
        return NULL;
    }
    TextValue name =
        value_text(reader, value_path(reader, bucket, "second.queryName"), LONGEST_QUERY_NAME);
    return name.text && g_strv_contains(query->names, name.text) ? name.text : NULL;
}

/* The debugger often fails to get from a QueryMapBase to its subclass, whose name is long. The
 * query's own function has a variable of just that type. */
static const Type *map_type(const ValueReader *reader, const char *name, Value map) {
    g_autoptr(GPtrArray) functions = g_ptr_array_new();
    program_find_functions(reader->program, name, functions);
    for (guint i = 0; i < functions->len; i++) {
        const Function *function = functions->pdata[i];
        const Type *pointer =
            program_local_type(reader->program, function->start, "BEGIN_QUERY_MAP");
        if (pointer && pointer->kind == TYPE_POINTER) {
            return type_target(pointer);
        }
    }
    const Type *dynamic = value_dynamic(reader, map).type;
    return dynamic == map.type ? NULL : dynamic;
}

static Value find_map(const ValueReader *reader, Value chpl_context, Query *query) {
    Contents buckets = dense_map_buckets(reader, value_member(reader, chpl_context, "queryDB"));
    if (buckets.first.error || buckets.count > QUERY_BUCKET_LIMIT) {
        return value_failed(reader, "queryDB: %s",
                            buckets.first.error ? buckets.first.error : "too large");
    }
    for (uint64_t i = 0; i < buckets.count; i++) {
        uint64_t index = (query->last_bucket + i) % buckets.count;
        Value bucket = dense_map_bucket(&buckets, index);
        const char *name = name_in_bucket(reader, bucket, query);
        if (name) {
            Value map = value_dereference(reader, value_member(reader, bucket, "second"));
            query->last_bucket = index;
            if (!query->map_type) {
                query->map_type = map_type(reader, name, map);
            }
            return query->map_type
                       ? value_at(query->map_type, map.address)
                       : value_failed(reader, "the debug info lacks the results of %s", name);
        }
    }
    return value_failed(reader, "queryDB has no %s", query->names[0]);
}

Value query_table(const ValueReader *reader, Value chpl_context, Query *query) {
    return value_member(reader, find_map(reader, chpl_context, query), "map");
}

bool query_result_is_current(const ValueReader *reader, Value chpl_context, Value result) {
    return member_integer(reader, result, "lastChecked").value ==
           member_integer(reader, chpl_context, "currentRevisionNumber").value;
}

const char *query_results(const ValueReader *reader, Value chpl_context, Query *query,
                          GArray *results) {
    Value map = query_table(reader, chpl_context, query);
    if (map.error) {
        return map.error;
    }
    g_autoptr(GArray) all = g_array_new(FALSE, FALSE, sizeof(Value));
    const char *error = hash_table_elements(reader, map, QUERY_RESULT_LIMIT, all);
    for (guint i = 0; i < all->len; i++) {
        Value result = g_array_index(all, Value, i);
        if (query_result_is_current(reader, chpl_context, result)) {
            g_array_append_val(results, result);
        }
    }
    if (results->len == 0) {
        g_array_append_vals(results, all->data, all->len);
    }
    return error;
}
