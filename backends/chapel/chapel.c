#include "chapel/chapel.h"

#include "chapel/names.h"
#include "chapel/symbol_table.h"
#include "decode/named_file.h"

#include <string.h>

#define HOME_VARIABLE "CHPL_HOME"

enum {
    DEEPEST_IDLE_STACK = 16,
};

typedef struct {
    Decoder base;
    StopContext *context;
    bool is_checked;
    ChapelTable *table; /* NULL unless the program has proved to be Chapel's */
} Chapel;

static Decoder *create(StopContext *context) {
    Chapel *chapel = g_new(Chapel, 1);
    *chapel = (Chapel){{&chapel_decoder}, context};
    return &chapel->base;
}

static void forget_table(Decoder *decoder) {
    Chapel *chapel = (Chapel *)decoder;
    chapel->is_checked = false;
    g_clear_pointer(&chapel->table, chapel_table_free);
}

static void destroy(Decoder *decoder) {
    forget_table(decoder);
    g_free(decoder);
}

static const char *c_name_of(const NativeFrame *frame) {
    bool has_own_symbol = frame->symbol && !frame->inlined && !strchr(frame->symbol, '.') &&
                          !g_str_has_prefix(frame->symbol, "_Z");
    return has_own_symbol ? frame->symbol : frame->name ? frame->name : "";
}

static bool has_chapel_line(const NativeFrame *frame) {
    return frame->position.file && g_str_has_suffix(frame->position.file, ".chpl");
}

static const char *file_on_disk(StopContext *context, const char *file) {
    const char *home = g_getenv(HOME_VARIABLE);
    if (home && g_str_has_prefix(file, "$" HOME_VARIABLE "/")) {
        file = arena_printf(context_arena(context), "%s%s", home, file + strlen("$" HOME_VARIABLE));
    }
    return named_file_resolve(context, file);
}

/* Searching a large program's symbols is slow, so it waits for a frame that hints at Chapel. */
static bool is_chapel_program(Chapel *chapel, const NativeFrame *frame) {
    const char *name = c_name_of(frame);
    if (!chapel->is_checked && (has_chapel_line(frame) || strstr(name, "_chpl") ||
                                strstr(name, "chpl_") || chapel_name_is_machinery(name))) {
        Program *program = context_program(chapel->context);
        chapel->is_checked = true;
        if (program_find_symbol(program, "chpl_gen_main") ||
            program_find_symbol(program, "chpl_funSymTable")) {
            chapel->table = chapel_table_read(program);
        }
    }
    return chapel->table;
}

static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    /* The C `main` is the runtime's. */
    return is_chapel_program((Chapel *)decoder, frame) &&
           (chapel_name_is_machinery(c_name_of(frame)) || strcmp(c_name_of(frame), "main") == 0);
}

/* Its `function` is NULL for a frame that is no Chapel code. */
static LogicalFrame read_frame(Chapel *chapel, const NativeFrame *native) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    const char *c_name = c_name_of(native);
    if (!is_chapel_program(chapel, native) || chapel_name_is_machinery(c_name)) {
        return (LogicalFrame){0};
    }
    ChapelProcedure procedure = chapel_table_find(chapel->table, &reader, c_name);
    const char *name = chapel_name_of_special(reader.arena, c_name);
    name = name ? name : procedure.name;
    name = name ? name : chapel_name_without_suffix(reader.arena, c_name);
    LogicalFrame frame = logical_from_native(native);
    frame.kind = "chapel";
    frame.machinery = false;
    frame.function = name ? name : has_chapel_line(native) ? native->name : NULL;
    if (!has_chapel_line(native) && procedure.file) {
        frame.position = (Position){file_on_disk(chapel->context, procedure.file), procedure.line};
        frame.function_line = procedure.line;
        frame.inferred = true;
        frame.note = "the debug info has no Chapel line; this is where the procedure is declared";
    }
    return frame;
}

/* The depth of a stack that runs qthreads' scheduler and no Chapel code; else 0. */
static uint32_t idle_depth(Chapel *chapel, ThreadId thread) {
    bool schedules = false;
    for (uint32_t index = 0; index < DEEPEST_IDLE_STACK; index++) {
        const NativeFrame *native = context_frame(chapel->context, thread, index);
        if (!native) {
            return schedules && chapel->table ? index : 0;
        }
        const char *name = c_name_of(native);
        if (read_frame(chapel, native).function || strcmp(name, "qthread_wrapper") == 0 ||
            strcmp(name, "chapel_wrapper") == 0) {
            break;
        }
        schedules |= strcmp(name, "qthread_master") == 0;
    }
    return 0;
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    Chapel *chapel = (Chapel *)decoder;
    uint32_t idle = native->index == 0 ? idle_depth(chapel, walk_thread(walk)) : 0;
    if (idle > 0) {
        walk_yield(walk, &(LogicalFrame){.kind = "chapel",
                                         .function = "<idle worker>",
                                         .on_thread = true,
                                         .last_native = idle - 1});
        return idle;
    }
    LogicalFrame frame = read_frame(chapel, native);
    if (!frame.function) {
        return 0;
    }
    walk_yield(walk, &frame);
    return 1;
}

const DecoderClass chapel_decoder = {
    .name = "chapel",
    .create = create,
    .free = destroy,
    .modules_changed = forget_table,
    .claim = claim,
    .is_machinery = is_machinery,
};
