/* The tasks that a Tokio runtime or LocalSet owns. Each is on an intrusive list, and its header's
 * vtable names a function whose type arguments give the type of the whole task. */
#include "rust/tasks/spawned.h"

#include "program/values/contents.h"

#include <string.h>

/* Constants leave no trace in DWARF. These are the bits of `State` in every Tokio 1.x. */
enum {
    STATE_RUNNING = 1,
    STATE_COMPLETE = 2,
    STATE_NOTIFIED = 4,
};

const char SPAWNED_UNKNOWN_LAYOUT[] = "its layout is not one that ltui knows";
const char SPAWNED_DAMAGED[] = "its list of tasks was being changed, or is damaged";

/* Offsets from a task's header, for one vtable. */
typedef struct {
    uint64_t previous;
    uint64_t next;
    uint64_t stage_offset;
    const Shape *stage;
    const char *future_type;
} TaskLayout;

static bool is_class(G_GNUC_UNUSED void *payload, Dwarf_Die *die) {
    return die_is_class(die);
}

/* The whole of a task, `Cell<T, S>`, from the address of its `poll<T, S>`; or NULL. */
static const Type *cell_type(Rust *rust, Address poll) {
    const Image *image = rust_image_at(rust, poll);
    DebugInfo *info = image ? module_debug_info(image->module) : NULL;
    Dwarf_Die die;
    if (!info || !units_function_at(info, poll - image->module->bias, &die) ||
        die_entry(&die) + image->module->bias != poll || !die_name_begins(&die, "poll<")) {
        return NULL;
    }
    g_autofree char *name = g_strconcat("Cell", strchr(dwarf_diename(&die), '<'), NULL);
    return units_find(info, name, NULL, is_class, NULL, &die) ? type_of_die(info, &die) : NULL;
}

static TaskLayout *read_layout(Rust *rust, const ValueReader *reader, Value vtable) {
    Value cell = value_at(cell_type(rust, integer_at(reader, vtable, "poll").value), 0);
    if (!cell.type) {
        return NULL;
    }
    Value links = field_at(reader, cell, "trailer.owned");
    Value previous = value_nested(reader, links, "prev");
    Value next = value_nested(reader, links, "next");
    Value stage = field_at(reader, cell, "core.stage");
    const Type *future = type_argument(cell.type, 0);
    if (previous.error || next.error || stage.error || !future ||
        field_at(reader, cell, "trailer").address !=
            integer_at(reader, vtable, "trailer_offset").value) {
        return NULL;
    }
    TaskLayout layout = {previous.address, next.address, stage.address,
                         shapes_of(rust->shapes, stage.type), type_name(future)};
    return g_memdup2(&layout, sizeof layout);
}

static bool is_vtable(const ValueReader *reader, Value vtable) {
    Value poll = value_field(reader, vtable, "poll");
    Address start = value_integer(reader, poll).value;
    const Symbol *symbol = program_symbol_at(reader->program, start);
    return !poll.type || (symbol && symbol->start == start && strstr(symbol->name, "poll"));
}

const char *tokio_each_task(Rust *rust, GHashTable *layouts, Value list, TaskVisitor *visit,
                            void *payload) {
    const ValueReader *reader = &(ValueReader){rust->program, context_arena(rust->context)};
    Value head = value_field(reader, list, "head");
    Address first = value_nested_word(reader, list, "head").value;
    if (first == 0) {
        return head.type ? NULL : SPAWNED_UNKNOWN_LAYOUT;
    }
    Value header =
        value_pointee(reader, value_nested(reader, value_variant(reader, head), "pointer"));
    Value state = value_field(reader, header, "state");
    Value vtable_pointer = value_field(reader, header, "vtable");
    const Type *vtable_type = value_pointee(reader, vtable_pointer).type;
    if (!state.type || !vtable_type) {
        return SPAWNED_UNKNOWN_LAYOUT;
    }
    /* Each task must point back at the one before, so the walk cannot go round. */
    for (Address at = first, before = 0; at != 0;) {
        IntegerValue bits = value_word_at(reader, at + (state.address - first));
        Value vtable = value_at(
            vtable_type, program_word(reader->program, at + (vtable_pointer.address - first)));
        if (bits.error) {
            return SPAWNED_DAMAGED;
        }
        TaskLayout *layout = g_hash_table_lookup(layouts, GSIZE_TO_POINTER(vtable.address));
        if (!layout) {
            if (!(layout = read_layout(rust, reader, vtable))) {
                return is_vtable(reader, vtable) ? SPAWNED_UNKNOWN_LAYOUT : SPAWNED_DAMAGED;
            }
            g_hash_table_insert(layouts, GSIZE_TO_POINTER(vtable.address), layout);
        }
        if (before &&
            (at == first || program_word(reader->program, at + layout->previous) != before)) {
            return SPAWNED_DAMAGED;
        }
        if (!(bits.value & (STATE_RUNNING | STATE_COMPLETE)) &&
            !visit(payload, &(Spawned){layout->stage, at + layout->stage_offset,
                                       layout->future_type, at, bits.value & STATE_NOTIFIED})) {
            return NULL;
        }
        IntegerValue next = value_word_at(reader, at + layout->next);
        if (next.error) {
            return SPAWNED_DAMAGED;
        }
        before = at;
        at = next.value;
    }
    return NULL;
}
