#include "rust/shapes.h"

#include "program/values/contents.h"
#include "rust/naming.h"
#include "rust/waits/futures.h"

#include <string.h>

struct Shapes {
    GHashTable *by_type;
    GPtrArray *all;
    GPtrArray *unread;
};

static void shape_free(void *data) {
    Shape *shape = data;
    g_array_unref(shape->parts);
    g_ptr_array_unref(shape->holders);
    g_free(shape);
}

Shapes *shapes_new(void) {
    Shapes *shapes = g_new(Shapes, 1);
    *shapes = (Shapes){g_hash_table_new(NULL, NULL), g_ptr_array_new_with_free_func(shape_free),
                       g_ptr_array_new()};
    return shapes;
}

void shapes_free(Shapes *shapes) {
    g_ptr_array_unref(shapes->unread);
    g_ptr_array_unref(shapes->all);
    g_hash_table_unref(shapes->by_type);
    g_free(shapes);
}

static Shape *shape_new(Shapes *shapes, const Type *type) {
    Shape *shape = g_new(Shape, 1);
    *shape = (Shape){.type = type,
                     .is_wrapper = futures_is_wrapper(type),
                     .parts = g_array_new(false, false, sizeof(Part)),
                     .holders = g_ptr_array_new()};
    g_ptr_array_add(shapes->all, shape);
    return shape;
}

/* A new shape is read later, since types refer to each other in circles. */
static Shape *shape_for(Shapes *shapes, const Type *type) {
    Shape *shape = g_hash_table_lookup(shapes->by_type, type);
    if (!shape) {
        shape = shape_new(shapes, type);
        g_hash_table_insert(shapes->by_type, (void *)type, shape);
        g_ptr_array_add(shapes->unread, shape);
    }
    return shape;
}

static void mark_leading(Shape *shape) {
    g_autoptr(GPtrArray) waiting = g_ptr_array_new();
    g_ptr_array_add(waiting, shape);
    while (waiting->len > 0) {
        Shape *next = g_ptr_array_steal_index(waiting, waiting->len - 1);
        if (!next->leads_to_future) {
            next->leads_to_future = true;
            g_ptr_array_extend(waiting, next->holders, NULL, NULL);
        }
    }
}

static Shape *held_by(Shape *holder, Shape *held) {
    g_ptr_array_add(held->holders, holder);
    if (held->leads_to_future) {
        mark_leading(holder);
    }
    return held;
}

static void set_target(Shapes *shapes, Shape *shape, ShapeKind kind, Hold hold,
                       const Type *target) {
    if (target) {
        shape->kind = kind;
        shape->hold = hold;
        shape->target = held_by(shape, shape_for(shapes, target));
    }
}

/* False for a raw pointer, of which nobody can say that it is valid. */
static bool hold_by_name(const Type *type, Hold *hold) {
    if (type_name_begins(type, "&")) {
        *hold = type_name_begins(type, "&mut ") ? HOLD_BORROWED : HOLD_SHARED;
        return true;
    }
    *hold = HOLD_OWNED;
    return type_name_begins(type, "alloc::boxed::Box<");
}

static void read_pointer(Shapes *shapes, Shape *shape) {
    const Type *target = type_target(shape->type);
    Hold hold;
    if (hold_by_name(shape->type, &hold)) {
        set_target(shapes, shape, SHAPE_POINTER, hold, target);
    } else if (type_name_begins(target, "ArcInner<") || type_name_begins(target, "RcInner<") ||
               type_name_begins(target, "RcBox<")) {
        set_target(shapes, shape, SHAPE_POINTER, HOLD_COUNTED, target);
    }
}

/* The bare name is a cheap sieve. */
static bool is_named(const Type *type, const char *path, const char *name) {
    return type_name_begins(type, name) && g_str_has_prefix(type_name(type), path);
}

/* FuturesUnordered owns its futures, and smol's executor its state, through atomic raw pointers.
 * That state has a waker for each task. NULL for other members. */
static Shape *special_member(Shapes *shapes, const Type *owner, const Member *member) {
    if (g_str_equal(member->name, "active") && is_named(owner, "async_executor::", "State")) {
        Shape *list = shape_new(shapes, member->type);
        list->kind = SHAPE_TASK_LIST;
        mark_leading(list);
        return list;
    }
    bool is_state =
        g_str_equal(member->name, "state") && is_named(owner, "async_executor::", "Executor");
    const Type *node =
        is_state || g_str_equal(member->name, "head_all") || g_str_equal(member->name, "next_all")
            ? type_argument(member->type, 0)
            : NULL;
    node = node && node->kind == TYPE_POINTER ? type_target(node) : node;
    if (!node || !(is_state || g_str_has_prefix(type_name(node),
                                                "futures_util::stream::futures_unordered::"))) {
        return NULL;
    }
    Shape *link = shape_new(shapes, member->type);
    set_target(shapes, link, SHAPE_POINTER, is_state ? HOLD_SHARED : HOLD_OWNED, node);
    return link;
}

/* `future` is the one whose state this struct is, or NULL. */
static void read_members(Shapes *shapes, Shape *shape, const Shape *future) {
    uint32_t count = 0;
    for (const Member *member = type_members(shape->type, &count); count > 0; member++, count--) {
        if (!future || !shape_is_stale_parameter(future, shape->type, member)) {
            Shape *link = special_member(shapes, shape->type, member);
            Part part = {held_by(shape, link ? link : shape_for(shapes, member->type)), member,
                         g_str_equal(member->name, AWAITEE_NAME)};
            g_array_append_val(shape->parts, part);
        }
    }
}

static void read_variants(Shapes *shapes, Shape *shape) {
    uint32_t count = 0;
    const Variant *variants = type_variants(shape->type, &count);
    shape->key = count > 0 ? key_of_type(shape->type) : NULL;
    shape->kind = shape->key ? SHAPE_FUTURE : SHAPE_ENUM;
    for (uint32_t i = 0; i < count; i++) {
        const Member *member = &variants[i].member;
        Part part = {held_by(shape, shape_new(shapes, member->type)), member};
        g_array_append_val(shape->parts, part);
        read_members(shapes, part.shape, shape->key ? shape : NULL);
    }
    if (shape->key) {
        mark_leading(shape);
    }
}

/* A pointer to a slice or a `dyn` is a struct, named as the pointer is written. */
static void read_wide_pointer(Shapes *shapes, Shape *shape, Hold hold) {
    Member pointer;
    if (type_find_member(shape->type, "data_ptr", &pointer)) {
        set_target(shapes, shape, SHAPE_CONTAINER, hold, type_target(pointer.type));
    } else if (type_find_member(shape->type, "pointer", &pointer) && type_target(pointer.type)) {
        const char *name = type_bare_name(type_target(pointer.type));
        if (g_str_has_prefix(name + (*name == '('), "dyn ") &&
            (strstr(name, "Future") || strstr(name, "::Stream<")) && !strstr(name, "::Fn")) {
            shape->kind = SHAPE_DYN_FUTURE;
            shape->hold = hold;
            mark_leading(shape);
        }
    }
}

static void read_struct(Shapes *shapes, Shape *shape) {
    const Type *type = shape->type;
    Hold hold;
    if (type->has_variants) {
        read_variants(shapes, shape);
    } else if (hold_by_name(type, &hold)) {
        read_wide_pointer(shapes, shape, hold);
    } else if (is_named(type, "alloc::", "Vec<") || is_named(type, "alloc::", "VecDeque<") ||
               is_named(type, "hashbrown::", "RawTable<")) {
        set_target(shapes, shape, SHAPE_CONTAINER, HOLD_OWNED, type_argument(type, 0));
    } else if (is_named(type, "tokio::", "LinkedList<tokio::runtime::task::Task<")) {
        shape->kind = SHAPE_TASK_LIST;
        mark_leading(shape);
    } else if (!is_named(type, "alloc::", "Weak<")) {
        read_members(shapes, shape, NULL);
    }
}

const Shape *shapes_of(Shapes *shapes, const Type *type) {
    const Shape *wanted = shape_for(shapes, type);
    while (shapes->unread->len > 0) {
        Shape *shape = g_ptr_array_steal_index(shapes->unread, shapes->unread->len - 1);
        if (shape->type->kind == TYPE_STRUCT) {
            read_struct(shapes, shape);
        } else if (shape->type->kind == TYPE_POINTER) {
            read_pointer(shapes, shape);
        } else if (type_name_begins(shape->type, "MaybeUninit<") ||
                   is_named(shape->type, "std::sync::", "Data<")) {
            set_target(shapes, shape, SHAPE_LAZY, HOLD_INLINE, type_argument(shape->type, 0));
        } else if (shape->type->kind == TYPE_ARRAY) {
            set_target(shapes, shape, SHAPE_CONTAINER, HOLD_INLINE, type_target(shape->type));
        }
    }
    return wanted;
}

static const Part *find_variant(const ValueReader *reader, const Shape *shape, Value value) {
    const Type *held = value_variant(reader, value).type;
    for (guint i = 0; i < shape->parts->len; i++) {
        if (g_array_index(shape->parts, Part, i).member->type == held) {
            return &g_array_index(shape->parts, Part, i);
        }
    }
    return NULL;
}

const Part *shape_variant(const ValueReader *reader, const Shape *shape, Value value) {
    Shape *memo = (Shape *)shape;
    const Member *tag = memo->tag = shape->tag ? shape->tag : type_tag(shape->type);
    uint64_t bits = 0;
    if (!tag || tag->type->size > sizeof bits || value.copy || value.error ||
        program_read(reader->program, value.address + tag->offset, &bits, tag->type->size) !=
            tag->type->size) {
        return find_variant(reader, shape, value);
    }
    if (!shape->last_variant || bits != shape->last_tag) {
        memo->last_tag = bits;
        memo->last_variant = find_variant(reader, shape, value);
    }
    return shape->last_variant;
}

Value shape_behind_dyn(Rust *rust, const ValueReader *reader, Value pointer) {
    Address vtable = integer_at(reader, pointer, "vtable").value;
    const Image *image = vtable ? rust_image_at(rust, vtable) : NULL;
    DebugInfo *info = image ? module_debug_info(image->module) : NULL;
    const Type *type = info ? type_of_vtable(info, vtable - image->module->bias) : NULL;
    return (Value){type ? NULL : "no debug info says what type this future has", type,
                   vtable ? integer_at(reader, pointer, "pointer").value : 0};
}

bool shape_is_stale_parameter(const Shape *future, const Type *state, const Member *member) {
    const Type *unresumed = g_array_index(future->parts, Part, 0).shape->type;
    Member passed;
    return state != unresumed && !key_is_block(future->key) &&
           type_find_member(unresumed, member->name, &passed) && passed.offset == member->offset;
}
