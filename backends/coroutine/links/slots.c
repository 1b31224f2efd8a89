#include "coroutine/links/slots.h"

#include "coroutine/libraries.h"

enum {
    NESTING_LIMIT = 24,
    VISIT_LIMIT = 20000, /* members looked at for one promise, with all that it points to */
    ARRAY_LIMIT = 64,
    ALTERNATIVE_LIMIT = 32,
};

typedef struct {
    ValueReader reader;
    const Type *promise;
    uint32_t visits;
} Search;

/* The object whose slots are being listed. */
typedef struct {
    Search *search;
    const Type *type;
    bool is_pointed_to; /* one hop away from the promise, so its own pointers are not followed */
    bool is_element;
    GArray *slots;
} Object;

/* Where the walk is, within the object. */
typedef struct {
    Slot slot;
    uint32_t depth;
    bool in_array;
    bool in_atomic;
    bool in_union;
    bool is_ambient;
} Cursor;

static void visit(Object *object, const Type *type, Cursor cursor);

static const Slots *list_slots(Object object, uint32_t depth) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Slot));
    object.slots = found;
    visit(&object, object.type, (Cursor){.depth = depth});
    Arena *arena = object.search->reader.arena;
    Slots *slots = arena_array(arena, Slots, 1);
    *slots = (Slots){.slots = arena_elements(arena, found), .count = found->len};
    for (uint32_t i = 0; i < slots->count; i++) {
        const Slot *slot = &slots->slots[i];
        slots->extent = MAX(slots->extent, slot->offset + (uint32_t)sizeof(Address));
        for (uint32_t guard = 0; guard < slot->guard_count; guard++) {
            slots->extent = MAX(slots->extent, slot->guards[guard].offset + 1);
        }
    }
    return slots;
}

static void add(Object *object, SlotKind kind, Cursor cursor) {
    cursor.slot.kind = kind;
    cursor.slot.member = cursor.in_array ? cursor.slot.member : object->slots->len;
    g_array_append_val(object->slots, cursor.slot);
}

/* One that is only a lead, and that an executor or a stop token would make a false one. */
static void add_lead(Object *object, SlotKind kind, Cursor cursor) {
    if (!cursor.is_ambient && !object->is_pointed_to) {
        add(object, kind, cursor);
    }
}

static Cursor moved(Cursor cursor, uint64_t offset) {
    cursor.slot.offset =
        (uint32_t)MIN(cursor.slot.offset + MIN(offset, UINT32_MAX), SLOT_EXTENT_LIMIT);
    return cursor;
}

static bool names_frames(const Slots *slots) {
    for (uint32_t i = 0; i < slots->count; i++) {
        if (slots->slots[i].kind != SLOT_POINTER) {
            return true;
        }
    }
    return false;
}

static bool mentions(const char *name, const char *const *words) {
    g_autofree char *own = g_ascii_strdown(name, (gssize)strcspn(name, "<"));
    while (*words && !strstr(own, *words)) {
        words++;
    }
    return *words != NULL;
}

/* As `promise_type` and `TaskPromiseBase` are, and `promise_receiver` is not. */
static bool is_named_a_promise(const Type *type) {
    return g_regex_match_simple("^[^<]*promise_?(base|type|impl|t)?(_?(base|type))?(<|$)",
                                type_bare_name(type), G_REGEX_CASELESS | G_REGEX_RAW, 0) &&
           !g_str_has_prefix(type_name(type), "std::");
}

bool is_ambient_name(const char *name, const Type *type) {
    static const char *const services[] = {"sched",  "executor", "loop",  "pool",     "reactor",
                                           "cancel", "stop_",    "alloc", "resource", NULL};
    const Type *class = type && type->kind == TYPE_POINTER ? type_target(type) : type;
    const char *class_name = class && class->kind == TYPE_STRUCT ? type_bare_name(class) : "";
    if (mentions(class_name, (const char *const[]){"receiver", "state", NULL}) &&
        !mentions(class_name, (const char *const[]){"cancel", "stop_state", NULL})) {
        return false;
    }
    return mentions(name, services) || mentions(class_name, services) ||
           mentions(class_name, (const char *const[]){"context", "_sp_counted", "weak_count",
                                                      "stackroot", NULL});
}

/* A class counts as its own base. */
static bool find_base(const Type *type, const Type *base, uint64_t *offset, uint32_t depth) {
    uint32_t count = 0;
    const Member *members = depth < NESTING_LIMIT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (members[i].is_base && !members[i].is_virtual &&
            find_base(members[i].type, base, offset, depth + 1)) {
            *offset += members[i].offset;
            return true;
        }
    }
    return type_equal(type, base);
}

static void visit_pointer(Object *object, const Type *target, Cursor cursor) {
    if (object->is_pointed_to) {
        if (type_equal(target, object->type)) {
            add(object, SLOT_NEXT, cursor);
        }
        return;
    }
    if (!target || (target->kind == TYPE_OTHER && target->size == 0)) {
        add_lead(object, SLOT_OPAQUE, cursor);
        return;
    }
    if (target->kind == TYPE_POINTER) {
        add_lead(object, SLOT_OPAQUE, cursor);
    }
    if (target->kind != TYPE_STRUCT) {
        return;
    }
    Search *search = object->search;
    uint64_t offset = 0;
    if (find_base(search->promise, target, &offset, 0) || is_named_a_promise(target)) {
        cursor.slot.base_offset = (uint32_t)offset;
        cursor.slot.type = target;
        add(object, SLOT_PROMISE, cursor);
        return;
    }
    cursor.slot.target =
        list_slots((Object){.search = search, .type = target, .is_pointed_to = true}, cursor.depth);
    cursor.slot.type = cursor.is_ambient ? NULL : target;
    if (slots_have(cursor.slot.target, SLOT_HANDLE) ||
        slots_have(cursor.slot.target, SLOT_CONTAINER)) {
        add(object, SLOT_OBJECT, cursor);
    } else {
        add_lead(object, SLOT_POINTER, cursor);
    }
}

static void visit_members(Object *object, const Type *type, Cursor cursor) {
    uint32_t count = 0;
    const Member *members = type_members(type, &count);
    cursor.in_union |= type->kind == TYPE_UNION;
    cursor.in_atomic |= type_is_std(type, "atomic");
    for (uint32_t i = 0; i < count; i++) {
        Cursor inner = moved(cursor, members[i].offset);
        inner.is_ambient |= !members[i].is_base && !inner.is_ambient && !object->is_pointed_to &&
                            is_ambient_name(members[i].name, members[i].type);
        const MemberException *exception =
            library_member_exception(type_name(type), members[i].name);
        if (!exception && !members[i].is_virtual) {
            visit(object, members[i].type, inner);
        } else if (exception && exception->points_to && inner.slot.offset < SLOT_EXTENT_LIMIT) {
            visit_pointer(object,
                          program_find_type(object->search->reader.program, exception->points_to),
                          inner);
        }
    }
}

static void visit_array(Object *object, const Type *type, Cursor cursor) {
    const Type *element = type_target(type);
    if (!element || element->size < sizeof(Address)) {
        return;
    }
    cursor.slot.member = cursor.in_array ? cursor.slot.member : object->slots->len;
    cursor.in_array = true;
    for (uint64_t i = 0; i < MIN(type->size / element->size, ARRAY_LIMIT); i++) {
        visit(object, element, moved(cursor, i * element->size));
    }
}

static void visit_container(Object *object, const Type *type, Cursor cursor) {
    const Type *element =
        type_argument(type, type_is_std(type, "map") || type_is_std(type, "unordered_map"));
    if (!element || object->is_element) {
        return;
    }
    Object inner = *object;
    inner.type = element;
    inner.is_element = true;
    cursor.slot.type = type;
    cursor.slot.target = list_slots(inner, cursor.depth);
    if (names_frames(cursor.slot.target) && element->size <= SLOT_EXTENT_LIMIT) {
        add(object, SLOT_CONTAINER, cursor);
    }
}

/* A member of a standard type, by its path in libstdc++ or else in libc++. */
static bool find_offset(const Object *object, const Type *type, const char *gnu_path,
                        const char *llvm_path, uint64_t *offset) {
    const ValueReader *reader = &object->search->reader;
    Value member = field_at(reader, value_at(type, 0), gnu_path);
    if (member.error) {
        member = field_at(reader, value_at(type, 0), llvm_path);
    }
    *offset = member.address;
    return !member.error;
}

/* Both libraries keep the payload of an optional or a variant at its start. */
static void visit_guarded(Object *object, const Type *payload, Cursor cursor, uint64_t tag_offset,
                          uint8_t tag) {
    uint32_t offset = moved(cursor, tag_offset).slot.offset;
    if (cursor.slot.guard_count < SLOT_GUARD_LIMIT && offset < SLOT_EXTENT_LIMIT) {
        cursor.slot.guards[cursor.slot.guard_count++] = (SlotGuard){offset, tag};
        visit(object, payload, cursor);
    }
}

static bool is_container(const Type *type) {
    static const char *const names[] = {"vector", "deque", "forward_list",  "list",
                                        "map",    "set",   "unordered_map", "unordered_set"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (type_is_std(type, names[i])) {
            return true;
        }
    }
    return false;
}

bool is_callback(const Type *type) {
    static const char *const words[] = {"function", "callback", "callable",
                                        "delegate", "any_",     NULL};
    uint32_t count = 0;
    const Member *members = type_members(type, &count);
    bool has_bytes = false;
    bool has_code = false;
    for (const Member *member = members; member < members + count; member++) {
        TypeKind kind = member->type->kind;
        has_bytes |=
            (kind == TYPE_ARRAY || kind == TYPE_UNION) && member->type->size >= sizeof(Address);
        has_code |= kind == TYPE_POINTER && type_target_kind(member->type) == TYPE_FUNCTION;
    }
    return (has_bytes && (has_code || mentions(type_bare_name(type), words))) ||
           type_is_std(type, "function") || type_is_std(type, "move_only_function") ||
           type_is_std(type, "any");
}

static bool has_null_pointer(const Type *type, const uint8_t *bytes, size_t size, int depth) {
    Address word = 1;
    if (type->kind == TYPE_POINTER && size >= sizeof word) {
        memcpy(&word, bytes, sizeof word);
    }
    uint32_t count = 0;
    const Member *members =
        type->kind == TYPE_STRUCT && depth < NESTING_LIMIT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count && word; i++) {
        uint64_t offset = members[i].offset;
        word = offset >= size ||
               !has_null_pointer(members[i].type, bytes + offset, size - offset, depth + 1);
    }
    return word == 0;
}

size_t callback_words(const ValueReader *reader, Value callback, Address words[CALLBACK_WORDS]) {
    size_t count = MIN(callback.type->size / sizeof(Address), CALLBACK_WORDS);
    bool is_set =
        !value_read(reader, callback, words, count * sizeof(Address)) &&
        !has_null_pointer(callback.type, (const uint8_t *)words, count * sizeof(Address), 0);
    for (size_t i = 0; is_set && i < count; i++) {
        words[i] = program_untag(reader->program, words[i]);
    }
    return is_set ? count : 0;
}

static void visit_struct(Object *object, const Type *type, Cursor cursor) {
    uint64_t offset = 0;
    if (type_is_std(type, "coroutine_handle")) {
        /* An inactive member of a union may hold anything. */
        add(object, cursor.in_union ? SLOT_OPAQUE : SLOT_HANDLE, cursor);
    } else if (is_container(type)) {
        visit_container(object, type, cursor);
    } else if (type_is_std(type, "optional")) {
        if (find_offset(object, type, "_M_payload._M_engaged", "__engaged_", &offset)) {
            visit_guarded(object, type_argument(type, 0), cursor, offset, 1);
        }
    } else if (type_is_std(type, "variant")) {
        bool found = find_offset(object, type, "_M_index", "__impl_.__index", &offset);
        for (uint32_t i = 0; found && i < ALTERNATIVE_LIMIT; i++) {
            visit_guarded(object, type_argument(type, i), cursor, offset, (uint8_t)i);
        }
    } else if (is_callback(type)) {
        cursor.slot.type = type;
        add_lead(object, SLOT_CALLBACK, cursor);
    } else if (!g_str_has_suffix(type_name(type), "::exception_ptr")) {
        visit_members(object, type, cursor);
    }
}

static void visit(Object *object, const Type *type, Cursor cursor) {
    if (!type || type->size < sizeof(Address) || ++cursor.depth > NESTING_LIMIT ||
        cursor.slot.offset + sizeof(Address) > SLOT_EXTENT_LIMIT ||
        ++object->search->visits > VISIT_LIMIT) {
        return;
    }
    if (type->kind == TYPE_POINTER) {
        visit_pointer(object, type_target(type), cursor);
    } else if (type->kind == TYPE_INTEGER && cursor.in_atomic) {
        add_lead(object, SLOT_OPAQUE, cursor);
    } else if (type->kind == TYPE_ARRAY) {
        visit_array(object, type, cursor);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        visit_struct(object, type, cursor);
    }
}

const Slots *slots_of(Catalog *catalog, const Type *type) {
    const Slots *slots = g_hash_table_lookup(catalog->slots_by_type, type);
    if (!slots) {
        Search search = {.reader = {catalog->program, catalog->arena}, .promise = type};
        slots = list_slots((Object){.search = &search, .type = type}, 0);
        g_hash_table_insert(catalog->slots_by_type, (void *)type, (void *)slots);
    }
    return slots;
}

static bool read_container(const Slot *container, const ValueReader *reader, Address object,
                           GArray *values) {
    Contents elements =
        value_elements(reader, value_at(container->type, object + container->offset));
    if (elements.first.error || elements.count > SLOT_ELEMENT_LIMIT) {
        return false;
    }
    uint32_t first = values->len;
    bool readable = true;
    for (uint64_t i = 0; readable && i < elements.count; i++) {
        readable = slots_read(container->target, reader,
                              contents_next(reader, &elements).value.address, values);
    }
    for (uint32_t i = first; i < values->len; i++) {
        g_array_index(values, SlotValue, i).member = container->member;
    }
    return readable;
}

bool slots_read(const Slots *slots, const ValueReader *reader, Address object, GArray *values) {
    uint8_t bytes[SLOT_EXTENT_LIMIT + sizeof(Address)];
    if (program_read(reader->program, object, bytes, slots->extent) != slots->extent) {
        return false;
    }
    bool readable = true;
    for (uint32_t i = 0; i < slots->count; i++) {
        const Slot *slot = &slots->slots[i];
        if (!slot_is_engaged(slot, bytes)) {
            continue;
        }
        if (slot->kind == SLOT_CONTAINER) {
            readable &= read_container(slot, reader, object, values);
        } else {
            SlotValue value = {slot, slot->member,
                               slot->kind == SLOT_CALLBACK
                                   ? object + slot->offset
                                   : program_untag(reader->program, slot_word(slot, bytes))};
            g_array_append_val(values, value);
        }
    }
    return readable;
}
