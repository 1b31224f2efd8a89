#include "coroutine/scan/handles.h"

#include "coroutine/links/evidence.h"
#include "coroutine/links/slots.h"
#include "program/stacks/variables.h"

enum {
    FRAME_LIMIT = 256, /* of each thread */
    NESTING_LIMIT = 32,
    CAPTURE_WORDS = 3,
    VARIABLES_COST = 16, /* what reading those of one frame counts for, in values */
};

struct HandleSearch {
    Catalog *catalog;
    ValueReader reader;
    HandleVisitor *visit;
    void *payload;
    int64_t budget;
    GArray *pending;     /* Value: what pointers lead to */
    GHashTable *visited; /* their addresses, mixed with their sizes */
};

HandleSearch *handles_begin(Catalog *catalog, uint32_t limit, HandleVisitor *visit, void *payload) {
    HandleSearch *search = g_new(HandleSearch, 1);
    *search = (HandleSearch){catalog,
                             {catalog->program, arena_new()},
                             visit,
                             payload,
                             limit,
                             g_array_new(false, false, sizeof(Value)),
                             g_hash_table_new(NULL, NULL)};
    return search;
}

void handles_end(HandleSearch *search) {
    arena_unref(search->reader.arena);
    g_array_unref(search->pending);
    g_hash_table_unref(search->visited);
    g_free(search);
}

bool handles_are_done(const HandleSearch *search) {
    return search->budget <= 0 || progress_cancelled(context_progress(search->catalog->context));
}

static void take_handle(HandleSearch *search, Address frame, bool is_owned) {
    if (may_be_pointer(frame) && !search->visit(search->payload, frame, is_owned)) {
        search->budget = 0;
    }
}

static void read_handle(HandleSearch *search, Value handle, bool is_owned) {
    Address frame = 0;
    value_read(&search->reader, handle, &frame, sizeof frame);
    take_handle(search, program_untag(search->reader.program, frame), is_owned);
}

static bool is_worth_reading(const Type *type) {
    while (type && type->kind == TYPE_ARRAY) {
        type = type_target(type);
    }
    return type && type->size >= sizeof(Address) &&
           (type->kind == TYPE_STRUCT ||
            (type->kind == TYPE_POINTER && type_target_kind(type) == TYPE_STRUCT));
}

static void read_pointer(HandleSearch *search, Value pointer) {
    Value target = value_pointee(&search->reader, pointer);
    CoroutineFrame frame;
    if (target.error || !may_be_pointer(target.address) ||
        !g_hash_table_add(search->visited,
                          GSIZE_TO_POINTER(target.address ^ target.type->size << 48))) {
        return;
    }
    if (type_declares(target.type, "final_suspend") &&
        frame_of_promise(search->catalog, target.address, &frame)) {
        take_handle(search, frame.address, false);
    }
    target = value_dynamic(&search->reader, target);
    g_array_append_val(search->pending, target);
}

/* Its captures lie within it, or in a block to which its first word points. */
static void read_callback(HandleSearch *search, Value callback) {
    Address words[CALLBACK_WORDS + CAPTURE_WORDS];
    size_t count = callback_words(&search->reader, callback, words);
    if (count > 0 && !frame_named_by(search->catalog, words[0], &(CoroutineFrame){0})) {
        count += program_read_pointers(search->reader.program, words[0], words + count,
                                       CAPTURE_WORDS * sizeof *words) /
                 sizeof *words;
    }
    for (size_t i = 0; i < count; i++) {
        take_handle(search, words[i], false);
    }
}

static void read_value(HandleSearch *search, Value value, int depth);

static void read_contents(HandleSearch *search, Contents contents, int depth) {
    if (contents.kind == CONTENTS_POINTER || contents.kind == CONTENTS_HELD) {
        if (contents.kind == CONTENTS_POINTER || contents.count > 0) {
            read_value(search, contents.first, depth);
        }
        return;
    }
    bool has_classes = contents.kind == CONTENTS_MAP || contents.kind == CONTENTS_TUPLE ||
                       is_worth_reading(contents.first.type);
    while (has_classes && contents.index < contents.count && search->budget-- > 0) {
        Element element = contents_next(&search->reader, &contents);
        if (element.value.error) {
            return;
        }
        read_value(search, element.value, depth);
        read_value(search, element.key, depth);
    }
}

static void read_value(HandleSearch *search, Value value, int depth) {
    if (value.error || !is_worth_reading(value.type) || depth == NESTING_LIMIT ||
        search->budget-- <= 0) {
        return;
    }
    if (value.type->kind == TYPE_POINTER) {
        read_pointer(search, value);
        return;
    }
    if (type_is_std(value.type, "coroutine_handle")) {
        read_handle(search, value, false);
        return;
    }
    Contents contents = value_contents(&search->reader, value);
    if (contents.kind != CONTENTS_NONE) {
        read_contents(search, contents, depth + 1);
    } else if (is_callback(value.type)) {
        read_callback(search, value);
    } else {
        uint32_t count = 0;
        const Member *members = type_members(value.type, &count);
        for (uint32_t i = 0; i < count; i++) {
            Value member = value_of_member(&search->reader, value, &members[i]);
            if (type_is_std(members[i].type, "coroutine_handle")) {
                read_handle(search, member, type_has_destructor(value.type));
            } else {
                read_value(search, member, depth + 1);
            }
        }
    }
}

static void read_all(HandleSearch *search, Value value) {
    read_value(search, value, 0);
    while (search->pending->len > 0 && !handles_are_done(search)) {
        value = g_array_index(search->pending, Value, search->pending->len - 1);
        g_array_set_size(search->pending, search->pending->len - 1);
        read_value(search, value, 0);
    }
}

void handles_in_variables(HandleSearch *search, const GArray *variables) {
    search->budget -= VARIABLES_COST;
    for (guint i = 0; i < variables->len; i++) {
        const NamedValue *variable = &g_array_index(variables, NamedValue, i);
        if (!variable->out_of_scope) {
            read_all(search, variable->value);
        }
    }
}

void handles_in_threads(HandleSearch *search) {
    g_autoptr(GArray) variables = g_array_new(false, false, sizeof(NamedValue));
    uint32_t count = 0;
    const Thread *threads = context_threads(search->catalog->context, &count);
    for (uint32_t i = 0; i < count; i++) {
        Frame frame;
        for (uint32_t index = 0;
             index < FRAME_LIMIT && !handles_are_done(search) &&
             program_frame(search->reader.program, threads[i].id, index, &frame);
             index++) {
            frame_variables(&frame, search->reader.arena, g_array_set_size(variables, 0));
            handles_in_variables(search, variables);
        }
    }
}

/* A frame without registers can locate only the static ones. */
static void read_statics(HandleSearch *search, const Frame *nowhere, Dwarf_Die *scope, int depth) {
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if (search->budget-- <= 0) {
            return;
        }
        if (tag == DW_TAG_variable && die_is_static(&child)) {
            read_all(search, frame_value_of(nowhere, search->reader.arena, &child));
        } else if ((tag == DW_TAG_namespace || tag == DW_TAG_subprogram) && depth < NESTING_LIMIT &&
                   !die_name_begins(&child, "std")) {
            read_statics(search, nowhere, &child, depth + 1);
        }
    }
}

void handles_in_globals(HandleSearch *search) {
    const GPtrArray *modules = search->reader.program->modules;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        DebugInfo *info = module->is_system ? NULL : module_debug_info(module);
        Dwarf_Die unit;
        for (guint index = 0; info && !handles_are_done(search) && units_root(info, index, &unit);
             index++) {
            read_statics(search, &(Frame){search->reader.program, module}, &unit, 0);
        }
    }
}
