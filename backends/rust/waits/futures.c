#include "rust/waits/futures.h"

#include "decode/locks.h"
#include "rust/naming.h"
#include "rust/shapes.h"
#include "rust/waits/leaves.h"
#include "rust/waits/tables.h"

#include <string.h>

enum {
    NESTING_LIMIT = 24,
    BRANCH_LIMIT = 4096,
};

typedef struct {
    Leaf leaf; /* in hand */
    bool to_show;
    bool is_plain; /* nothing but the leaves and frames that were met can end the wait */
    GArray *edges;
} Walker;

bool futures_is_wrapper(const Type *type) {
    static const char *const wrappers[] = {
        "core::pin::Pin<",
        "core::option::Option<",
        "core::cell::UnsafeCell<",
        "core::mem::manually_drop::",
        "core::mem::maybe_dangling::",
        "core::panic::unwind_safe::",
        "alloc::boxed::Box<",
        "alloc::vec::Vec<",
        "&mut ",
        "(",
        "tokio::loom::",
        "tokio::runtime::task::core::",
        "tokio::task::coop::Coop<",
        "tokio::runtime::coop::Coop<",
        "tokio::future::maybe_done::",
        "tracing::instrument::Instrumented<",
        "futures_util::future::maybe_done::",
        "futures_util::future::try_maybe_done::",
        "futures_util::future::future::fuse::",
        "futures_util::future::join",
        "async_executor::AsyncCallOnDrop<",
        "async_std::task::builder::SupportTaskLocals<",
        "async_std::task::join_handle::JoinHandle<",
    };
    const char *name = type->kind == TYPE_ARRAY ? "(" : type_name(type);
    for (size_t i = 0; i < G_N_ELEMENTS(wrappers); i++) {
        if (g_str_has_prefix(name, wrappers[i])) {
            return true;
        }
    }
    return false;
}

/* What a wrapper keeps beside its future. */
static bool is_inert(const Member *member) {
    static const char *const names[] = {"span", "cleanup", "tag", "task", NULL};
    return member->type->size == 0 || g_strv_contains(names, member->name) ||
           strstr(type_bare_name(member->type), "Rotator");
}

static void add_leaf(Walker *walker, Value value, const LeafType *type, bool is_inferred) {
    WaitEdge edge = {{type->kind}};
    if (type->read(&walker->leaf, value, &edge)) {
        edge.wait.inferred = is_inferred;
        edge.wait.note = is_inferred ? "the awaited future has it, and may wait for something else"
                                     : edge.wait.note;
        g_array_append_val(walker->edges, edge);
    } else {
        walker->is_plain = false;
    }
}

static void take_found(void *payload, Value value, const void *type,
                       G_GNUC_UNUSED const char *member) {
    Walker *walker = payload;
    add_leaf(walker, value, type, walker->leaf.is_doubtful);
}

/* Of a future that ltui does not know: the first object that it points to. */
static bool add_pointee(Walker *walker, Value value, bool is_lock, int depth) {
    const ValueReader *reader = &walker->leaf.reader;
    bool is_counted = type_name_begins(value.type, "Arc<") || type_name_begins(value.type, "Rc<");
    if (value.error || depth == NESTING_LIMIT) {
        return false;
    }
    if (is_counted || (value.type->is_reference && type_target_kind(value.type) == TYPE_STRUCT)) {
        Value target = value_unwrapped(reader, value);
        WaitKind kind = locks_kind_of_type(target.type);
        bool has_holders = is_lock && kind == WAIT_MUTEX;
        WaitEdge edge = {
            {kind, .address = target.address}, has_holders ? target.address : 0, target.type};
        g_array_append_vals(walker->edges, &edge, !target.error);
        return !target.error;
    }
    value = value_variant(reader, value);
    uint32_t count = 0;
    const Member *members = value.error || type_name_begins(value.type, "Waker")
                                ? NULL
                                : type_members(value.type, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (add_pointee(walker, value_of_member(reader, value, &members[i]), is_lock, depth + 1)) {
            return true;
        }
    }
    return false;
}

static void look_into_unknown(Walker *walker, Value value) {
    static const char *const trusted[] = {"tokio::", "futures_lite::", "futures_util::", "async_",
                                          "core::future::poll_fn::PollFn<tokio::"};
    guint before = walker->edges->len;
    bool is_lock = g_str_has_prefix(type_name(value.type), "async_lock::mutex::Lock");
    walker->is_plain &= is_lock;
    if (!walker->to_show && !is_lock) {
        return;
    }
    walker->leaf.is_doubtful = !walker->leaf.frame->machinery;
    for (size_t i = 0; i < G_N_ELEMENTS(trusted); i++) {
        walker->leaf.is_doubtful &= !g_str_has_prefix(type_name(value.type), trusted[i]);
    }
    type_search_run(wait_tables(walker->leaf.rust)->leaves, &walker->leaf.reader, value, take_found,
                    walker);
    if (walker->edges->len == before &&
        !shapes_of(walker->leaf.rust->shapes, value.type)->leads_to_future) {
        walker->is_plain &= add_pointee(walker, value, is_lock, 0);
    }
}

static void walk(Walker *walker, Value value, int depth);

static void walk_members(Walker *walker, Value value, int depth) {
    const ValueReader *reader = &walker->leaf.reader;
    value = value_variant(reader, value);
    uint32_t count = 0;
    /* A branch of a join that has ended keeps its result. */
    const Member *members = value.error || type_name_begins(value.type, "Done")
                                ? NULL
                                : type_members(value.type, &count);
    walker->is_plain &= !value.error;
    for (uint32_t i = 0; i < count; i++) {
        if (!is_inert(&members[i])) {
            walk(walker, value_of_member(reader, value, &members[i]), depth + 1);
        }
    }
}

static void walk_wrapper(Walker *walker, Value value, int depth) {
    Rust *rust = walker->leaf.rust;
    const ValueReader *reader = &walker->leaf.reader;
    ShapeKind kind = shapes_of(rust->shapes, value.type)->kind;
    if (kind == SHAPE_DYN_FUTURE) {
        walk(walker, shape_behind_dyn(rust, reader, value), depth + 1);
    } else if (value.type->kind == TYPE_POINTER) {
        walk(walker, value_pointee(reader, value), depth + 1);
    } else if (kind == SHAPE_CONTAINER) {
        Contents contents = value_elements(reader, value);
        walker->is_plain &= !contents.first.error && contents.count <= BRANCH_LIMIT;
        while (contents.index < MIN(contents.count, BRANCH_LIMIT)) {
            walk(walker, contents_next(reader, &contents).value, depth + 1);
        }
    } else {
        walk_members(walker, value, depth);
    }
}

/* Tokio's macros and its channels poll a closure, which has nothing but what it polls. */
static bool is_own_closure(const Walker *walker, const Type *type) {
    const LogicalFrame *frame = walker->leaf.frame;
    return (type_name_begins(type, "PollFn<") || type_name_begins(type, "{closure_env#")) &&
           ((frame->waits_on && g_str_has_suffix(frame->waits_on, "!")) ||
            g_str_has_prefix(frame->function, "tokio::sync::mpsc::"));
}

static void walk(Walker *walker, Value value, int depth) {
    if (value.error || depth == NESTING_LIMIT) {
        walker->is_plain = false;
        return;
    }
    Rust *rust = walker->leaf.rust;
    const Shape *shape = shapes_of(rust->shapes, value.type);
    const LeafType *leaf =
        type_search_what(wait_tables(rust)->leaves, &walker->leaf.reader, value.type);
    if (leaf) {
        add_leaf(walker, value, leaf, false);
    } else if (shape->is_wrapper) {
        walk_wrapper(walker, value, depth);
    } else if (is_own_closure(walker, value.type)) {
        walk_members(walker, value, depth);
    } else if (shape->kind != SHAPE_FUTURE && value.type->kind != TYPE_INTEGER) {
        look_into_unknown(walker, value);
    }
}

bool futures_waits(Decoder *decoder, const LogicalFrame *frame, bool to_show, GArray *edges) {
    Rust *rust = (Rust *)decoder;
    const Shape *future = frame->decoder_data;
    Walker walker = {{rust, rust_reader(rust), frame}, to_show, true, edges};
    const ValueReader *reader = &walker.leaf.reader;
    const Part *state =
        future ? shape_variant(reader, future, value_at(future->type, frame->address)) : NULL;
    if (!state) {
        return false;
    }
    walker.leaf.state = value_at(state->shape->type, frame->address + state->member->offset);
    guint before = edges->len;
    for (guint i = 0; i < state->shape->parts->len; i++) {
        const Part *part = &g_array_index(state->shape->parts, Part, i);
        if (part->is_awaitee) {
            walk(&walker, value_of_member(reader, walker.leaf.state, part->member), 0);
        }
    }
    /* A socket's method waits on the runtime's record of it, which has no descriptor. */
    if (to_show && frame->machinery && edges->len == before) {
        Value self = value_field(reader, walker.leaf.state, "self");
        self = self.error ? self : value_unwrapped(reader, self);
        const LeafType *leaf =
            self.error ? NULL : type_search_what(wait_tables(rust)->leaves, reader, self.type);
        if (leaf && leaf->kind == WAIT_SOCKET) {
            add_leaf(&walker, self, leaf, false);
        }
    }
    return walker.is_plain;
}
