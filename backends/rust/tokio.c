#include "rust/tokio.h"

#include "rust/containers.h"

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
    const Program *program;
    const Index *index;
    Shapes *shapes;
    GHashTable *layouts; /* by vtable; NULL for one that is unknown */
};

Tokio *tokio_new(const Program *program, const Index *index, Shapes *shapes) {
    Tokio *tokio = g_new(Tokio, 1);
    *tokio = (Tokio){program, index, shapes, g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    return tokio;
}

void tokio_free(Tokio *tokio) {
    g_hash_table_unref(tokio->layouts);
    g_free(tokio);
}

static TaskLayout *read_layout(const Tokio *tokio, const DwarfObject *vtable) {
    uint64_t poll = 0;
    uint64_t trailer_offset = 0;
    const Entry *entry =
        object_word(vtable, "poll", &poll) && object_word(vtable, "trailer_offset", &trailer_offset)
            ? index_task_cell(tokio->index, poll)
            : NULL;
    if (!entry) {
        return NULL;
    }
    DwarfObject cell = program_object(tokio->program, entry->die, 0);
    DwarfObject trailer = object_member(&cell, "trailer");
    DwarfObject links = object_member(&trailer, "owned");
    DwarfObject previous = object_find(&links, "prev");
    DwarfObject next = object_find(&links, "next");
    DwarfObject core = object_member(&cell, "core");
    DwarfObject stage = object_member(&core, "stage");
    Dwarf_Die future;
    if (previous.error || next.error || stage.error || trailer.address != trailer_offset ||
        !die_first_child(&cell.type, DW_TAG_template_type_parameter, &future) ||
        !die_reference(&future, DW_AT_type, &future)) {
        return NULL;
    }
    TaskLayout layout = {
        .previous = previous.address,
        .next = next.address,
        .stage_offset = stage.address,
        .stage = shapes_of(tokio->shapes, entry->image, stage.type),
        .future_type = die_type_name(tokio->program->names, &future),
    };
    return g_memdup2(&layout, sizeof layout);
}

static const TaskLayout *layout_for(Tokio *tokio, DwarfObject vtable, Address address) {
    void *layout = NULL;
    if (!g_hash_table_lookup_extended(tokio->layouts, GSIZE_TO_POINTER(address), NULL, &layout)) {
        vtable.address = address;
        layout = read_layout(tokio, &vtable);
        g_hash_table_insert(tokio->layouts, GSIZE_TO_POINTER(address), layout);
    }
    return layout;
}

static bool is_vtable(const Program *program, DwarfObject vtable, Address address) {
    vtable.address = address;
    Address poll = 0;
    if (!object_word(&vtable, "poll", &poll)) {
        return !object_member(&vtable, "poll").type.addr;
    }
    const Symbol *symbol = program->debuggee->ops->symbol_at(program->debuggee, poll);
    return symbol && symbol->start == poll && strstr(symbol->name, "poll");
}

const char *tokio_each_task(Tokio *tokio, const DwarfObject *list,
                            bool (*visit)(void *payload, const TokioTask *task), void *payload) {
    Address first = 0;
    if (!object_word(list, "head", &first) || first == 0) {
        return object_member(list, "head").error ? UNKNOWN_LAYOUT : NULL;
    }
    DwarfObject head = object_member(list, "head");
    DwarfObject some = object_variant(&head);
    DwarfObject pointer = object_find(&some, "pointer");
    DwarfObject header = object_pointee(&pointer);
    DwarfObject state = object_member(&header, "state");
    DwarfObject vtable_pointer = object_member(&header, "vtable");
    DwarfObject vtable = object_pointee(&vtable_pointer);
    if (!state.type.addr || !vtable.type.addr) {
        return UNKNOWN_LAYOUT;
    }
    const Program *program = tokio->program;
    /* Each task must point back at the one before, so the walk cannot go round. */
    for (Address at = first, before = 0; at != 0;) {
        uint64_t bits = 0;
        Address table = 0;
        if (!program_read(program, at + (state.address - first), sizeof bits, &bits) ||
            !program_read(program, at + (vtable_pointer.address - first), sizeof table, &table)) {
            return DAMAGED;
        }
        const TaskLayout *layout = layout_for(tokio, vtable, table);
        if (!layout) {
            return is_vtable(program, vtable, table) ? UNKNOWN_LAYOUT : DAMAGED;
        }
        Address back = 0;
        if (before &&
            (at == first || !program_read(program, at + layout->previous, sizeof back, &back) ||
             back != before)) {
            return DAMAGED;
        }
        TokioTask task = {at, layout->stage, at + layout->stage_offset, layout->future_type};
        if (!(bits & (STATE_RUNNING | STATE_COMPLETE)) && !visit(payload, &task)) {
            return NULL;
        }
        before = at;
        if (!program_read(program, at + layout->next, sizeof at, &at)) {
            return DAMAGED;
        }
    }
    return NULL;
}
