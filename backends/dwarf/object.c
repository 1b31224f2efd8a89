#include "dwarf/object.h"

#include <string.h>

static const char *const UNKNOWN_LAYOUT = "<unknown layout>";

static DwarfObject object_failed(DwarfObject object, const char *error) {
    object.error = object.error ? object.error : error;
    return object;
}

int object_bare_type(const DwarfObject *object, Dwarf_Die *type) {
    *type = object->type;
    return type->addr && dwarf_peel_type(type, type) == 0 ? dwarf_tag(type) : 0;
}

const char *object_read(const DwarfObject *object, void *buffer, size_t size) {
    if (object->error) {
        return object->error;
    }
    const ObjectCopy *copy = object->copy;
    if (!copy) {
        return object->memory->read(object->memory->payload, object->address, buffer, size);
    }
    if (object->address > copy->size || size > copy->size - object->address ||
        memchr(copy->known + object->address, false, size)) {
        return OBJECT_OPTIMISED_OUT;
    }
    memcpy(buffer, copy->bytes + object->address, size);
    return NULL;
}

bool object_is_signed(const DwarfObject *object) {
    Dwarf_Die type;
    int tag = object_bare_type(object, &type);
    if (tag == DW_TAG_enumeration_type && die_reference(&type, DW_AT_type, &type)) {
        tag = object_bare_type(&(DwarfObject){.type = type}, &type);
    }
    uint64_t encoding = tag ? die_number(&type, DW_AT_encoding, 0) : 0;
    return encoding == DW_ATE_signed || encoding == DW_ATE_signed_char;
}

const char *object_number(const DwarfObject *object, uint64_t *number) {
    Dwarf_Die type;
    uint64_t size = object_bare_type(object, &type) ? die_type_size(&type) : 0;
    uint64_t bits = object->bit_size ? object->bit_size : MIN(size, 16) * 8;
    if (bits == 0 || object->bit_offset + bits > 64) {
        return object->error ? object->error : UNKNOWN_LAYOUT;
    }
    uint64_t word = 0;
    const char *error = object_read(object, &word, (object->bit_offset + bits + 7) / 8);
    uint64_t topmost = GUINT64_FROM_LE(word) >> object->bit_offset << (64 - bits);
    *number = object_is_signed(object) ? (uint64_t)((int64_t)topmost >> (64 - bits))
                                       : topmost >> (64 - bits);
    return error;
}

/* What lies at `address` of the same memory or copy, and has the type that `owner` names. */
static DwarfObject part_of(const DwarfObject *object, Dwarf_Die *owner, Address address) {
    DwarfObject part = {
        .error = object->error, .memory = object->memory, .copy = object->copy, .address = address};
    if (!die_reference(owner, DW_AT_type, &part.type)) {
        part.type = (Dwarf_Die){0};
        return object_failed(part, UNKNOWN_LAYOUT);
    }
    return part;
}

DwarfObject object_member_at(const DwarfObject *object, Dwarf_Die *member) {
    uint64_t bit_size = MIN(die_number(member, DW_AT_bit_size, 0), 64);
    uint64_t bit = die_number(member, DW_AT_data_bit_offset, 0);
    if (dwarf_hasattr(member, DW_AT_bit_offset)) {
        /* The older spelling counts from the top of the storage unit. */
        bit = die_number(member, DW_AT_byte_size, 0) * 8 - die_number(member, DW_AT_bit_offset, 0) -
              bit_size;
    }
    uint64_t offset = die_number(member, DW_AT_data_member_location, 0) + bit / 8;
    DwarfObject part = part_of(object, member, object->address + offset);
    part.bit_offset = bit % 8;
    part.bit_size = (uint32_t)bit_size;
    return part;
}

DwarfObject object_member(const DwarfObject *object, const char *name) {
    Dwarf_Die type;
    if (object_bare_type(object, &type)) {
        FOR_EACH_CHILD(member, &type) {
            if (dwarf_tag(&member) == DW_TAG_member && !g_strcmp0(dwarf_diename(&member), name)) {
                return object_member_at(object, &member);
            }
        }
    }
    return object_failed((DwarfObject){.error = object->error}, "<no such member>");
}

/* What `pointer` points to, taken for the type that `owner` names. */
static DwarfObject pointee_as(const DwarfObject *pointer, Dwarf_Die *owner) {
    Address address = 0;
    const char *error = object_number(pointer, &address);
    return part_of(&(DwarfObject){.error = error, .memory = pointer->memory}, owner, address);
}

DwarfObject object_pointee(const DwarfObject *pointer) {
    Dwarf_Die type;
    int tag = object_bare_type(pointer, &type);
    if (tag != DW_TAG_pointer_type && tag != DW_TAG_reference_type) {
        return object_failed((DwarfObject){.error = pointer->error}, "<not a pointer>");
    }
    return pointee_as(pointer, &type);
}

static bool find_variant_part(const DwarfObject *object, Dwarf_Die *part) {
    Dwarf_Die type;
    return object_bare_type(object, &type) == DW_TAG_structure_type &&
           die_first_child(&type, DW_TAG_variant_part, part);
}

bool object_has_variants(const DwarfObject *object) {
    Dwarf_Die part;
    return find_variant_part(object, &part);
}

/* A variant without a value holds wherever no other does. `mask` has the tag's width. */
static bool choose_variant(Dwarf_Die *part, uint64_t tag, uint64_t mask, Dwarf_Die *member) {
    bool found = false;
    FOR_EACH_CHILD(variant, part) {
        if (dwarf_tag(&variant) != DW_TAG_variant) {
            continue;
        }
        if (!dwarf_hasattr(&variant, DW_AT_discr_value)) {
            found = die_first_child(&variant, DW_TAG_member, member);
        } else if (((die_number(&variant, DW_AT_discr_value, ~tag) ^ tag) & mask) == 0) {
            return die_first_child(&variant, DW_TAG_member, member);
        }
    }
    return found;
}

DwarfObject object_variant(const DwarfObject *object) {
    Dwarf_Die part;
    if (!find_variant_part(object, &part)) {
        return object_failed(*object, UNKNOWN_LAYOUT);
    }
    uint64_t tag = 0;
    uint64_t mask = 0;
    Dwarf_Die found;
    if (die_reference(&part, DW_AT_discr, &found)) {
        DwarfObject discriminant = object_member_at(object, &found);
        const char *error = object_number(&discriminant, &tag);
        if (error) {
            return object_failed(*object, error);
        }
        uint64_t size = die_type_size(&discriminant.type);
        mask = size < sizeof mask ? (UINT64_C(1) << size * 8) - 1 : UINT64_MAX;
    }
    if (!choose_variant(&part, tag, mask, &found)) {
        return object_failed(*object, "<no valid variant>");
    }
    return object_member_at(object, &found);
}

static DwarfObject counted_contents(const DwarfObject *object, const char *name) {
    DwarfObject non_null = object_member(object, "ptr");
    DwarfObject pointer = object_member(&non_null, "pointer");
    DwarfObject block = object_pointee(&pointer);
    return object_member(&block, name);
}

bool object_contents(const DwarfObject *object, DwarfObject *contents) {
    Dwarf_Die type;
    const char *name = object_bare_type(object, &type) ? dwarf_diename(&type) : NULL;
    if (!name || !die_is_rust(&type)) {
        return false;
    }
    if (g_str_has_prefix(name, "Rc<") || g_str_has_prefix(name, "Arc<")) {
        *contents = counted_contents(object, name[0] == 'A' ? "data" : "value");
    } else if (g_str_has_prefix(name, "RefCell<") || g_str_has_prefix(name, "Cell<")) {
        DwarfObject inner = object_member(object, "value");
        *contents = object_member(&inner, "value");
    } else if (g_str_has_prefix(name, "UnsafeCell<")) {
        *contents = object_member(object, "value");
    } else {
        return false;
    }
    return contents->type.addr != NULL;
}

bool object_is_character(const DwarfObject *object) {
    Dwarf_Die type;
    return object_bare_type(object, &type) && g_strcmp0(dwarf_diename(&type), "char") == 0 &&
           die_type_size(&type) == 1;
}

static void read_array(const DwarfObject *array, Dwarf_Die *type, Sequence *sequence) {
    DwarfObject element = part_of(array, type, array->address);
    *sequence = (Sequence){.first = element};
    sequence->stride = element.type.addr ? die_type_size(&element.type) : 0;
    uint32_t dimension = 0;
    FOR_EACH_CHILD(subrange, type) {
        if (dimension == array->dimension) {
            sequence->length = die_subrange_length(&subrange);
        } else if (dimension > array->dimension) {
            sequence->stride *= die_subrange_length(&subrange);
            sequence->first = *array;
            sequence->first.dimension++;
        }
        dimension++;
    }
    sequence->is_text = object_is_character(&sequence->first);
}

static void read_run(DwarfObject first, const DwarfObject *length, Sequence *sequence) {
    *sequence = (Sequence){.stride = first.type.addr ? die_type_size(&first.type) : 0};
    sequence->first = object_failed(first, object_number(length, &sequence->length));
}

/* Every release of Rust wraps a `Vec`'s pointer in other structs. */
static bool find_pointer(const DwarfObject *object, int depth_left, DwarfObject *pointer) {
    Dwarf_Die type;
    int tag = object_bare_type(object, &type);
    if (tag == DW_TAG_pointer_type) {
        *pointer = *object;
        return true;
    }
    if (tag == DW_TAG_structure_type && depth_left > 0) {
        FOR_EACH_CHILD(member, &type) {
            DwarfObject part = object_member_at(object, &member);
            if (dwarf_tag(&member) == DW_TAG_member &&
                find_pointer(&part, depth_left - 1, pointer)) {
                return true;
            }
        }
    }
    return false;
}

static bool read_vec(const DwarfObject *vec, Sequence *sequence) {
    enum {
        POINTER_DEPTH_LIMIT = 6
    };
    DwarfObject buffer = object_member(vec, "buf");
    DwarfObject length = object_member(vec, "len");
    DwarfObject pointer;
    Dwarf_Die type;
    Dwarf_Die element;
    if (!length.type.addr || !find_pointer(&buffer, POINTER_DEPTH_LIMIT, &pointer) ||
        !object_bare_type(vec, &type) ||
        !die_first_child(&type, DW_TAG_template_type_parameter, &element)) {
        return false;
    }
    read_run(pointee_as(&pointer, &element), &length, sequence);
    return true;
}

static bool read_slice(const DwarfObject *slice, Sequence *sequence) {
    DwarfObject pointer = object_member(slice, "data_ptr");
    DwarfObject length = object_member(slice, "length");
    if (!pointer.type.addr || !length.type.addr) {
        return false;
    }
    read_run(object_pointee(&pointer), &length, sequence);
    return true;
}

bool object_sequence(const DwarfObject *object, Sequence *sequence) {
    Dwarf_Die type;
    int tag = object_bare_type(object, &type);
    if (tag == DW_TAG_array_type) {
        read_array(object, &type, sequence);
        return true;
    }
    const char *name = tag == DW_TAG_structure_type ? dwarf_diename(&type) : NULL;
    if (!name || !die_is_rust(&type)) {
        return false;
    }
    if (g_str_has_prefix(name, "Vec<")) {
        return read_vec(object, sequence);
    }
    bool is_string = strcmp(name, "String") == 0;
    DwarfObject bytes = object_member(object, "vec");
    bool found = is_string ? read_vec(&bytes, sequence) : read_slice(object, sequence);
    sequence->is_text = is_string || strcmp(name, "&str") == 0 || strcmp(name, "&mut str") == 0;
    return found;
}

DwarfObject sequence_element(const Sequence *sequence, uint64_t index) {
    DwarfObject element = sequence->first;
    element.address += index * sequence->stride;
    return element;
}
