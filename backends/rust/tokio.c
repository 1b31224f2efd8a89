#include "rust/tokio.h"

#include "program/dwarf/type_names.h"
#include "program/values/contents.h"

#include <string.h>

/* Constants leave no trace in DWARF. These are the bits of `State` in every Tokio 1.x. */
enum {
    STATE_RUNNING = 1,
    STATE_COMPLETE = 2,
};

static const char *const UNKNOWN_LAYOUT = "its layout is not one that ltui knows";
static const char *const DAMAGED = "its list of tasks was being changed, or is damaged";

/* Offsets from a task's header, for one vtable. */
typedef struct {
    uint64_t previous;
    uint64_t next;
    uint64_t stage_offset;
    const Shape *stage;
    const char *future_type;
} TaskLayout;

struct Tokio {
    ValueReader reader;
    const Index *index;
    Shapes *shapes;
    GHashTable *layouts; /* by vtable; NULL for one that is unknown */
};

Tokio *tokio_new(const Rust *rust, const Index *index, Shapes *shapes) {
    Tokio *tokio = g_new(Tokio, 1);
    *tokio =
        (Tokio){rust_reader(rust), index, shapes, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return tokio;
}

void tokio_free(Tokio *tokio) {
    g_hash_table_unref(tokio->layouts);
    g_free(tokio);
}

static TaskLayout *read_layout(const Tokio *tokio, Value vtable) {
    const ValueReader *reader = &tokio->reader;
    const Entry *entry = index_task_cell(tokio->index, integer_at(reader, vtable, "poll").value);
    if (!entry) {
        return NULL;
    }
    Dwarf_Die die = entry->die;
    Value cell = value_at(type_of_die(image_debug_info(entry->image), &die), 0);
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
                         shapes_of(tokio->shapes, entry->image, stage.type), type_name(future)};
    return g_memdup2(&layout, sizeof layout);
}

static const TaskLayout *layout_for(Tokio *tokio, Value vtable) {
    void *layout = NULL;
    if (!g_hash_table_lookup_extended(tokio->layouts, GSIZE_TO_POINTER(vtable.address), NULL,
                                      &layout)) {
        layout = read_layout(tokio, vtable);
        g_hash_table_insert(tokio->layouts, GSIZE_TO_POINTER(vtable.address), layout);
    }
    return layout;
}

static bool is_vtable(const ValueReader *reader, Value vtable) {
    Value poll = value_field(reader, vtable, "poll");
    Address start = value_integer(reader, poll).value;
    const Symbol *symbol = program_symbol_at(reader->program, start);
    return !poll.type || (symbol && symbol->start == start && strstr(symbol->name, "poll"));
}

const char *tokio_each_task(Tokio *tokio, Value list,
                            bool (*visit)(void *payload, const TokioTask *task), void *payload) {
    const ValueReader *reader = &tokio->reader;
    Value head = value_field(reader, list, "head");
    Address first = value_nested_word(reader, list, "head").value;
    if (first == 0) {
        return head.type ? NULL : UNKNOWN_LAYOUT;
    }
    Value header =
        value_pointee(reader, value_nested(reader, value_variant(reader, head), "pointer"));
    Value state = value_field(reader, header, "state");
    Value vtable_pointer = value_field(reader, header, "vtable");
    const Type *vtable_type = value_pointee(reader, vtable_pointer).type;
    if (!state.type || !vtable_type) {
        return UNKNOWN_LAYOUT;
    }
    /* Each task must point back at the one before, so the walk cannot go round. */
    for (Address at = first, before = 0; at != 0;) {
        IntegerValue bits = value_word_at(reader, at + (state.address - first));
        Value vtable = value_at(
            vtable_type, program_word(reader->program, at + (vtable_pointer.address - first)));
        const TaskLayout *layout = bits.error ? NULL : layout_for(tokio, vtable);
        if (!layout) {
            return !bits.error && is_vtable(reader, vtable) ? UNKNOWN_LAYOUT : DAMAGED;
        }
        if (before &&
            (at == first || program_word(reader->program, at + layout->previous) != before)) {
            return DAMAGED;
        }
        TokioTask task = {at, layout->stage, at + layout->stage_offset, layout->future_type};
        if (!(bits.value & (STATE_RUNNING | STATE_COMPLETE)) && !visit(payload, &task)) {
            return NULL;
        }
        IntegerValue next = value_word_at(reader, at + layout->next);
        if (next.error) {
            return DAMAGED;
        }
        before = at;
        at = next.value;
    }
    return NULL;
}
