#include "chapel/stops.h"

#include "base/path.h"
#include "chapel/names.h"
#include "program/code/beginnings.h"
#include "program/dwarf/chapel_names.h"
#include "program/stacks/chapel_files.h"

#include <string.h>

typedef struct {
    bool (*fits)(const char *c_name, const char *wanted);
    const char *wanted;
    GArray *starts;
} SymbolSearch;

static void note_symbol(void *payload, const char *name, Address start,
                        G_GNUC_UNUSED uint64_t size) {
    const SymbolSearch *search = payload;
    g_array_append_vals(search->starts, &start, search->fits(name, search->wanted));
}

static GArray *functions_named(Chapel *chapel, bool (*fits)(const char *, const char *),
                               const char *wanted) {
    const GPtrArray *modules = context_program(chapel->context)->modules;
    SymbolSearch search = {fits, wanted, g_array_new(false, false, sizeof(Address))};
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if (!module->is_system) {
            symbols_each(module_symbols(module), note_symbol, &search);
        }
    }
    return search.starts;
}

static bool is_procedure(const char *c_name, const char *wanted) {
    return g_str_equal(wanted, "main")
               ? g_str_equal(c_name, "chpl_user_main")
               : *c_name == *wanted && g_strcmp0(chapel_unsuffixed(c_name), wanted) == 0;
}

static bool is_initialiser(const char *c_name, G_GNUC_UNUSED const char *wanted) {
    return chapel_name_is_initialiser(c_name);
}

static bool is_task_body(const char *c_name, G_GNUC_UNUSED const char *wanted) {
    return strstr(c_name, "_fn") && chapel_name_of_task(c_name) &&
           !chapel_name_is_task_entry(c_name);
}

static void add_body(Program *program, Address start, GArray *addresses) {
    const Graph *graph = program_graph(program, start);
    const Function *function = program_function_at(program, start);
    g_array_append_vals(addresses,
                        graph      ? &graph->nodes[graph->body].address
                        : function ? &function->body
                                   : &start,
                        1);
}

/* Of the first line from that one on that has code in the function. False where there is none. */
static bool add_line(Graph *graph, Position line, GArray *addresses) {
    uint32_t first = UINT32_MAX;
    for (uint32_t node = 0; graph && node < graph->count; node++) {
        Position at = graph_position(graph, node, 0);
        first = at.line >= line.line && g_strcmp0(at.file, line.file) == 0 ? MIN(first, at.line)
                                                                           : first;
    }
    const GArray *nodes =
        first == UINT32_MAX ? NULL : beginnings_of_line(graph, 0, (Position){line.file, first});
    for (guint i = 0; nodes && i < nodes->len; i++) {
        g_array_append_val(addresses, graph->nodes[g_array_index(nodes, uint32_t, i)].address);
    }
    return nodes && nodes->len > 0;
}

/* `owner` is a module, a record or a class, or several with dots between. */
static bool has_owner(Program *program, const LogicalFrame *function, const char *owner) {
    const ChapelFile *file = chapel_file(program, function->position.file);
    const ChapelDeclaration *routine =
        file ? chapel_routine_at(file, function->function_line) : NULL;
    const char *last = strrchr(owner, '.') ? strrchr(owner, '.') + 1 : owner;
    if (routine && routine->receiver) {
        return g_str_equal(routine->receiver, last);
    }
    g_autofree char *initialiser = g_strconcat("chpl__init_", last, NULL);
    const Symbol *symbol = program_find_symbol(program, initialiser);
    const Function *module = symbol ? program_function_at(program, symbol->start) : NULL;
    return module && function->position.file &&
           g_str_equal(path_base_name(module->declaration.file ?: ""),
                       path_base_name(function->position.file));
}

/* A program without a `main` begins with the statements of its main module. */
static void add_first_statement(Chapel *chapel, GArray *addresses) {
    Program *program = context_program(chapel->context);
    const Symbol *entry = program_find_symbol(program, "chpl_gen_main");
    const Function *main = entry ? program_function_at(program, entry->start) : NULL;
    g_autoptr(GArray) starts = functions_named(chapel, is_initialiser, NULL);
    for (guint i = 0; main && i < starts->len; i++) {
        Address start = g_array_index(starts, Address, i);
        LogicalFrame module = chapel_function(chapel, start);
        if (module.machinery || !module.position.file ||
            module.position.file != main->declaration.file) {
            continue;
        }
        const ChapelFile *file = chapel_file(program, module.position.file);
        size_t length = 0;
        const char *text = file ? source_line(file->source, module.function_line, &length) : NULL;
        if ((text && memchr(text, ';', length) && !g_str_has_prefix(text, "use ")) ||
            !add_line(program_graph(program, start),
                      (Position){module.position.file, module.function_line + 1}, addresses)) {
            add_body(program, start, addresses);
        }
    }
}

static bool has_written_main(Chapel *chapel, Address start) {
    LogicalFrame main = chapel_function(chapel, start);
    const ChapelFile *file = chapel_file(context_program(chapel->context), main.position.file);
    bool is_written = !file;
    if (file) {
        FOR_EACH_DECLARATION(each, file) {
            is_written |= each->kind == CHAPEL_PROCEDURE && g_str_equal(each->name, "main");
        }
    }
    return is_written;
}

/* The library's namesakes count only where the program has none. */
static void place_at_function(Chapel *chapel, const char *subject, GArray *addresses) {
    Program *program = context_program(chapel->context);
    const char *dot = strrchr(subject, '.');
    const char *name = dot ? dot + 1 : subject;
    g_autofree char *owner = dot ? g_strndup(subject, (gsize)(dot - subject)) : NULL;
    g_autoptr(GArray) starts = functions_named(chapel, is_procedure, name);
    g_autoptr(GArray) chosen = g_array_new(false, false, sizeof(Address));
    bool is_main = g_str_equal(name, "main");
    if (is_main &&
        (starts->len == 0 || !has_written_main(chapel, g_array_index(starts, Address, 0)))) {
        add_first_statement(chapel, chosen);
    }
    for (int with_library = 0; with_library < 2 && chosen->len == 0; with_library++) {
        for (guint i = 0; i < starts->len; i++) {
            LogicalFrame function = chapel_function(chapel, g_array_index(starts, Address, i));
            if ((with_library || !function.machinery) &&
                (!owner || has_owner(program, &function, owner))) {
                add_body(program, g_array_index(starts, Address, i), chosen);
            }
        }
    }
    if (chosen->len > 0) {
        g_array_append_vals(g_array_set_size(addresses, 0), chosen->data, chosen->len);
    }
}

static bool has_line(const Graph *graph, Position line) {
    for (uint32_t node = 0; graph && node < graph->count; node++) {
        if (is_same_line(graph_position(graph, node, 0), line)) {
            return true;
        }
    }
    return false;
}

/* The target's choice only tells which functions to look in. A line that spawns a task is the
 * spawner's, and one of an inlined iterator must not slide into the next procedure. */
static void place_at_line(Chapel *chapel, const BreakpointSpec *spec, GArray *addresses) {
    Program *program = context_program(chapel->context);
    g_autoptr(GArray) given = g_array_copy(addresses);
    g_autoptr(GArray) in_tasks = g_array_new(false, false, sizeof(Address));
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_array_set_size(addresses, 0);
    for (guint i = 0; i < given->len; i++) {
        Address address = g_array_index(given, Address, i);
        Graph *graph = program_graph(program, address);
        LogicalFrame function = chapel_function(chapel, address);
        if (!graph || !graph->head.file ||
            !g_str_equal(path_base_name(graph->head.file), path_base_name(spec->subject)) ||
            graph->scope_count > 1) {
            g_array_append_vals(addresses, &address, function.function != NULL);
            continue;
        }
        Position line = {graph->head.file, spec->line};
        const ChapelFile *file = chapel_file(program, line.file);
        bool is_generated =
            !function.function || (function.machinery && function.position.file == line.file &&
                                   file && !chapel_routine_at(file, line.line));
        const ChapelDeclaration *around = file ? chapel_routine_at(file, line.line) : NULL;
        bool has_slid = around && around != chapel_routine_at(file, function.function_line) &&
                        !has_line(graph, line);
        if (is_generated || has_slid || !g_hash_table_add(seen, graph)) {
            continue;
        }
        const char *c_name =
            program_symbol_at(program, address) ? program_symbol_at(program, address)->name : "";
        if (line.line > function.function_line ||
            (chapel_name_is_initialiser(c_name) && line.line < function.function_line)) {
            add_line(graph, line, addresses);
        } else {
            add_body(program, address, chapel_name_of_task(c_name) ? in_tasks : addresses);
        }
    }
    g_array_append_vals(addresses, in_tasks->data, addresses->len ? 0 : in_tasks->len);
}

void chapel_place_breakpoint(Chapel *chapel, const BreakpointSpec *spec, GArray *addresses) {
    if (spec->kind == BREAK_AT_FUNCTION && chapel_is_present(chapel, NULL)) {
        place_at_function(chapel, spec->subject, addresses);
    } else if (spec->kind == BREAK_AT_LINE && g_str_has_suffix(spec->subject, ".chpl") &&
               chapel_is_present(chapel, NULL)) {
        place_at_line(chapel, spec, addresses);
    }
}

typedef struct {
    StepPlan base;
    GArray *bodies; /* Address */
} SpawnPlan;

static StepOrder start_spawn(StepPlan *plan, Traps *traps) {
    traps_set(traps, ((SpawnPlan *)plan)->bodies);
    return (StepOrder){.motion.kind = MOTION_PROCEED};
}

static StepOrder judge_spawn(G_GNUC_UNUSED StepPlan *plan, G_GNUC_UNUSED Traps *traps,
                             const StepEvent *stop) {
    return (StepOrder){stop->trap != 0, .motion.kind = MOTION_PROCEED};
}

static void free_spawn(StepPlan *plan) {
    g_array_unref(((SpawnPlan *)plan)->bodies);
    g_free(plan);
}

/* `next` enters the lines of a parallel loop, as it does those of a serial one. */
StepPlan *chapel_spawn_plan(Chapel *chapel, MotionKind motion, const LogicalFrame *frame) {
    Program *program = context_program(chapel->context);
    g_autoptr(GArray) starts = functions_named(chapel, is_task_body, NULL);
    g_autoptr(GArray) bodies = g_array_new(false, false, sizeof(Address));
    bool is_in_that_task = *frame->function == '<' &&
                           frame->function_line == frame->position.line &&
                           strstr(frame->function, " task>");
    for (guint i = 0; i < starts->len && !is_in_that_task; i++) {
        Address start = g_array_index(starts, Address, i);
        const Function *body = program_function_at(program, start);
        if (!body || !is_same_line(body->declaration, frame->position) ||
            (motion == MOTION_NEXT && !strstr(body->name, "coforall_fn"))) {
            continue;
        }
        if (!add_line(program_graph(program, start),
                      (Position){frame->position.file, frame->position.line + 1}, bodies) &&
            motion == MOTION_STEP) {
            add_body(program, start, bodies);
        }
    }
    if (bodies->len == 0) {
        return NULL;
    }
    SpawnPlan plan = {{start_spawn, judge_spawn, free_spawn, .is_addition = true},
                      g_steal_pointer(&bodies)};
    return g_memdup2(&plan, sizeof plan);
}
