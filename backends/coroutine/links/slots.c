#include "coroutine/links/slots.h"

#include "coroutine/libraries.h"
#include "program/dwarf/type_names.h"

#include <string.h>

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
} Subject;

/* Where the walk stands in the subject. */
typedef struct {
    Slot slot;
    uint32_t depth;
    bool in_array;
    bool in_atomic;
    bool in_union;
} Spot;

static void visit(Subject *subject, const Type *type, Spot spot);

static Program *program_of(const Subject *subject) {
    return subject->search->reader.program;
}

static const Slots *list_slots(Subject subject, uint32_t depth) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Slot));
    subject.slots = found;
    visit(&subject, subject.type, (Spot){.depth = depth});

    Arena *arena = subject.search->reader.arena;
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

static void add(Subject *subject, SlotKind kind, Spot spot) {
    spot.slot.kind = kind;
    spot.slot.member = spot.in_array ? spot.slot.member : subject->slots->len;
    g_array_append_val(subject->slots, spot.slot);
}

static Spot moved(Spot spot, uint64_t offset) {
    spot.slot.offset = (uint32_t)MIN(spot.slot.offset + MIN(offset, UINT32_MAX), SLOT_EXTENT_LIMIT);
    return spot;
}

static bool has_handles(const Slots *slots) {
    for (uint32_t i = 0; i < slots->count; i++) {
        if (slots->slots[i].kind == SLOT_HANDLE || slots->slots[i].kind == SLOT_VECTOR) {
            return true;
        }
    }
    return false;
}

/* By its own name, not by those of its template's arguments. */
static bool is_named_a_promise(const Type *type) {
    g_autoptr(GString) name = g_string_new(NULL);
    int depth = 0;
    for (const char *at = type_name(type); *at; at++) {
        depth += (*at == '<') - (*at == '>');
        if (depth == 0) {
            g_string_append_c(name, g_ascii_tolower(*at));
        }
    }
    const char *last = strrchr(name->str, ':');
    return !g_str_has_prefix(name->str, "std::") && strstr(last ? last : name->str, "promise");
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

static void visit_pointer(Subject *subject, const Type *target, Spot spot) {
    if (subject->is_pointed_to) {
        if (type_equal(target, subject->type)) {
            add(subject, SLOT_NEXT, spot);
        }
        return;
    }
    if (!target || (target->kind == TYPE_OTHER && target->size == 0)) {
        add(subject, SLOT_OPAQUE, spot);
        return;
    }
    if (target->kind != TYPE_STRUCT) {
        return;
    }
    Search *search = subject->search;
    uint64_t offset = 0;
    if (find_base(search->promise, target, &offset, 0) || is_named_a_promise(target)) {
        spot.slot.base_offset = (uint32_t)offset;
        add(subject, SLOT_PROMISE, spot);
        return;
    }
    spot.slot.target =
        list_slots((Subject){.search = search, .type = target, .is_pointed_to = true}, spot.depth);
    if (has_handles(spot.slot.target)) {
        add(subject, SLOT_OBJECT, spot);
    }
}

static void visit_members(Subject *subject, const Type *type, Spot spot) {
    uint32_t count = 0;
    const Member *members = type_members(type, &count);
    spot.in_union |= type->kind == TYPE_UNION;
    spot.in_atomic |= type_is_std(type, "atomic");
    for (uint32_t i = 0; i < count; i++) {
        Spot inner = moved(spot, members[i].offset);
        const MemberException *exception =
            library_member_exception(type_name(type), members[i].name);
        if (!exception && !members[i].is_virtual) {
            visit(subject, members[i].type, inner);
        } else if (exception && exception->points_to && inner.slot.offset < SLOT_EXTENT_LIMIT) {
            visit_pointer(subject, program_find_type(program_of(subject), exception->points_to),
                          inner);
        }
    }
}

static void visit_array(Subject *subject, const Type *type, Spot spot) {
    const Type *element = type_target(type);
    if (!element || element->size < sizeof(Address)) {
        return;
    }
    spot.slot.member = spot.in_array ? spot.slot.member : subject->slots->len;
    spot.in_array = true;
    for (uint64_t i = 0; i < MIN(type->size / element->size, ARRAY_LIMIT); i++) {
        visit(subject, element, moved(spot, i * element->size));
    }
}

static void visit_vector(Subject *subject, const Type *type, Spot spot) {
    const Type *element = type_argument(type, 0);
    if (!element || subject->is_element) {
        return;
    }
    Subject inner = *subject;
    inner.type = element;
    inner.is_element = true;
    spot.slot.type = type;
    spot.slot.target = list_slots(inner, spot.depth);
    if (spot.slot.target->count > 0 && element->size <= SLOT_EXTENT_LIMIT) {
        add(subject, SLOT_VECTOR, spot);
    }
}

/* A member of a standard type, by its path in libstdc++ or else in libc++. */
static bool find_offset(const Subject *subject, const Type *type, const char *gnu_path,
                        const char *llvm_path, uint64_t *offset) {
    const ValueReader *reader = &subject->search->reader;
    Value member = field_at(reader, value_at(type, 0), gnu_path);
    if (member.error) {
        member = field_at(reader, value_at(type, 0), llvm_path);
    }
    *offset = member.address;
    return !member.error;
}

/* Both libraries keep the payload of an optional or a variant at its start. */
static void visit_guarded(Subject *subject, const Type *payload, Spot spot, uint64_t tag_offset,
                          uint8_t tag) {
    uint32_t offset = moved(spot, tag_offset).slot.offset;
    if (spot.slot.guard_count < SLOT_GUARD_LIMIT && offset < SLOT_EXTENT_LIMIT) {
        spot.slot.guards[spot.slot.guard_count++] = (SlotGuard){offset, tag};
        visit(subject, payload, spot);
    }
}

static bool is_unreadable_container(const Type *type) {
    static const char *const names[] = {"deque", "forward_list",  "list",         "map",
                                        "set",   "unordered_map", "unordered_set"};
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (type_is_std(type, names[i])) {
            return true;
        }
    }
    return false;
}

static void visit_struct(Subject *subject, const Type *type, Spot spot) {
    uint64_t offset = 0;
    if (type_is_std(type, "coroutine_handle")) {
        /* An inactive member of a union may hold anything. */
        add(subject, spot.in_union ? SLOT_OPAQUE : SLOT_HANDLE, spot);
    } else if (type_is_std(type, "vector")) {
        visit_vector(subject, type, spot);
    } else if (type_is_std(type, "optional")) {
        if (find_offset(subject, type, "_M_payload._M_engaged", "__engaged_", &offset)) {
            visit_guarded(subject, type_argument(type, 0), spot, offset, 1);
        }
    } else if (type_is_std(type, "variant")) {
        bool found = find_offset(subject, type, "_M_index", "__impl_.__index", &offset);
        for (uint32_t i = 0; found && i < ALTERNATIVE_LIMIT; i++) {
            visit_guarded(subject, type_argument(type, i), spot, offset, (uint8_t)i);
        }
    } else if (type_is_std(type, "function")) {
        if (find_offset(subject, type, "_M_manager", "__f_.__f_", &offset) &&
            moved(spot, offset).slot.offset < SLOT_EXTENT_LIMIT) {
            add(subject, SLOT_CALLBACK, moved(spot, offset));
        }
    } else if (is_unreadable_container(type)) {
        if (strstr(type_name(type), "coroutine_handle")) {
            add(subject, SLOT_CONTAINER, spot);
        }
    } else if (!g_str_has_suffix(type_name(type), "::exception_ptr")) {
        visit_members(subject, type, spot);
    }
}

static void visit(Subject *subject, const Type *type, Spot spot) {
    if (!type || type->size < sizeof(Address) || ++spot.depth > NESTING_LIMIT ||
        spot.slot.offset + sizeof(Address) > SLOT_EXTENT_LIMIT ||
        ++subject->search->visits > VISIT_LIMIT) {
        return;
    }
    if (type->kind == TYPE_POINTER) {
        visit_pointer(subject, type_target(type), spot);
    } else if (type->kind == TYPE_INTEGER && spot.in_atomic) {
        add(subject, SLOT_OPAQUE, spot);
    } else if (type->kind == TYPE_ARRAY) {
        visit_array(subject, type, spot);
    } else if (type->kind == TYPE_STRUCT || type->kind == TYPE_UNION) {
        visit_struct(subject, type, spot);
    }
}

const Slots *slots_of_promise(Program *program, Arena *arena, const Type *promise) {
    Search search = {.reader = {program, arena}, .promise = promise};
    return list_slots((Subject){.search = &search, .type = promise}, 0);
}

static bool read_vector(const Slot *vector, const ValueReader *reader, Address object,
                        GArray *values) {
    Contents elements = value_elements(reader, value_at(vector->type, object + vector->offset));
    if (elements.first.error || elements.count > SLOT_ELEMENT_LIMIT) {
        return false;
    }
    uint32_t first = values->len;
    bool readable = true;
    for (uint64_t i = 0; readable && i < elements.count; i++) {
        readable = slots_read(vector->target, reader,
                              contents_next(reader, &elements).value.address, values);
    }
    for (uint32_t i = first; i < values->len; i++) {
        g_array_index(values, SlotValue, i).member = vector->member;
    }
    return readable;
}

bool slots_read(const Slots *slots, const ValueReader *reader, Address object, GArray *values) {
    uint8_t bytes[SLOT_EXTENT_LIMIT + sizeof(Address)];
    Program *program = reader->program;
    if (program_read(program, object, bytes, slots->extent) != slots->extent) {
        return false;
    }
    bool readable = true;
    for (uint32_t i = 0; i < slots->count; i++) {
        const Slot *slot = &slots->slots[i];
        if (!slot_is_engaged(slot, bytes)) {
            continue;
        }
        if (slot->kind == SLOT_VECTOR) {
            readable &= read_vector(slot, reader, object, values);
        } else {
            SlotValue value = {slot, slot->member, slot_word(slot, bytes)};
            g_array_append_val(values, value);
        }
    }
    return readable;
}
