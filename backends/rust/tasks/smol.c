/* The tasks of an `async_executor`. It keeps a waker for each, which points to the task's header.
 * That header's vtable names a function whose first type argument is the future. */
#include "rust/tasks/spawned.h"

#include "program/values/access.h"

/* The bits of a task's state in async-task 4. */
enum {
    STATE_SCHEDULED = 1,
    STATE_RUNNING_OR_ENDED = 2 | 4 | 8,
};

typedef struct {
    const Shape *future;
    uint64_t offset;
} TaskLayout;

static TaskLayout *read_layout(Rust *rust, const ValueReader *reader, Value vtable) {
    Address run = integer_at(reader, vtable, "run").value;
    IntegerValue offset = value_integer(reader, value_path(reader, vtable, "layout_info.offset_f"));
    const Image *image = rust_image_at(rust, run);
    DebugInfo *info = image ? module_debug_info(image->module) : NULL;
    Dwarf_Die function;
    Dwarf_Die argument;
    if (!info || offset.error || !units_function_at(info, run - image->module->bias, &function) ||
        !die_name_begins(&function, "run<")) {
        return NULL;
    }
    function = die_origin(function);
    if (!die_first_child(&function, DW_TAG_template_type_parameter, &argument)) {
        return NULL;
    }
    TaskLayout layout = {shapes_of(rust->shapes, type_of_entry(info, &argument)), offset.value};
    return g_memdup2(&layout, sizeof layout);
}

const char *smol_each_task(Rust *rust, GHashTable *layouts, Value list, TaskVisitor *visit,
                           void *payload) {
    const ValueReader *reader = &(ValueReader){rust->program, context_arena(rust->context)};
    const Type *header_type = type_find(list.type->info, "async_task::header::Header")
                                  ?: type_find(list.type->info, "async_task::header::Header<()>");
    Contents entries = value_elements(reader, value_nested(reader, list, "entries"));
    if (entries.first.error || (entries.count > 0 && !header_type)) {
        return entries.first.error && entries.first.type ? SPAWNED_DAMAGED : SPAWNED_UNKNOWN_LAYOUT;
    }
    while (entries.index < entries.count) {
        Value entry = value_variant(reader, contents_next(reader, &entries).value);
        if (entry.error) {
            return SPAWNED_DAMAGED;
        }
        if (!g_str_equal(type_bare_name(entry.type), "Occupied")) {
            continue;
        }
        Value header = value_at(header_type, value_nested_word(reader, entry, "data").value);
        Value vtable = value_pointee(reader, value_field(reader, header, "vtable"));
        uint64_t state = value_nested_word(reader, header, "state").value;
        TaskLayout *layout = g_hash_table_lookup(layouts, GSIZE_TO_POINTER(vtable.address));
        if (!layout && (vtable.error || !(layout = read_layout(rust, reader, vtable)))) {
            return vtable.error ? SPAWNED_DAMAGED : SPAWNED_UNKNOWN_LAYOUT;
        }
        if (!g_hash_table_contains(layouts, GSIZE_TO_POINTER(vtable.address))) {
            g_hash_table_insert(layouts, GSIZE_TO_POINTER(vtable.address), layout);
        }
        Spawned task = {layout->future, header.address + layout->offset,
                        type_name(layout->future->type), header.address, state & STATE_SCHEDULED};
        if (!(state & STATE_RUNNING_OR_ENDED) && !visit(payload, &task)) {
            break;
        }
    }
    return NULL;
}
