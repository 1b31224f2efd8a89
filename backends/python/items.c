#include "python/items.h"

#include <string.h>

enum {
    ITEM_LIMIT = INT32_MAX,
    SEARCH_LIMIT = 1 << 20, /* of the keys that are compared with a name */
    SLOT_LIMIT = 1024,
    KEYS_OF_ANY_TYPE = 0,
    PROBE_LIMIT = 4096,
    PROBE_SHIFT = 5,

    /* A deque's members, and its blocks, which have a link at each end. */
    DEQUE_FIRST_BLOCK = 1,
    DEQUE_FIRST_INDEX = 3,
    DEQUE_BLOCK_ITEMS = 64,

    /* A PyMemberDef. */
    MEMBER_SIZE = 5 * WORD,
    MEMBER_IS_OBJECT = 6,
    MEMBER_IS_OPTIONAL_OBJECT = 16,
};

static const char DAMAGED[] = "it is damaged";

static void open_keys(Python *python, Items *items) {
    const Layout *at = &python->at;
    uint8_t index_bytes = python_byte(python, items->keys + at->keys_index_bytes);
    items->table = items->keys + at->keys_indices + (UINT64_C(1) << index_bytes % 64);
    items->capacity = python_word(python, items->keys + at->keys_count);
    items->stride = python_byte(python, items->keys + at->keys_kind) == KEYS_OF_ANY_TYPE ? 3 : 2;
    if (items->capacity > UINT64_C(1) << index_bytes % 64) {
        items->error = DAMAGED;
    }
}

/* A byte for each item, in the order of insertion, gives its place among the shared keys. */
static uint8_t shared_count(Python *python, Address values) {
    return python_byte(python, python->minor < 13 ? values - 2 : values + 1);
}

static uint8_t shared_place(Python *python, Address values, uint64_t index) {
    Address end = values + python->at.values_items + (Address)python_byte(python, values) * WORD;
    return python_byte(python, python->minor < 13 ? values - 3 - index : end + index);
}

Items items_of(Python *python, Address object) {
    const Layout *at = &python->at;
    Items items = {kind_of(python, object), python_word(python, object + at->object_size)};
    items.capacity = items.count;
    switch (items.kind) {
    case KIND_TUPLE:
        items.table = object + at->tuple_items;
        break;
    case KIND_LIST:
        items.table = python_word(python, object + at->list_items);
        items.capacity = python_word(python, object + at->list_items + WORD);
        break;
    case KIND_DEQUE:
        items.node = object_member(python, object, DEQUE_FIRST_BLOCK);
        items.place = object_member(python, object, DEQUE_FIRST_INDEX);
        break;
    case KIND_SET:
    case KIND_FROZENSET:
        items.count = python_word(python, object + at->set_used);
        items.capacity = python_word(python, object + at->set_mask) + 1;
        items.table = python_word(python, object + at->set_table);
        break;
    case KIND_DICT:
    case KIND_ORDERED_DICT:
        items.keys = python_word(python, object + at->dict_keys);
        items.values = python_word(python, object + at->dict_values);
        items.node = python_word(python, object + at->dict_size);
        open_keys(python, &items);
        break;
    default:
        return (Items){KIND_OTHER};
    }
    if (items.error || items.count > items.capacity || items.capacity > ITEM_LIMIT) {
        return (Items){items.kind, .error = DAMAGED};
    }
    return items;
}

/* An entry ends with its key and its value. */
static bool read_entry(Python *python, Items *items, uint64_t place) {
    Address pair[2];
    bool is_read =
        place < items->capacity &&
        python_read(python, items->table + (place + 1) * items->stride * WORD - sizeof pair, pair,
                    sizeof pair);
    items->key = is_read ? pair[0] : 0;
    items->value = is_read ? pair[1] : 0;
    return is_read;
}

static bool next_in_dict(Python *python, Items *items) {
    if (items->values) {
        uint8_t place = shared_place(python, items->values, items->taken);
        return read_entry(python, items, place) &&
               (items->value = python_word(python, items->values + python->at.values_items +
                                                       (Address)place * WORD));
    }
    while (read_entry(python, items, items->place++)) {
        if (items->value) {
            return true;
        }
    }
    return false;
}

/* Its own list has each key, that key's hash and the next node; the dict has the values. */
static bool next_in_ordered_dict(Python *python, Items *items) {
    const Layout *at = &python->at;
    Address node[3];
    python_read(python, items->node, node, sizeof node);
    items->node = node[2];
    uint8_t size = python_byte(python, items->keys + at->keys_size) % 64;
    size_t width = 1U << ((python_byte(python, items->keys + at->keys_index_bytes) - size) & 3);
    uint64_t mask = (UINT64_C(1) << size) - 1;
    uint64_t rest = node[1];
    for (uint64_t i = rest & mask, tries = 0; node[0] && tries < PROBE_LIMIT; tries++) {
        uint64_t place = 0;
        python_read(python, items->keys + at->keys_indices + i * width, &place, width);
        if (read_entry(python, items, place) && items->key == node[0]) {
            return true;
        }
        rest >>= PROBE_SHIFT;
        i = (i * 5 + rest + 1) & mask;
    }
    return false;
}

static bool next_in_set(Python *python, Items *items) {
    Address entry[2];
    while (items->place < items->capacity &&
           python_read(python, items->table + items->place * sizeof entry, entry, sizeof entry)) {
        items->place++;
        /* No object has the hash -1, which marks one that was removed. */
        if (entry[0] && entry[1] != UINT64_MAX) {
            items->value = entry[0];
            return true;
        }
    }
    return false;
}

static bool take_next(Python *python, Items *items) {
    switch (items->kind) {
    case KIND_DICT:
        return next_in_dict(python, items);
    case KIND_ORDERED_DICT:
        return next_in_ordered_dict(python, items);
    case KIND_SET:
    case KIND_FROZENSET:
        return next_in_set(python, items);
    case KIND_DEQUE:
        if (items->place >= DEQUE_BLOCK_ITEMS) {
            items->node =
                python_word(python, items->node + (Address)(1 + DEQUE_BLOCK_ITEMS) * WORD);
            items->place = 0;
        }
        return python_read(python, items->node + ++items->place * WORD, &items->value, WORD);
    default:
        return python_read(python, items->table + items->taken * WORD, &items->value, WORD);
    }
}

bool items_next(Python *python, Items *items) {
    if (items->error || items->taken >= items->count) {
        return false;
    }
    items->error = take_next(python, items) ? NULL : DAMAGED;
    items->taken += !items->error;
    return !items->error;
}

Address tuple_item(Python *python, Address tuple, uint64_t index) {
    Items items = items_of(python, tuple);
    items.taken = index;
    return items.kind == KIND_TUPLE && items_next(python, &items) ? items.value : 0;
}

static Address find_among(Python *python, Items items, const char *key) {
    while (kind_has_keys(items.kind) && items.taken < SEARCH_LIMIT && items_next(python, &items)) {
        if (object_is_text(python, items.key, key)) {
            return items.value;
        }
    }
    return 0;
}

Address dict_find(Python *python, Address dict, const char *key) {
    return find_among(python, items_of(python, dict), key);
}

/* Until its `__dict__` is asked for, an object has only values, and its class has the keys. */
static Items own_dict(Python *python, Address object, const Class *class) {
    const Layout *at = &python->at;
    if (!(class->flags & CLASS_HAS_MANAGED_DICT)) {
        int64_t offset = (int64_t)python_word(python, class->address + at->type_dict_offset);
        return items_of(python, offset > 0 ? python_word(python, object + offset) : 0);
    }
    Address dict = python_word(python, object - (Address)3 * WORD);
    Address values = 0;
    if (python->minor == 11) {
        values = python_word(python, object - (Address)4 * WORD);
    } else if (python->minor == 12) {
        values = dict & 1 ? dict + 1 : 0;
    } else if (!dict && class->flags & CLASS_HAS_INLINE_VALUES) {
        bool is_valid = python_byte(python, object + class->size + 3);
        values = is_valid ? object + class->size : 0;
    }
    if (!values) {
        return items_of(python, dict);
    }
    Items items = {KIND_DICT, shared_count(python, values), .values = values,
                   .keys = python_word(python, class->address + at->type_keys)};
    open_keys(python, &items);
    return items;
}

/* Those of `__slots__`, and the like of a class that is written in C; a base's come first. */
static void list_slots(Python *python, Address object, Address type, int depth, GArray *slots) {
    const Layout *at = &python->at;
    if (!type || depth == BASE_LIMIT) {
        return;
    }
    list_slots(python, object, python_word(python, type + at->type_base), depth + 1, slots);
    Address member = python_word(python, type + at->type_members);
    for (int i = 0; python_word(python, member) && i < SLOT_LIMIT; i++, member += MEMBER_SIZE) {
        int32_t sort = python_int(python, member + WORD);
        Address value =
            sort == MEMBER_IS_OBJECT || sort == MEMBER_IS_OPTIONAL_OBJECT
                ? python_word(python, object + python_word(python, member + OBJECT_BODY))
                : 0;
        const char *name = value ? python_c_name(python, python_word(python, member)) : NULL;
        g_array_append_vals(slots, &(Attribute){name, value},
                            name && !g_str_has_prefix(name, "__"));
    }
}

const char *attributes_list(Python *python, Address object, uint32_t limit, GArray *attributes) {
    const Class *class = class_of(python, object);
    list_slots(python, object, class->address, 0, attributes);
    Items items = own_dict(python, object, class);
    while (kind_has_keys(items.kind) && attributes->len < limit && items_next(python, &items)) {
        Attribute attribute = {object_name(python, items.key) ?: "?", items.value};
        g_array_append_val(attributes, attribute);
    }
    g_array_set_size(attributes, MIN(attributes->len, limit));
    return items.error;
}

static Address own_attribute(Python *python, Address object, const char *name) {
    const Class *class = class_of(python, object);
    Address value = find_among(python, own_dict(python, object, class), name);
    if (value || class->kind == KIND_DAMAGED) {
        return value;
    }
    g_autoptr(GArray) slots = g_array_new(false, false, sizeof(Attribute));
    list_slots(python, object, class->address, 0, slots);
    for (guint i = 0; i < slots->len; i++) {
        const Attribute *slot = &g_array_index(slots, Attribute, i);
        value = g_str_equal(slot->name, name) ? slot->value : value;
    }
    return value;
}

Address attribute_of(Python *python, Address object, const char *path) {
    for (const char *dot; object && (dot = strchr(path, '.')); path = dot + 1) {
        g_autofree char *name = g_strndup(path, (gsize)(dot - path));
        object = own_attribute(python, object, name);
    }
    return object ? own_attribute(python, object, path) : 0;
}

Address class_attribute(Python *python, Address type, const char *name) {
    Items order = items_of(python, python_word(python, type + python->at.type_order));
    Address value = 0;
    while (!value && order.taken < BASE_LIMIT && items_next(python, &order)) {
        value = dict_find(python, python_word(python, order.value + python->at.type_dict), name);
    }
    return value;
}
