#include "rust/shapes.h"

#include "rust/naming.h"

#include <string.h>

struct Shapes {
    const Program *program;
    GHashTable *by_type; /* a DIE's `addr` */
    GPtrArray *all;
    GPtrArray *unread;
};

static void shape_free(void *data) {
    Shape *shape = data;
    g_array_unref(shape->parts);
    g_ptr_array_unref(shape->holders);
    g_free(shape);
}

Shapes *shapes_new(const Program *program) {
    Shapes *shapes = g_new(Shapes, 1);
    *shapes = (Shapes){program, g_hash_table_new(NULL, NULL),
                       g_ptr_array_new_with_free_func(shape_free), g_ptr_array_new()};
    return shapes;
}

void shapes_free(Shapes *shapes) {
    g_ptr_array_unref(shapes->unread);
    g_ptr_array_unref(shapes->all);
    g_hash_table_unref(shapes->by_type);
    g_free(shapes);
}

static Shape *shape_new(Shapes *shapes, Image *image, Dwarf_Die type) {
    Shape *shape = g_new(Shape, 1);
    *shape = (Shape){
        .image = image,
        .type = type,
        .size = die_type_size(&type),
        .parts = g_array_new(false, false, sizeof(Part)),
        .holders = g_ptr_array_new(),
    };
    g_ptr_array_add(shapes->all, shape);
    return shape;
}

/* A new shape is read later, since types refer to each other in circles. */
static Shape *shape_for(Shapes *shapes, Image *image, Dwarf_Die type) {
    dwarf_peel_type(&type, &type);
    Shape *shape = g_hash_table_lookup(shapes->by_type, type.addr);
    if (!shape) {
        shape = shape_new(shapes, image, type);
        g_hash_table_insert(shapes->by_type, type.addr, shape);
        g_ptr_array_add(shapes->unread, shape);
    }
    return shape;
}

static void mark_leading(Shape *shape) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, shape);
    while (waiting->len > 0) {
        Shape *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!next->leads) {
            next->leads = true;
            g_ptr_array_extend(waiting, next->holders, NULL, NULL);
        }
    }
}

static Shape *held_by(Shape *holder, Shape *held) {
    g_ptr_array_add(held->holders, holder);
    if (held->leads) {
        mark_leading(holder);
    }
    return held;
}

static void set_target(Shapes *shapes, Shape *shape, ShapeKind kind, Hold hold, Dwarf_Die target) {
    if (target.addr) {
        shape->kind = kind;
        shape->hold = hold;
        shape->target = held_by(shape, shape_for(shapes, shape->image, target));
    }
}

static Dwarf_Die type_of(Dwarf_Die *die) {
    Dwarf_Die type;
    return die_reference(die, DW_AT_type, &type) ? type : (Dwarf_Die){0};
}

static Dwarf_Die first_type_argument(Dwarf_Die *type) {
    Dwarf_Die parameter;
    return die_first_child(type, DW_TAG_template_type_parameter, &parameter) ? type_of(&parameter)
                                                                             : (Dwarf_Die){0};
}

/* False for a raw pointer, of which nobody can say that it is valid. */
static bool hold_by_name(Dwarf_Die *type, Hold *hold) {
    if (name_starts_with(type, "&")) {
        *hold = name_starts_with(type, "&mut ") ? HOLD_BORROWED : HOLD_SHARED;
        return true;
    }
    *hold = HOLD_OWNED;
    return name_starts_with(type, "alloc::boxed::Box<");
}

static void read_pointer(Shapes *shapes, Shape *shape) {
    Dwarf_Die target = type_of(&shape->type);
    Hold hold;
    if (hold_by_name(&shape->type, &hold)) {
        set_target(shapes, shape, SHAPE_POINTER, hold, target);
    } else if (target.addr &&
               (name_starts_with(&target, "ArcInner<") || name_starts_with(&target, "RcInner<") ||
                name_starts_with(&target, "RcBox<"))) {
        set_target(shapes, shape, SHAPE_POINTER, HOLD_COUNTED, target);
    }
}

static Part part_for(Shapes *shapes, Shape *holder, Dwarf_Die *member) {
    return (Part){
        .shape = held_by(holder, shape_for(shapes, holder->image, type_of(member))),
        .offset = die_number(member, DW_AT_data_member_location, 0),
        .member = *member,
        .is_awaitee = g_strcmp0(dwarf_diename(member), AWAITEE_NAME) == 0,
    };
}

/* FuturesUnordered owns its futures through a list of atomic raw pointers. */
static bool add_list_link(Shapes *shapes, Shape *shape, Dwarf_Die *member) {
    if (!name_starts_with(member, "head_all") && !name_starts_with(member, "next_all")) {
        return false;
    }
    Dwarf_Die atomic = type_of(member);
    Dwarf_Die node = first_type_argument(&atomic);
    if (node.addr && dwarf_tag(&node) == DW_TAG_pointer_type) {
        node = type_of(&node);
    }
    const char *name = node.addr ? die_qualified_name(shapes->program->names, &node) : NULL;
    if (!name || !g_str_has_prefix(name, "futures_util::stream::futures_unordered::")) {
        return false;
    }
    Part part = part_for(shapes, shape, member);
    part.shape = held_by(shape, shape_new(shapes, shape->image, type_of(member)));
    set_target(shapes, part.shape, SHAPE_POINTER, HOLD_OWNED, node);
    g_array_append_val(shape->parts, part);
    return true;
}

/* `future` is the one whose state this struct is, or NULL. */
static void read_members(Shapes *shapes, Shape *shape, const Shape *future) {
    FOR_EACH_CHILD(member, &shape->type) {
        if (dwarf_tag(&member) == DW_TAG_member && type_of(&member).addr &&
            !(future && shape_is_stale_parameter(future, &shape->type, &member)) &&
            !add_list_link(shapes, shape, &member)) {
            Part part = part_for(shapes, shape, &member);
            g_array_append_val(shape->parts, part);
        }
    }
}

static void read_variants(Shapes *shapes, Shape *shape, Dwarf_Die *variants) {
    shape->key = key_of_type(shapes->program, &shape->type);
    shape->kind = shape->key ? SHAPE_FUTURE : SHAPE_ENUM;
    Dwarf_Die member;
    Dwarf_Die tag_type;
    if (die_reference(variants, DW_AT_discr, &member) &&
        die_reference(&member, DW_AT_type, &tag_type)) {
        shape->tag_offset = die_number(&member, DW_AT_data_member_location, 0);
        shape->tag_size = die_type_size(&tag_type);
    }
    FOR_EACH_CHILD(variant, variants) {
        if (dwarf_tag(&variant) != DW_TAG_variant ||
            !die_first_child(&variant, DW_TAG_member, &member) || !type_of(&member).addr) {
            continue;
        }
        Part part = {
            .shape = held_by(shape, shape_new(shapes, shape->image, type_of(&member))),
            .offset = die_number(&member, DW_AT_data_member_location, 0),
            .member = member,
            .is_default = !dwarf_hasattr(&variant, DW_AT_discr_value),
            .tag = die_number(&variant, DW_AT_discr_value, 0),
        };
        g_array_append_val(shape->parts, part);
        read_members(shapes, part.shape, shape->key ? shape : NULL);
    }
    if (shape->key && shape->parts->len == 0) {
        shape->key = NULL;
        shape->kind = SHAPE_ENUM;
    } else if (shape->key) {
        mark_leading(shape);
    }
}

/* The bare name is a cheap sieve. */
static bool is_named(const Shapes *shapes, Shape *shape, const char *path, const char *name) {
    return name_starts_with(&shape->type, name) &&
           g_str_has_prefix(die_qualified_name(shapes->program->names, &shape->type), path);
}

/* A pointer to a slice or a `dyn` is a struct, named as the pointer is written. */
static void read_wide_pointer(Shapes *shapes, Shape *shape, Hold hold) {
    DwarfObject object = {.type = shape->type, .error = ""};
    Sequence sequence;
    if (object_member(&object, "vtable").type.addr) {
        DwarfObject pointer = object_member(&object, "pointer");
        Dwarf_Die target = object_pointee(&pointer).type;
        if (target.addr &&
            (name_starts_with(&target, "dyn ") || name_starts_with(&target, "(dyn ")) &&
            strstr(dwarf_diename(&target), "Future") && !strstr(dwarf_diename(&target), "::Fn")) {
            shape->kind = SHAPE_DYN_FUTURE;
            shape->hold = hold;
            mark_leading(shape);
        }
    } else if (object_sequence(&object, &sequence)) {
        set_target(shapes, shape, SHAPE_SEQUENCE, hold, sequence.first.type);
    }
}

static void read_struct(Shapes *shapes, Shape *shape) {
    Dwarf_Die variants;
    Hold hold;
    if (die_first_child(&shape->type, DW_TAG_variant_part, &variants)) {
        read_variants(shapes, shape, &variants);
    } else if (hold_by_name(&shape->type, &hold)) {
        read_wide_pointer(shapes, shape, hold);
    } else if (is_named(shapes, shape, "alloc::", "Vec<")) {
        set_target(shapes, shape, SHAPE_SEQUENCE, HOLD_OWNED, first_type_argument(&shape->type));
    } else if (is_named(shapes, shape, "alloc::", "VecDeque<")) {
        set_target(shapes, shape, SHAPE_DEQUE, HOLD_OWNED, first_type_argument(&shape->type));
    } else if (is_named(shapes, shape, "hashbrown::", "RawTable<")) {
        set_target(shapes, shape, SHAPE_HASH_TABLE, HOLD_OWNED, first_type_argument(&shape->type));
    } else if (is_named(shapes, shape, "tokio::", "LinkedList<tokio::runtime::task::Task<")) {
        shape->kind = SHAPE_TASK_LIST;
        mark_leading(shape);
    } else if (!is_named(shapes, shape, "alloc::", "Weak<")) {
        read_members(shapes, shape, NULL);
    }
}

const Shape *shapes_of(Shapes *shapes, Image *image, Dwarf_Die type) {
    const Shape *wanted = shape_for(shapes, image, type);
    while (shapes->unread->len > 0) {
        Shape *shape = g_ptr_array_steal_index(shapes->unread, shapes->unread->len - 1);
        int tag = dwarf_tag(&shape->type);
        if (tag == DW_TAG_structure_type) {
            read_struct(shapes, shape);
        } else if (tag == DW_TAG_pointer_type) {
            read_pointer(shapes, shape);
        } else if (tag == DW_TAG_array_type) {
            set_target(shapes, shape, SHAPE_SEQUENCE, HOLD_INLINE, type_of(&shape->type));
        }
    }
    return wanted;
}

const Part *shape_variant(const Shape *shape, const DwarfObject *object) {
    DwarfObject field = *object;
    field.address += shape->tag_offset;
    uint64_t tag = 0;
    if (shape->tag_size && object_read(&field, &tag, MIN(shape->tag_size, sizeof tag))) {
        return NULL;
    }
    uint64_t mask =
        shape->tag_size < sizeof tag ? (UINT64_C(1) << shape->tag_size * 8) - 1 : UINT64_MAX;
    const Part *found = NULL;
    for (guint i = 0; i < shape->parts->len; i++) {
        const Part *part = &g_array_index(shape->parts, Part, i);
        if (part->is_default) {
            found = part;
        } else if ((part->tag & mask) == tag) {
            return part;
        }
    }
    return found;
}

bool shape_is_stale_parameter(const Shape *future, Dwarf_Die *state, Dwarf_Die *member) {
    Shape *unresumed = g_array_index(future->parts, Part, 0).shape;
    if (state->addr == unresumed->type.addr || key_is_block(future->key)) {
        return false;
    }
    uint64_t offset = die_number(member, DW_AT_data_member_location, 0);
    for (guint i = 0; i < unresumed->parts->len; i++) {
        Part *parameter = &g_array_index(unresumed->parts, Part, i);
        if (parameter->offset == offset &&
            g_strcmp0(dwarf_diename(&parameter->member), dwarf_diename(member)) == 0) {
            return true;
        }
    }
    return false;
}
