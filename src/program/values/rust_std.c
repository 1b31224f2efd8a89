/* Rust's standard library, and the crates hashbrown and bytes. Every release wraps a pointer or a
 * capacity in other structs, so those are found by name at any depth. */
#include "program/values/layouts.h"

#include <string.h>

enum {
    SLOT_IS_FREE = 0x80, /* in a hash table's control byte */
    TREE_HEIGHT_LIMIT = 32,
    NODE_KEY_LIMIT = 11,
    WRAPPER_DEPTH_LIMIT = 8,
    VTABLE_ALIGNMENT_OFFSET = 16,
};

static const char DAMAGED[] = "it is damaged, or was moved or dropped";

static const Type *byte_type(const ValueReader *reader) {
    return type_new(reader->arena, (Type){TYPE_INTEGER, 1, .is_rust = true}, "u8");
}

static Value behind_vtable(const ValueReader *reader, Value described, IntegerValue vtable) {
    const Module *module = program_module_at(reader->program, vtable.value);
    DebugInfo *info = module_debug_info(module);
    const Type *type = info ? type_of_vtable(info, vtable.value - module->bias) : NULL;
    if (!type) {
        return (Value){vtable.error ? vtable.error
                                    : "no debug info tells the type behind this dyn"};
    }
    uint64_t alignment =
        MAX(program_word(reader->program, vtable.value + VTABLE_ALIGNMENT_OFFSET), 1);
    return value_part(described, type, -described.address % alignment);
}

/* DWARF describes what has no size as if it had: a slice as one element, a `dyn` as nothing. The
 * wide pointer has the rest, and `spelt` begins with the type as it is written. */
static Value with_size(const ValueReader *reader, Value described, const char *spelt, Value wide,
                       int depth) {
    static const char *const texts[] = {"Path", "OsStr", "CStr", "ByteStr", NULL};
    if (described.error) {
        return (Value){described.error};
    }
    const char *name = type_bare_name(described.type);
    if (g_str_has_prefix(name + (*name == '('), "dyn ")) {
        return behind_vtable(reader, described, integer_at(reader, wide, "vtable"));
    }
    bool is_slice = *spelt == '[';
    bool is_str = g_str_has_prefix(spelt, "str") && strchr(",>", spelt[strlen("str")]);
    IntegerValue length = integer_at(reader, wide, "length");
    uint32_t count = 0;
    const Member *only = is_slice || is_str ? NULL : type_members(described.type, &count);
    if (count == 1 && !g_strv_contains(texts, name) &&
        depth < WRAPPER_DEPTH_LIMIT) { /* such as `struct Name(str)` */
        return with_size(reader, value_of_member(reader, described, only),
                         only->type->kind == TYPE_STRUCT ? "" : "[", wide, depth + 1);
    }
    if (!is_slice && !is_str && !g_strv_contains(texts, name)) {
        return (Value){"ltui cannot read this unsized type"};
    }
    if (length.error || length.value > CONTENTS_LIMIT) {
        return (Value){length.error ? length.error : DAMAGED};
    }
    length.value -= !is_slice && length.value && g_str_equal(name, "CStr");
    described.type = type_new_array(reader->arena, is_slice ? described.type : byte_type(reader),
                                    length.value, !is_slice);
    return described;
}

static Value thin_pointee(const ValueReader *reader, Value wide) {
    return value_pointee(reader, field_at(reader, wide, "data_ptr|pointer"));
}

/* A pointer to what has no size is a struct, named as the pointer is written. */
static Contents read_wide_pointer(const ValueReader *reader, Value value) {
    static const char *const prefixes[] = {"&mut ", "&", "*const ", "*mut ", "alloc::boxed::Box<"};
    const char *spelt = type_bare_name(value.type);
    size_t i = 0;
    while (i + 1 < G_N_ELEMENTS(prefixes) && !g_str_has_prefix(spelt, prefixes[i])) {
        i++;
    }
    Value described = thin_pointee(reader, value);
    spelt += MIN(strlen(prefixes[i]), strlen(spelt));
    return described.type ? contents_held(with_size(reader, described, spelt, value, 0), NULL)
                          : (Contents){CONTENTS_NONE};
}

static Contents read_counted(const ValueReader *reader, Value value) {
    const char *name = type_bare_name(value.type);
    Value pointer = field_at(reader, value, "ptr.pointer");
    bool is_wide = pointer.type && pointer.type->kind == TYPE_STRUCT;
    Value held =
        field_at(reader, is_wide ? thin_pointee(reader, pointer) : value_pointee(reader, pointer),
                 "data|value");
    return contents_held(is_wide ? with_size(reader, held, strchr(name, '<') + 1, pointer, 0)
                                 : held,
                         *name == 'A' ? "Arc" : "Rc");
}

static Contents read_cell(const ValueReader *reader, Value value) {
    const char *name = type_bare_name(value.type);
    Value held = field_at(reader, value, *name == 'U' ? "value" : "value.value");
    return contents_held(held, arena_substring(reader->arena, name, strcspn(name, "<")));
}

/* What only wraps one member. */
static Contents read_wrapper(const ValueReader *reader, Value value) {
    uint32_t count = 0;
    const Member *members = type_members(value.type, &count);
    return count ? contents_held(value_of_member(reader, value, members), NULL)
                 : (Contents){CONTENTS_NONE};
}

static Contents read_scalar_wrapper(const ValueReader *reader, Value value) {
    Value held = value;
    for (int i = 0; i < WRAPPER_DEPTH_LIMIT && held.type && held.type->kind == TYPE_STRUCT; i++) {
        held = read_wrapper(reader, held).first;
    }
    const char *name = type_bare_name(value.type);
    if (held.type && (g_str_equal(name, "AtomicBool") || g_str_equal(name, "Atomic<bool>"))) {
        held.type = type_new(reader->arena, (Type){TYPE_INTEGER, 1, .is_boolean = true}, "bool");
    }
    return held.type ? contents_held(held, NULL) : (Contents){CONTENTS_NONE};
}

static Contents read_buffer(const ValueReader *reader, Value value, ContentsKind kind,
                            const Type *element) {
    Value buffer = value_nested(reader, value, "buf");
    IntegerValue capacity = value_nested_word(reader, buffer, "cap");
    IntegerValue length = value_nested_word(reader, value, "len");
    if (!capacity.error && length.value > capacity.value && element && element->size) {
        length.error = DAMAGED;
    }
    Contents contents =
        contents_in_row(kind, element, value_nested_word(reader, buffer, "pointer"), length);
    contents.capacity = capacity.value;
    return contents;
}

static Contents read_vec(const ValueReader *reader, Value value) {
    return read_buffer(reader, value, CONTENTS_LIST, type_argument(value.type, 0));
}

static Contents read_string(const ValueReader *reader, Value value) {
    return read_buffer(reader, value, CONTENTS_TEXT, byte_type(reader));
}

static Contents read_c_string(const ValueReader *reader, Value value) {
    IntegerValue length = value_nested_word(reader, value, "length");
    length.value--;
    return contents_in_row(CONTENTS_TEXT, byte_type(reader),
                           value_nested_word(reader, value, "data_ptr"), length);
}

static Contents read_bytes(const ValueReader *reader, Value value) {
    return contents_in_row(CONTENTS_LIST, byte_type(reader),
                           value_nested_word(reader, value, "ptr"),
                           value_nested_word(reader, value, "len"));
}

static Element next_in_ring(G_GNUC_UNUSED const ValueReader *reader, Contents *contents) {
    Value first = contents->first;
    uint64_t place = (contents->start + contents->index) % MAX(contents->capacity, 1);
    return (Element){value_part(first, first.type, place * first.type->size)};
}

static Contents read_deque(const ValueReader *reader, Value value) {
    Contents contents = read_vec(reader, value);
    IntegerValue head = value_nested_word(reader, value, "head");
    contents.first.error = contents.first.error ? contents.first.error : head.error;
    contents.start = head.value;
    contents.step = next_in_ring;
    return contents;
}

/* `node` points to the control bytes, and the slots lie backwards from there. */
static Element next_in_table(const ValueReader *reader, Contents *contents) {
    Value slot = contents->first;
    uint8_t control = SLOT_IS_FREE;
    while (control & SLOT_IS_FREE && !slot.error) {
        slot.error =
            contents->start == contents->capacity
                ? DAMAGED
                : value_read(reader, value_at(slot.type, contents->node + contents->start++),
                             &control, 1);
    }
    slot.address = contents->node - contents->start * slot.type->size;
    return (Element){contents->kind == CONTENTS_SET ? value_field(reader, slot, "0") : slot};
}

static Contents read_table(const ValueReader *reader, Value table, ContentsKind kind) {
    IntegerValue mask = value_nested_word(reader, table, "bucket_mask");
    IntegerValue controls = value_nested_word(reader, table, "ctrl");
    IntegerValue count = value_nested_word(reader, table, "items");
    bool is_sound = mask.value <= CONTENTS_LIMIT && (mask.value & (mask.value + 1)) == 0 &&
                    count.value <= mask.value + 1;
    count.error = count.error ? count.error : is_sound ? mask.error : DAMAGED;
    Contents contents = contents_in_row(kind, type_argument(table.type, 0), controls, count);
    contents.step = next_in_table;
    contents.is_linked = true;
    contents.node = controls.value;
    contents.capacity = mask.value + 1;
    return contents;
}

static Contents read_raw_table(const ValueReader *reader, Value value) {
    return read_table(reader, value, CONTENTS_LIST);
}

static Contents read_hash_map(const ValueReader *reader, Value value) {
    bool is_set = g_str_has_prefix(type_bare_name(value.type), "HashSet");
    return read_table(reader, value_nested(reader, value, "table"),
                      is_set ? CONTENTS_SET : CONTENTS_MAP);
}

/* `items` are the map and its root. `node` is at height `capacity`, and `start` is the place in it.
 * An inner node is a leaf that its edges follow. */
static Element next_in_btree(const ValueReader *reader, Contents *contents) {
    const Type *leaf = contents->items[1].type;
    for (; contents->capacity > 0; contents->capacity--, contents->start = 0) {
        contents->node = program_word(reader->program, contents->node + leaf->size +
                                                           contents->start * sizeof(Address));
    }
    Value node = value_at(leaf, contents->node);
    for (IntegerValue length; (length = integer_at(reader, node, "len")).value <= contents->start ||
                              length.value > NODE_KEY_LIMIT;) {
        if (length.error || length.value > NODE_KEY_LIMIT ||
            ++contents->capacity > TREE_HEIGHT_LIMIT) {
            return (Element){{DAMAGED}};
        }
        uint16_t place = 0;
        value_read(reader, value_field(reader, node, "parent_idx"), &place, sizeof place);
        contents->start = place;
        node.address = contents->node = value_nested_word(reader, node, "parent").value;
    }
    Value parts[2];
    for (uint32_t i = 0; i < 2; i++) {
        const Type *type = type_argument(contents->items[0].type, i);
        parts[i] = value_part(value_field(reader, node, i ? "vals" : "keys"), type,
                              type ? contents->start * type->size : 0);
    }
    contents->start++;
    return (Element){parts[contents->kind == CONTENTS_MAP], parts[0]};
}

/* What an `Option<NonNull<T>>`, or an option of a struct around one, points to. */
static Value optional_pointee(const ValueReader *reader, Value option) {
    return value_pointee(reader, value_nested(reader, value_variant(reader, option), "pointer"));
}

static Contents read_btree(const ValueReader *reader, Value value) {
    Value inner = value_field(reader, value, "map");
    Value map = inner.type ? inner : value;
    Value root = value_field(reader, map, "root");
    Value items[] = {map, optional_pointee(reader, root)};
    IntegerValue count = integer_at(reader, map, "length");
    IntegerValue height = value_nested_word(reader, value_variant(reader, root), "height");
    if (count.value > 0 && (items[1].error || height.value > TREE_HEIGHT_LIMIT)) {
        count.error = DAMAGED;
    }
    Contents contents = contents_in_row(inner.type ? CONTENTS_SET : CONTENTS_MAP,
                                        type_argument(map.type, 0), (IntegerValue){0}, count);
    contents.step = next_in_btree;
    contents.is_linked = true;
    contents.items = arena_copy(reader->arena, items, sizeof items);
    contents.node = items[1].address;
    contents.capacity = height.value;
    return contents;
}

static Contents read_linked_list(const ValueReader *reader, Value value) {
    Value node = optional_pointee(reader, value_field(reader, value, "head"));
    return contents_in_list(CONTENTS_LIST, type_argument(value.type, 0),
                            (IntegerValue){.value = node.address}, integer_at(reader, value, "len"),
                            (uint32_t)(value_field(reader, node, "next").address - node.address),
                            value_field(reader, node, "element").address - node.address);
}

const LibraryType RUST_STD_TYPES[] = {
    {"&", read_wide_pointer},
    {"*", read_wide_pointer},
    {"alloc::boxed::Box<", read_wide_pointer},
    {"alloc::vec::Vec<", read_vec},
    {"alloc::string::String", read_string},
    {"std::path::PathBuf", read_string},
    {"std::ffi::os_str::OsString", read_string},
    {"alloc::ffi::c_str::CString", read_c_string},
    {"bytes::bytes::Bytes", read_bytes},
    {"bytes::bytes_mut::BytesMut", read_bytes},
    {"alloc::collections::vec_deque::VecDeque<", read_deque},
    {"alloc::collections::binary_heap::BinaryHeap<", read_vec},
    {"alloc::collections::linked_list::LinkedList<", read_linked_list},
    {"alloc::collections::btree::map::BTreeMap<", read_btree},
    {"alloc::collections::btree::set::BTreeSet<", read_btree},
    {"std::collections::hash::map::HashMap<", read_hash_map},
    {"std::collections::hash::set::HashSet<", read_hash_map},
    {"hashbrown::map::HashMap<", read_hash_map},
    {"hashbrown::set::HashSet<", read_hash_map},
    {"hashbrown::raw::RawTable<", read_raw_table},
    {"hashbrown::raw::inner::RawTable<", read_raw_table},
    {"alloc::rc::Rc<", read_counted},
    {"alloc::sync::Arc<", read_counted},
    {"core::cell::Cell<", read_cell},
    {"core::cell::RefCell<", read_cell},
    {"core::cell::UnsafeCell<", read_cell},
    {"core::pin::Pin<", read_wrapper},
    {"core::num::nonzero::NonZero<", read_scalar_wrapper},
    {"core::num::niche_types::", read_scalar_wrapper},
    {"core::sync::atomic::Atomic", read_scalar_wrapper},
    {NULL},
};
