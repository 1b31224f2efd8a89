#include "python/code.h"

#include "decode/named_file.h"
#include "python/items.h"

enum {
    TABLE_LIMIT = 64 << 20,
    SLOT_LIMIT = 1 << 20,
};

static const uint8_t *read_table(Python *python, Address place, size_t *size) {
    Characters table = characters_of(python, python_word(python, place));
    bool is_there = table.width == 1 && table.length > 0 && table.length <= TABLE_LIMIT &&
                    python_read(python, table.start + table.length - 1, &(char){0}, 1);
    uint8_t *bytes = is_there ? arena_alloc(python_arena(python), table.length) : NULL;
    *size = bytes && python_read(python, table.start, bytes, table.length) ? table.length : 0;
    return bytes;
}

static void read_spans(Python *python, Code *code) {
    size_t size = 0;
    const uint8_t *table = read_table(python, code->address + python->at.code_lines, &size);
    g_autoptr(GArray) spans = g_array_new(false, false, sizeof(CodeSpan));
    if (tables_read_spans(table, size, code->first_line, spans)) {
        code->spans = arena_elements(python_arena(python), spans);
        code->span_count = spans->len;
    }
}

/* Caches lie among the instructions, so a yield is told by the resumption that follows it. */
static bool yields_at(Python *python, const Code *code, uint32_t unit) {
    const Layout *at = &python->at;
    int operation = code_unit(python, code, unit).operation;
    if (operation != at->op_yield && operation != at->op_traced_yield) {
        return false;
    }
    Unit next = code_unit(python, code, unit + 1);
    return next.argument & 3 &&
           (next.operation == at->op_resume || next.operation == at->op_quick_resume ||
            next.operation == at->op_traced_resume);
}

static int by_position(const void *left, const void *right) {
    const SuspensionPoint *a = left;
    const SuspensionPoint *b = right;
    return a->line != b->line ? (a->line > b->line) - (a->line < b->line)
                              : (a->column > b->column) - (a->column < b->column);
}

static void find_points(Python *python, Code *code) {
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(SuspensionPoint));
    for (const CodeSpan *span = code->spans; span && span < code->spans + code->span_count;
         span++) {
        for (uint32_t unit = span->start; span->line && unit < span->end; unit++) {
            g_array_append_vals(found, &(SuspensionPoint){span->line, span->column},
                                yields_at(python, code, unit));
        }
    }
    g_array_sort(found, by_position);
    SuspensionPoint *points = arena_array(python_arena(python), SuspensionPoint, found->len + 1);
    for (guint i = 0; i < found->len; i++) {
        points[code->point_count] = g_array_index(found, SuspensionPoint, i);
        code->point_count +=
            i == 0 || by_position(&points[code->point_count], &points[code->point_count - 1]) != 0;
    }
    code->points = points;
}

static const Code *read_code(Python *python, Address address) {
    const Layout *at = &python->at;
    Arena *arena = python_arena(python);
    const char *file = object_name(python, python_word(python, address + at->code_file));
    Code code = {
        .address = address,
        .name = object_name(python, python_word(python, address + at->code_name)),
        .flags = (uint32_t)python_int(python, address + at->code_flags),
        .first_line = (uint32_t)python_int(python, address + at->code_first_line),
        .variable_count =
            (uint32_t)items_of(python, python_word(python, address + at->code_names)).count,
        .stack_size = (uint32_t)python_int(python, address + at->code_stack_size),
        .units = address + at->code_units,
        .unit_count = (uint32_t)python_word(python, address + at->object_size),
        .start = (uint32_t)python_int(python, address + at->code_start),
    };
    if (!file || !code.name || code.variable_count > SLOT_LIMIT || code.stack_size > SLOT_LIMIT) {
        return NULL;
    }
    code.file = *file == '<' ? file : named_file_resolve(python->context, file);
    const char *module = NULL;
    code.origin = origin_of_file(python, file, &module);
    code.standard_name = module ? arena_printf(arena, "%s:%s", module, code.name) : "";
    code.handlers = read_table(python, address + at->code_handlers, &code.handlers_size);
    read_spans(python, &code);
    if (code.flags & (CODE_IS_GENERATOR | CODE_IS_ASYNC)) {
        find_points(python, &code);
    }
    return arena_copy(arena, &code, sizeof code);
}

const Code *code_object_at(Python *python, Address address) {
    GHashTable *known = python_cache(python, CACHE_CODES);
    const Code *code = g_hash_table_lookup(known, GSIZE_TO_POINTER(address));
    if (!code && kind_of(python, address) == KIND_CODE && (code = read_code(python, address))) {
        g_hash_table_insert(known, GSIZE_TO_POINTER(address), (void *)code);
    }
    return code;
}

const CodeSpan *code_span(const Code *code, int64_t unit) {
    static const CodeSpan none;
    for (uint32_t low = 0, high = code->span_count; low < high;) {
        const CodeSpan *span = &code->spans[low + (high - low) / 2];
        if (unit < span->start) {
            high = (uint32_t)(span - code->spans);
        } else if (unit >= span->end) {
            low = (uint32_t)(span - code->spans) + 1;
        } else {
            return span;
        }
    }
    return &none;
}

Unit code_unit(Python *python, const Code *code, int64_t unit) {
    Unit found = {0};
    if (unit >= 0 && unit < code->unit_count) {
        python_read(python, code->units + (Address)unit * UNIT, &found, sizeof found);
    }
    return found;
}

Handler code_handler(const Code *code, int64_t unit) {
    return unit < 0 ? (Handler){0}
                    : tables_find_handler(code->handlers, code->handlers_size, (uint32_t)unit);
}
