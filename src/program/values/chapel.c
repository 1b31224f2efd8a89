/* The records behind Chapel's built-in types. */
#include "program/values/layouts.h"

#include "program/values/dynamic_type.h"
#include "program/values/full_empty.h"

#include <inttypes.h>
#include <string.h>

enum {
    RANK_LIMIT = 16,
};

static bool has(Value value, const char *name) {
    return value.type && type_find_member(value.type, name, &(Member){0});
}

static Value behind(const ValueReader *reader, Value value, const char *name) {
    return chapel_instance(reader, value_field(reader, value, name));
}

static Value element_of(Value tuple, uint64_t index) {
    bool is_array = tuple.type && tuple.type->kind == TYPE_ARRAY && index < tuple.type->length;
    return is_array
               ? value_part(tuple, type_target(tuple.type), index * type_target(tuple.type)->size)
               : (Value){tuple.error ?: "it is no tuple", .misuse = MISUSE_OF_TYPE};
}

/* What is all said by its text. */
static Contents spelt(const ValueReader *reader, const GString *text, const char *error) {
    return (Contents){CONTENTS_HELD, {error}, .label = arena_string(reader->arena, text->str)};
}

static bool is_named(const Type *type, const char *globs) {
    g_auto(GStrv) all = g_strsplit(globs, " ", -1);
    char **glob = all;
    while (*glob && !g_pattern_match_simple(*glob, type_bare_name(type))) {
        glob++;
    }
    return *glob;
}

/* One over an enum keeps ordinals, which are not its bounds. */
static bool is_integer_range(const Type *type) {
    return type && is_named(type, "range(int* range(uint* chpl_range_int* chpl_range_uint*");
}

static void append_bound(GString *text, Value bound, IntegerValue number) {
    g_string_append_printf(text, bound.type && bound.type->is_signed ? "%" PRId64 : "%" PRIu64,
                           number.value);
}

static const char *append_range(const ValueReader *reader, GString *text, Value range) {
    const char *error = range.error;
    static const char *const parts[][2] = {
        {"_low", "*boundedHigh* *boundedNone* *_high_* *_neither_* *,high,* *,neither,*"},
        {"_high", "*boundedLow* *boundedNone* *_low_* *_neither_* *,low,* *,neither,*"}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        Value bound = value_field(reader, range, parts[i][0]);
        IntegerValue number = value_integer(reader, bound);
        g_string_append(text, i ? ".." : "");
        if (!is_named(range.type, parts[i][1])) {
            append_bound(text, bound, number);
            error = error ?: number.error;
        }
    }
    int64_t stride = has(range, "_stride") ? (int64_t)integer_at(reader, range, "_stride").value
                     : is_named(range.type, "*negOne*") ? -1
                                                        : 1;
    IntegerValue alignment = integer_at(reader, range, "_alignment");
    uint64_t first = integer_at(reader, range, stride > 0 ? "_low" : "_high").value;
    if (stride != 1) {
        g_string_append_printf(text, " by %" PRId64, stride);
    }
    /* Later releases mark one that has none by -1. */
    bool is_aligned = has(range, "_aligned") ? integer_at(reader, range, "_aligned").value
                                             : (int64_t)alignment.value != -1;
    if (!alignment.error && is_aligned && (stride > 1 || stride < -1) &&
        (is_named(range.type, parts[stride < 0][1]) ||
         (int64_t)(alignment.value - first) % stride != 0)) {
        int64_t rest = (int64_t)alignment.value % stride;
        g_string_append_printf(text, " align %" PRIu64,
                               (uint64_t)rest + (rest >= 0    ? 0
                                                 : stride > 0 ? (uint64_t)stride
                                                              : -(uint64_t)stride));
    }
    return error;
}

static Contents read_domain(const ValueReader *reader, Value ranges) {
    g_autoptr(GString) text = g_string_new("{");
    const char *error = ranges.error;
    for (uint64_t i = 0; i < MIN(ranges.type->length, RANK_LIMIT); i++) {
        g_string_append(text, i ? ", " : "");
        error = append_range(reader, text, element_of(ranges, i)) ?: error;
    }
    return spelt(reader, g_string_append_c(text, '}'), error);
}

/* Its elements lie in rows, from the lowest index of each dimension. */
static Contents read_array(const ValueReader *reader, Value array, Value ranges) {
    Value data = value_field(reader, array, "data");
    const Type *type = data.type->kind == TYPE_POINTER ? type_target(data.type) : NULL;
    IntegerValue start = value_integer(reader, data);
    uint64_t block = 1;
    for (uint64_t i = MIN(ranges.type->length, RANK_LIMIT); type && i-- > 0;) {
        Value range = element_of(ranges, i);
        IntegerValue low = value_integer(reader, element_of(value_field(reader, array, "off"), i));
        IntegerValue high = integer_at(reader, range, "_high");
        int64_t stride = has(range, "_stride") ? (int64_t)integer_at(reader, range, "_stride").value
                         : is_named(range.type, "*negOne*") ? -1
                                                            : 1;
        IntegerValue step = value_integer(reader, element_of(value_field(reader, array, "blk"), i));
        start.error = start.error ?: high.error;
        if (!start.error && (stride < 1 || low.error || (step.value != block && block > 0))) {
            return (Contents){CONTENTS_NONE};
        }
        uint64_t count = start.error || (int64_t)high.value < (int64_t)low.value
                             ? 0
                             : (high.value - low.value) / (uint64_t)stride + 1;
        if (count > CONTENTS_LIMIT || __builtin_mul_overflow(block, count, &block)) {
            start.error = "its size is impossible: it is damaged, or not made yet";
        }
        Type *rows = (Type *)type_new_array(reader->arena, type, count, false);
        rows->first_index = (int64_t)low.value;
        rows->index_step = MAX(stride, 1);
        type = rows;
    }
    return type ? contents_held((Value){start.error, type, start.value}, NULL)
                : (Contents){CONTENTS_NONE};
}

static Contents read_instance(const ValueReader *reader, Value instance) {
    bool is_array = has(instance, "data") && has(instance, "blk");
    Value ranges =
        value_field(reader, is_array ? behind(reader, instance, "dom") : instance, "ranges");
    if (!is_integer_range(element_of(ranges, 0).type)) {
        return (Contents){CONTENTS_NONE};
    }
    return is_array ? read_array(reader, instance, ranges) : read_domain(reader, ranges);
}

static Contents read_sync(const ValueReader *reader, Value sync) {
    Value held = value_field(reader, sync, "alignedValue");
    Fullness state = FULLNESS_UNKNOWN;
    if (held.type &&
        is_named(sync.type,
                 "*cls_int* *cls(int* *cls_uint* *cls(uint* *cls_chpl_bool* *cls(bool*")) {
        state = held.error ? state : full_empty_state(reader->program, held.address);
        bool is_boolean = is_named(sync.type, "*bool*");
        held.type =
            type_new(reader->arena,
                     (Type){TYPE_INTEGER, held.type->size,
                            .is_signed = !is_named(sync.type, "*uint*"), .is_boolean = is_boolean},
                     is_boolean ? "bool" : "int");
    } else if (has(sync, "value")) {
        IntegerValue is_full = integer_at(
            reader, sync, has(sync, "singleAux") ? "singleAux.is_full" : "syncAux.is_full");
        held = value_field(reader, sync, "value");
        state = is_full.error ? state : is_full.value ? FULL : EMPTY;
    } else {
        return (Contents){CONTENTS_NONE};
    }
    return (Contents){CONTENTS_HELD, held, state != EMPTY,
                      state == EMPTY  ? "empty"
                      : state == FULL ? "full"
                                      : "sync"};
}

static Contents read_tuple(const ValueReader *reader, Value tuple) {
    g_autoptr(GArray) items = g_array_new(false, false, sizeof(Value));
    uint32_t count = 0;
    for (const Member *member = type_members(tuple.type, &count); count > 0; member++, count--) {
        Value item = value_of_member(reader, tuple, member);
        g_array_append_val(items, item);
    }
    return contents_of_tuple(reader->arena, items);
}

Contents chapel_contents(const ValueReader *reader, Value value) {
    if (has(value, "buffLen") && target_at(reader, value, "buff")) {
        return contents_in_row(CONTENTS_TEXT, target_at(reader, value, "buff"),
                               integer_at(reader, value, "buff"),
                               integer_at(reader, value, "buffLen"));
    }
    if (is_named(value.type, "(* chpl__tuple_*")) {
        return read_tuple(reader, value);
    }
    if (is_integer_range(value.type) && (has(value, "_low") || has(value, "_high"))) {
        g_autoptr(GString) text = g_string_new(NULL);
        return spelt(reader, text, append_range(reader, text, value));
    }
    if (has(value, "_instance") && has(value, "_pid")) {
        return read_instance(reader, behind(reader, value, "_instance"));
    }
    if (has(value, "chpl_p") && target_at(reader, value, "chpl_p")) {
        Value object = behind(reader, value, "chpl_p");
        return target_at(reader, value, "chpl_p")->size || object.error || !object.type->size
                   ? (Contents){CONTENTS_POINTER, value_field(reader, value, "chpl_p")}
                   : contents_held(object, NULL);
    }
    if (has(value, "wrapped") && has(value, "isOwned")) {
        return read_sync(reader, behind(reader, value, "wrapped"));
    }
    return has(value, "_v") && is_named(value.type, "*Atomic* atomic*")
               ? contents_held(value_field(reader, value, "_v"), NULL)
               : (Contents){CONTENTS_NONE};
}
