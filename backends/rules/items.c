#include "rules/items.h"

#include "program/expressions/evaluate.h"

#include <inttypes.h>

enum {
    LONGEST_LIST = 250000,
};

IntegerValue item_address(const ValueReader *reader, Value item) {
    item = value_raw_pointer(reader, value_unwrapped(reader, item));
    /* In Rust a list ends at `None`. */
    if (!item.error && item.type->has_variants &&
        g_str_has_prefix(type_bare_name(item.type), "Option<")) {
        Value some = value_field(reader, value_variant(reader, item), "0");
        return some.misuse ? (IntegerValue){0} : item_address(reader, some);
    }
    if (!item.error && (item.type->kind == TYPE_STRUCT || item.type->kind == TYPE_ARRAY) &&
        !item.copy) {
        return (IntegerValue){.value = item.address};
    }
    return value_integer(reader, item);
}

/* Why the list cannot go on to this element; NULL if it can. */
static const char *refuse_item(const ValueReader *reader, GHashTable *seen, Address item) {
    if (!g_hash_table_add(seen, GSIZE_TO_POINTER(item))) {
        return arena_printf(reader->arena, "the list is a cycle: it returns to 0x%" PRIx64, item);
    }
    if (g_hash_table_size(seen) > LONGEST_LIST) {
        return arena_printf(reader->arena, "the list is longer than %d", LONGEST_LIST);
    }
    return value_word_at(reader, item).error;
}

static ListEnd follow_links(Bindings *bindings, const Rule *rule, RuleKey first, NamedValue *item,
                            ItemVisitor *visit, void *payload) {
    const ValueReader *reader = &bindings->reader;
    IntegerValue end = rule->keys[KEY_UNTIL]
                           ? item_address(reader, evaluate(bindings, rule->keys[KEY_UNTIL]))
                           : (IntegerValue){0};
    if (end.error) {
        return (ListEnd){end.error, KEY_UNTIL};
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (RuleKey key = first;; key = KEY_NEXT) {
        Value next = evaluate(bindings, rule->keys[key]);
        IntegerValue address = item_address(reader, next);
        if (!address.error && (!address.value || address.value == end.value)) {
            return (ListEnd){0};
        }
        const char *error =
            address.error ? address.error : refuse_item(reader, seen, address.value);
        if (error) {
            return (ListEnd){error, key};
        }
        item->value =
            next.type->has_variants ? value_field(reader, value_variant(reader, next), "0") : next;
        bindings->name_count = 1;
        visit(payload, address.value);
    }
}

static ListEnd take_elements(Bindings *bindings, const Rule *rule, RuleKey key, NamedValue *item,
                             ItemVisitor *visit, void *payload) {
    const ValueReader *reader = &bindings->reader;
    Contents contents = value_elements(reader, evaluate(bindings, rule->keys[key]));
    bindings->name_count = 1;
    while (contents.index < contents.count && !contents.first.error) {
        if (contents.index == LONGEST_LIST) {
            return (ListEnd){
                arena_printf(reader->arena, "the list is longer than %d", LONGEST_LIST), key};
        }
        item->value = contents_next(reader, &contents).value;
        IntegerValue address = item_address(reader, item->value);
        if (address.error) {
            return (ListEnd){address.error, key};
        }
        if (address.value) {
            visit(payload, address.value);
        }
    }
    return (ListEnd){contents.first.error, key};
}

ListEnd items_visit(Bindings *bindings, const Rule *rule, RuleKey first, ItemVisitor *visit,
                    void *payload) {
    NamedValue item = {"item"};
    bindings->names = &item;
    ListEnd end = (rule->keys[KEY_NEXT] ? follow_links : take_elements)(bindings, rule, first,
                                                                        &item, visit, payload);
    bindings->names = NULL;
    bindings->name_count = 0;
    return end;
}
