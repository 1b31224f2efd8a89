#include "program/values/type_search.h"

enum {
    NESTING_LIMIT = 24,
    VALUE_LIMIT = 4096,
};

typedef struct {
    const void *what;
    unsigned bits;
} Known;

struct TypeSearch {
    const TypeSearchRules *rules;
    GHashTable *known; /* by TypeDetails, which a type shares with its typedefs */
};

typedef struct {
    TypeSearch *search;
    const ValueReader *reader;
    FoundVisitor *visit;
    void *payload;
    int budget;
} Run;

TypeSearch *type_search_new(const TypeSearchRules *rules) {
    return g_memdup2(&(TypeSearch){rules, g_hash_table_new_full(NULL, NULL, NULL, g_free)},
                     sizeof(TypeSearch));
}

void type_search_free(TypeSearch *search) {
    g_hash_table_unref(search->known);
    g_free(search);
}

static const Known *study(TypeSearch *search, const ValueReader *reader, const Type *type,
                          int depth);

static unsigned bits_within(TypeSearch *search, const ValueReader *reader, const Type *type,
                            int depth) {
    unsigned bits = 0;
    uint32_t count = 0;
    if (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY) {
        return study(search, reader, type_target(type), depth)->bits;
    }
    ContentsKind kind = value_contents(reader, (Value){OPTIMISED_OUT, type}).kind;
    if (kind != CONTENTS_NONE && kind != CONTENTS_TUPLE && type_argument(type, 0)) {
        return study(search, reader, type_argument(type, 0), depth)->bits |
               study(search, reader, kind == CONTENTS_MAP ? type_argument(type, 1) : NULL, depth)
                   ->bits;
    }
    for (const Variant *variant = type_variants(type, &count); count > 0; variant++, count--) {
        bits |= study(search, reader, variant->member.type, depth)->bits;
    }
    for (const Member *member = type_members(type, &count); count > 0; member++, count--) {
        bits |= study(search, reader, member->type, depth)->bits;
    }
    return bits;
}

/* A type that leads back to itself finds nothing new there. */
static const Known *study(TypeSearch *search, const ValueReader *reader, const Type *type,
                          int depth) {
    static const Known nothing = {0};
    if (!type || !type->info || depth == NESTING_LIMIT ||
        (type->kind != TYPE_STRUCT && type->kind != TYPE_POINTER && type->kind != TYPE_ARRAY)) {
        return &nothing;
    }
    Known *known = g_hash_table_lookup(search->known, type->details);
    if (!known) {
        known = g_new0(Known, 1);
        g_hash_table_insert(search->known, type->details, known);
        known->what = search->rules->classify(type, &known->bits);
        if (!known->what && search->rules->enters(type)) {
            known->bits = bits_within(search, reader, type, depth + 1);
        }
    }
    return known;
}

unsigned type_search_bits(TypeSearch *search, const ValueReader *reader, const Type *type) {
    return study(search, reader, type, 0)->bits;
}

const void *type_search_what(TypeSearch *search, const ValueReader *reader, const Type *type) {
    return study(search, reader, type, 0)->what;
}

static void search_value(Run *run, Value value, const char *within, int depth);

static void search_contents(Run *run, Contents contents, const char *within, int depth) {
    if (contents.kind == CONTENTS_POINTER) {
        search_value(run, value_pointee(run->reader, contents.first), within, depth);
    } else if (contents.kind == CONTENTS_HELD && contents.count > 0) {
        search_value(run, contents.first, within, depth);
    } else if (contents.kind != CONTENTS_HELD && !contents.first.error) {
        while (contents.index < contents.count && run->budget-- > 0) {
            search_value(run, contents_next(run->reader, &contents).value, within, depth);
        }
    }
}

static void search_value(Run *run, Value value, const char *within, int depth) {
    const Known *known = study(run->search, run->reader, value.error ? NULL : value.type, 0);
    if (!known->bits || depth == NESTING_LIMIT || run->budget-- <= 0) {
        return;
    }
    if (known->what) {
        run->visit(run->payload, value, known->what, within);
        return;
    }
    Contents contents = value_contents(run->reader, value);
    if (value.type->kind == TYPE_POINTER) {
        search_value(run, value_pointee(run->reader, value), within, depth + 1);
    } else if (contents.kind != CONTENTS_NONE) {
        search_contents(run, contents, within, depth + 1);
    } else {
        bool is_enum = value.type->has_variants;
        value = value_variant(run->reader, value);
        uint32_t count = 0;
        for (const Member *member = type_members(value.type, &count); count > 0;
             member++, count--) {
            search_value(run, value_of_member(run->reader, value, member),
                         within || is_enum ? within : member->name, depth + 1);
        }
    }
}

void type_search_run(TypeSearch *search, const ValueReader *reader, Value value,
                     FoundVisitor *visit, void *payload) {
    search_value(&(Run){search, reader, visit, payload, VALUE_LIMIT}, value, NULL, 0);
}
