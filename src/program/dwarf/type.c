#include "program/dwarf/type.h"

#include "program/dwarf/chapel_names.h"

#include <string.h>

enum {
    /* Damaged DWARF can make a type a part of itself. */
    NESTING_LIMIT = 24,
};

static const Type *read_type(DebugInfo *info, Dwarf_Die *die, int depth);

static Type *new_type(Arena *arena, Type model) {
    model.details = arena_array(arena, TypeDetails, 1);
    return arena_copy(arena, &model, sizeof model);
}

const Type *type_new(Arena *arena, Type model, const char *name) {
    Type *type = new_type(arena, model);
    type->details->name = name;
    return type;
}

static Type *new_holder(Arena *arena, Type model, const Type *target) {
    model.is_rust = target->is_rust;
    model.is_chapel = target->is_chapel;
    Type *type = new_type(arena, model);
    type->details->target = target;
    return type;
}

const Type *type_new_pointer(Arena *arena, const Type *target) {
    return new_holder(arena, (Type){TYPE_POINTER, sizeof(Address)}, target);
}

const Type *type_new_array(Arena *arena, const Type *element, uint64_t length, bool is_text) {
    return new_holder(arena, (Type){TYPE_ARRAY, length * element->size, length, .is_text = is_text},
                      element);
}

static const Type *read_entry_type(DebugInfo *info, Dwarf_Die *entry, int depth) {
    static TypeDetails details = {.name = "void", .is_read = true};
    static const Type nothing = {.declared_name = "void", .details = &details};
    Dwarf_Die die;
    return depth < NESTING_LIMIT && die_reference(entry, DW_AT_type, &die)
               ? read_type(info, &die, depth + 1)
               : &nothing;
}

static TypeKind kind_of(Dwarf_Die *die) {
    switch (dwarf_tag(die)) {
    case DW_TAG_base_type:
        return die_number(die, DW_AT_encoding, 0) == DW_ATE_float ? TYPE_FLOAT : TYPE_INTEGER;
    case DW_TAG_enumeration_type:
        return TYPE_ENUM;
    case DW_TAG_unspecified_type:
        return die_name_begins(die, "decltype(nullptr)") ? TYPE_POINTER : TYPE_OTHER;
    case DW_TAG_pointer_type:
    case DW_TAG_reference_type:
    case DW_TAG_rvalue_reference_type:
        return TYPE_POINTER;
    case DW_TAG_array_type:
        return TYPE_ARRAY;
    case DW_TAG_structure_type:
    case DW_TAG_class_type:
        return TYPE_STRUCT;
    case DW_TAG_union_type:
        return TYPE_UNION;
    case DW_TAG_subroutine_type:
        return TYPE_FUNCTION;
    default:
        return TYPE_OTHER;
    }
}

/* `subrange` is its first dimension; those after it make the element. */
static const Type *read_array(DebugInfo *info, const Type *element, Dwarf_Die subrange, int depth) {
    Dwarf_Die next;
    if (depth < NESTING_LIMIT && dwarf_siblingof(&subrange, &next) == 0) {
        element = read_array(info, element, next, depth + 1);
    }
    uint64_t last = die_number(&subrange, DW_AT_upper_bound, UINT64_MAX);
    return type_new_array(info->arena, element, die_number(&subrange, DW_AT_count, last + 1),
                          false);
}

static const Type *read_base_type(DebugInfo *info, Type type) {
    uint64_t encoding = die_number(&type.die, DW_AT_encoding, 0);
    const char *name = type_bare_name(&type);
    type.is_signed = encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
    type.is_boolean = encoding == DW_ATE_boolean;
    type.is_character = encoding == DW_ATE_UTF || g_str_equal(name, "char") ||
                        g_str_equal(name, "wchar_t") || g_str_equal(name, "char8_t");
    if (encoding == DW_ATE_complex_float) {
        const Type *part = type_new(info->arena, (Type){TYPE_FLOAT, type.size / 2}, "float");
        return type_new_array(info->arena, part, 2, false);
    }
    return new_type(info->arena, type);
}

/* A compiler describes a class only in the units that it takes for its home. Clang takes the C++
 * library for that of std::string, whose size the ABI fixes. */
static const Type *complete(DebugInfo *info, Type type) {
    const char *name = units_qualified_name(info, &type.die);
    if (g_str_has_prefix(type_bare_name(&type), "basic_string<")) {
        type.size = sizeof(Address) * (g_str_has_prefix(name, "std::__cxx11::") ? 4 : 3);
    }
    const Type *whole = type.size ? NULL : info->setup.find_type(info->setup.payload, name);
    type.is_incomplete = true;
    return whole ? whole : new_type(info->arena, type);
}

bool type_is_chapel_class(const Type *type) {
    Dwarf_Die die = type->die;
    return type->is_chapel && type->kind == TYPE_POINTER && die.addr &&
           die_reference(&die, DW_AT_type, &die) && dwarf_peel_type(&die, &die) == 0 &&
           die_first_child(&die, DW_TAG_member, &die) &&
           (g_strcmp0(dwarf_diename(&die), "super") == 0 || die_name_begins(&die, "chpl__cid"));
}

/* Every pointer is a `ref`, but for classes and C's own. `named` is it or its typedef. */
static bool is_chapel_reference(const Type *pointer, Dwarf_Die *named) {
    TypeKind target = type_target_kind(&(Type){.die = pointer->die, .details = &(TypeDetails){0}});
    return target != TYPE_OTHER && target != TYPE_FUNCTION && !type_is_chapel_class(pointer) &&
           !die_name_begins(named, "c_") && !die_name_begins(named, "_ddata");
}

static const Type *read_bare_type(DebugInfo *info, Dwarf_Die *die, int depth) {
    Type type = {.kind = kind_of(die),
                 .size = die_number(die, DW_AT_byte_size, 0),
                 .is_rust = die_is_rust(die),
                 .is_chapel = die_is_chapel(die),
                 .info = info,
                 .die = *die};
    int tag = dwarf_tag(die);
    uint8_t word_size = sizeof(Address);
    Dwarf_Die child;
    dwarf_diecu(die, &child, &word_size, NULL);
    if (tag == DW_TAG_base_type) {
        return read_base_type(info, type);
    }
    if (type.kind == TYPE_ARRAY && dwarf_child(die, &child) == 0) {
        return read_array(info, read_entry_type(info, die, depth), child, depth);
    }
    if (die_is_class(die) && dwarf_hasattr(die, DW_AT_declaration)) {
        return complete(info, type);
    }
    if (type.kind == TYPE_ENUM) {
        const Type *underlying = read_entry_type(info, die, depth);
        type.is_signed = underlying->is_signed;
        type.size = type.size ? type.size : underlying->size;
    } else if (type.kind == TYPE_POINTER && type.is_chapel) {
        type.size = word_size;
        type.is_reference = is_chapel_reference(&type, die);
    } else if (type.kind == TYPE_POINTER) {
        type.size = word_size;
        type.is_reference =
            type.is_rust ? die_name_begins(die, "&") || die_name_begins(die, "alloc::boxed::Box<")
                         : tag == DW_TAG_reference_type || tag == DW_TAG_rvalue_reference_type;
    } else if (tag == DW_TAG_ptr_to_member_type) {
        type.size = (uint64_t)word_size
                    << (read_entry_type(info, die, depth)->kind == TYPE_FUNCTION);
    }
    type.has_variants = type.is_rust && die_first_child(die, DW_TAG_variant_part, &child);
    return new_type(info->arena, type);
}

static const Type *read_type(DebugInfo *info, Dwarf_Die *die, int depth) {
    const Type *type = g_hash_table_lookup(info->types, die->addr);
    if (type) {
        return type;
    }
    Dwarf_Die other;
    int tag = dwarf_tag(die);
    if (tag == DW_TAG_typedef || tag == DW_TAG_const_type || tag == DW_TAG_volatile_type ||
        tag == DW_TAG_restrict_type || tag == DW_TAG_atomic_type) {
        Type *alias = arena_copy(info->arena, read_entry_type(info, die, depth), sizeof *alias);
        alias->declared_in = info;
        alias->declared = *die;
        alias->declared_name = NULL;
        alias->is_reference &= !alias->is_chapel || is_chapel_reference(alias, die);
        type = alias;
    } else if (depth < NESTING_LIMIT && die_reference(die, DW_AT_signature, &other)) {
        type = read_type(info, &other, depth + 1);
    } else {
        type = read_bare_type(info, die, depth);
    }
    /* A search that was cancelled has settled nothing. */
    if (!type->is_incomplete || !progress_cancelled(info->setup.progress)) {
        g_hash_table_insert(info->types, die->addr, (void *)type);
    }
    return type;
}

const Type *type_of_die(DebugInfo *info, Dwarf_Die *die) {
    return read_type(info, die, 0);
}

const Type *type_of_entry(DebugInfo *info, Dwarf_Die *entry) {
    return read_entry_type(info, entry, 0);
}

typedef struct {
    DebugInfo *info;
    const char *name;
} TypeSearch;

static bool is_wanted_type(void *payload, Dwarf_Die *die) {
    const TypeSearch *search = payload;
    return dwarf_tag(die) != DW_TAG_variable &&
           g_str_equal(units_qualified_name(search->info, die), search->name);
}

const Type *type_find(DebugInfo *info, const char *name) {
    Dwarf_Die die;
    return units_find(info, name_last_component(name), NULL, is_wanted_type,
                      &(TypeSearch){info, name}, &die)
               ? type_of_die(info, &die)
               : NULL;
}

static bool lies_at(void *address, Dwarf_Die *variable) {
    Dwarf_Attribute location;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    dwarf_getlocation(dwarf_attr(variable, DW_AT_location, &location), &operations, &count);
    return count == 1 && die_operand_address(&location, operations) == *(Address *)address;
}

const Type *type_of_vtable(DebugInfo *info, Address vtable) {
    void *type = NULL;
    Dwarf_Die die;
    if (!g_hash_table_lookup_extended(info->vtables, GSIZE_TO_POINTER(vtable), NULL, &type)) {
        if (units_find(info, VTABLE_NAME, NULL, lies_at, &vtable, &die) &&
            die_reference(&die, DW_AT_type, &die) &&
            die_reference(&die, DW_AT_containing_type, &die)) {
            type = (void *)type_of_die(info, &die);
        }
        if (!progress_cancelled(info->setup.progress)) {
            g_hash_table_insert(info->vtables, GSIZE_TO_POINTER(vtable), type);
        }
    }
    return type;
}

const Type *type_target(const Type *type) {
    if (!type->details->target && type->info &&
        (type->kind == TYPE_POINTER || type->kind == TYPE_ARRAY)) {
        Dwarf_Die die = type->die;
        return type_of_entry(type->info, &die);
    }
    return type->details->target;
}

TypeKind type_target_kind(const Type *type) {
    Dwarf_Die die = type->die;
    if (type->details->target) {
        return type->details->target->kind;
    }
    return die.addr && die_reference(&die, DW_AT_type, &die) && dwarf_peel_type(&die, &die) == 0
               ? kind_of(&die)
               : TYPE_OTHER;
}

static const Type *find_argument(DebugInfo *info, Dwarf_Die *parent, uint32_t *index) {
    FOR_EACH_CHILD(child, parent) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_GNU_template_parameter_pack && dwarf_tag(parent) != tag) {
            const Type *found = find_argument(info, &child, index);
            if (found) {
                return found;
            }
        } else if ((tag == DW_TAG_template_type_parameter ||
                    tag == DW_TAG_template_value_parameter) &&
                   (*index)-- == 0) {
            return type_of_entry(info, &child);
        }
    }
    return NULL;
}

const Type *type_argument(const Type *type, uint32_t index) {
    Dwarf_Die die = type ? type->die : (Dwarf_Die){0};
    return die.addr ? find_argument(type->info, &die, &index) : NULL;
}

static bool find_child(const Type *type, const char *name, Dwarf_Die *found) {
    Dwarf_Die die = type->die;
    FOR_EACH_CHILD(child, die.addr ? &die : NULL) {
        if (g_strcmp0(dwarf_diename(&child), name) == 0) {
            *found = child;
            return true;
        }
    }
    return false;
}

const Type *type_nested(const Type *type, const char *name) {
    Dwarf_Die die;
    return find_child(type, name, &die) ? type_of_die(type->info, &die) : NULL;
}

static Member read_member(DebugInfo *info, Dwarf_Die *die) {
    const char *name = dwarf_diename(die);
    uint64_t bit_size = MIN(die_number(die, DW_AT_bit_size, 0), sizeof(Wide) * 8);
    uint64_t bit = die_number(die, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(die, DW_AT_bit_offset)) {
        /* The older spelling counts from the top of the storage unit. */
        bit = die_number(die, DW_AT_byte_size, 0) * 8 - die_number(die, DW_AT_bit_offset, 0) -
              bit_size;
    }
    const Type *type = type_of_entry(info, die);
    /* Chapel gives a tuple a wrong size, so that older LLVMs take it for a bit-field. */
    if (type->kind == TYPE_ARRAY) {
        bit = bit_size = 0;
    }
    Member member = {name ? name : "",
                     type,
                     bit / 8,
                     bit % 8,
                     (uint32_t)bit_size,
                     .is_base = dwarf_tag(die) == DW_TAG_inheritance,
                     .die = *die};
    /* libdw gives a plain offset as one operation. A virtual base's are: dup, deref, N, minus... */
    Dwarf_Attribute location;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    dwarf_getlocation(dwarf_attr(die, DW_AT_data_member_location, &location), &steps, &count);
    member.is_virtual = count > 2;
    if (count > 0) {
        const Dwarf_Op *step = &steps[member.is_virtual ? 2 : 0];
        bool is_literal = step->atom >= DW_OP_lit0 && step->atom <= DW_OP_lit31;
        member.offset += is_literal ? (uint64_t)(step->atom - DW_OP_lit0) : step->number;
    }
    return member;
}

/* Its form may be narrower than the tag, whose sign then counts. */
static Wide read_tag(Dwarf_Attribute *attribute, const Type *type) {
    Wide tag = 0;
    Dwarf_Block block;
    Dwarf_Sword small = 0;
    if (dwarf_formblock(attribute, &block) == 0) {
        memcpy(&tag, block.data, MIN(block.length, sizeof tag));
    } else if (type && type->is_signed) {
        dwarf_formsdata(attribute, &small);
        tag = (Wide)small;
    } else {
        dwarf_formudata(attribute, (Dwarf_Word *)&small);
        tag = (Dwarf_Word)small;
    }
    return tag;
}

static void read_variants(DebugInfo *info, Dwarf_Die *part, TypeDetails *details) {
    g_autoptr(GArray) variants = g_array_new(FALSE, FALSE, sizeof(Variant));
    Dwarf_Die member;
    if (die_reference(part, DW_AT_discr, &member)) {
        details->tag = read_member(info, &member);
    }
    FOR_EACH_CHILD(child, part) {
        Dwarf_Attribute tag;
        if (dwarf_tag(&child) == DW_TAG_variant &&
            die_first_child(&child, DW_TAG_member, &member)) {
            Variant variant = {read_member(info, &member),
                               dwarf_attr(&child, DW_AT_discr_value, &tag) != NULL};
            variant.tag = variant.has_tag ? read_tag(&tag, details->tag.type) : 0;
            g_array_append_val(variants, variant);
        }
    }
    details->variants = arena_elements(info->arena, variants);
    details->choice_count = variants->len;
}

static const TypeDetails *details_of(const Type *type) {
    TypeDetails *details = type->details;
    if (details->is_read || !type->info) {
        return details;
    }
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(Member));
    g_autoptr(GArray) enumerators = g_array_new(FALSE, FALSE, sizeof(Enumerator));
    Dwarf_Die die = type->die;
    FOR_EACH_CHILD(child, &die) {
        int tag = dwarf_tag(&child);
        if (tag == DW_TAG_inheritance ||
            (tag == DW_TAG_member && !dwarf_hasattr(&child, DW_AT_declaration))) {
            Member member = read_member(type->info, &child);
            member.name = type->is_chapel ? chapel_member_name(member.name) : member.name;
            if (type->is_chapel && members->len == 0 && g_str_equal(member.name, "super")) {
                member.is_base = true;
                member.name = "";
            }
            g_array_append_val(members, member);
        } else if (tag == DW_TAG_enumerator && dwarf_diename(&child)) {
            const char *name = dwarf_diename(&child);
            Enumerator enumerator = {type->is_chapel ? chapel_enumerator_name(name) : name,
                                     (int64_t)die_number(&child, DW_AT_const_value, 0)};
            g_array_append_val(enumerators, enumerator);
        } else if (tag == DW_TAG_variant_part) {
            read_variants(type->info, &child, details);
        }
    }
    details->members = arena_elements(type->info->arena, members);
    details->member_count = members->len;
    if (type->kind == TYPE_ENUM) {
        details->enumerators = arena_elements(type->info->arena, enumerators);
        details->choice_count = enumerators->len;
    }
    details->is_read = !progress_cancelled(type->info->setup.progress);
    return details;
}

const Member *type_members(const Type *type, uint32_t *count) {
    *count = type ? details_of(type)->member_count : 0;
    return type ? type->details->members : NULL;
}

const Enumerator *type_enumerators(const Type *type, uint32_t *count) {
    *count = type->kind == TYPE_ENUM ? details_of(type)->choice_count : 0;
    return type->details->enumerators;
}

const Variant *type_variants(const Type *type, uint32_t *count) {
    *count = type->has_variants ? details_of(type)->choice_count : 0;
    return type->details->variants;
}

const Member *type_tag(const Type *type) {
    return details_of(type)->tag.type ? &type->details->tag : NULL;
}

/* Such as `Infallible`, `!`, and what holds one. */
static bool is_uninhabited(const Type *type, int depth) {
    uint32_t count = 0;
    if (depth == NESTING_LIMIT || type->kind == TYPE_UNION) {
        return false;
    }
    if (type->kind == TYPE_ENUM || type->has_variants) {
        bool is_empty = details_of(type)->choice_count == 0;
        const Variant *variants = type_variants(type, &count);
        for (uint32_t i = 0; i < count && (i == 0 || is_empty); i++) {
            is_empty = is_uninhabited(variants[i].member.type, depth + 1);
        }
        return is_empty;
    }
    const Member *members = type_members(type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (is_uninhabited(members[i].type, depth + 1)) {
            return true;
        }
    }
    return g_str_equal(type_bare_name(type), "!");
}

const Variant *type_variant(const Type *type, Wide tag) {
    uint32_t count = 0;
    const Variant *variants = type_variants(type, &count);
    uint64_t size = type_tag(type) ? type_tag(type)->type->size : 0;
    Wide mask = size < sizeof mask ? ((Wide)1 << size * 8) - 1 : ~(Wide)0;
    const Variant *untagged = NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (variants[i].has_tag && ((variants[i].tag ^ tag) & mask) == 0) {
            return &variants[i];
        }
        if (!variants[i].has_tag && (!untagged || is_uninhabited(untagged->member.type, 0))) {
            untagged = &variants[i];
        }
    }
    return untagged;
}

static uint64_t alignment_of(const Type *type, int depth) {
    Dwarf_Die die = type->die;
    uint64_t alignment = die.addr ? die_number(&die, DW_AT_alignment, 0) : 0;
    if (alignment || depth == NESTING_LIMIT) {
        return MAX(alignment, 1);
    }
    if (type->kind == TYPE_ARRAY) {
        return alignment_of(type_target(type), depth + 1);
    }
    if (type->kind != TYPE_STRUCT && type->kind != TYPE_UNION) {
        return type->kind == TYPE_OTHER ? sizeof(Address) : MAX(type->size, 1);
    }
    uint32_t count = 0;
    const Member *members = type_members(type, &count);
    alignment = type->is_incomplete ? sizeof(Address) : 1;
    for (uint32_t i = 0; i < count; i++) {
        Dwarf_Die member = members[i].die;
        uint64_t own = die_number(&member, DW_AT_alignment, 0);
        own = own ? own : alignment_of(members[i].type, depth + 1);
        bool is_packed = type->size % own || (!members[i].bit_size && members[i].offset % own);
        alignment = is_packed ? alignment : MAX(alignment, own);
    }
    return alignment;
}

uint64_t type_alignment(const Type *type) {
    return alignment_of(type, 0);
}

/* With a NULL name: whether there is a pointer to a vtable. */
static bool has_anywhere(const Type *type, const char *name, int depth) {
    uint32_t count = 0;
    const Member *members = depth < NESTING_LIMIT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if ((!name && (members[i].is_virtual || g_str_has_prefix(members[i].name, "_vptr"))) ||
            (members[i].is_base && has_anywhere(members[i].type, name, depth + 1))) {
            return true;
        }
    }
    return name && find_child(type, name, &(Dwarf_Die){0});
}

bool type_declares(const Type *type, const char *name) {
    return has_anywhere(type, name, 0);
}

bool type_is_polymorphic(const Type *type) {
    return !type->is_rust && has_anywhere(type, NULL, 0);
}

const char *type_bare_name(const Type *type) {
    Dwarf_Die die = type->die;
    const char *name = die.addr ? dwarf_diename(&die) : type->details->name;
    return name ? name : "";
}

bool type_has_destructor(const Type *type) {
    const char *name = type_bare_name(type);
    g_autofree char *destructor = g_strdup_printf("~%.*s", (int)strcspn(name, "<"), name);
    return type_declares(type, destructor);
}
