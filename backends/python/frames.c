#include "python/frames.h"

#include "python/items.h"

#include <string.h>

enum {
    OWNED_BY_GENERATOR = 1,
    OWNED_BY_C = 3,
    LAST_OWNER = 4,
    VARIABLE_IS_IN_CELL = 0x40 | 0x80,
    RESUMES_FROM_AWAIT = 2, /* the least such argument of a resumption, in its low two bits */
    NAME_LIMIT = 100 * 1000,
};

PythonFrame frames_read(Python *python, Address address) {
    const Layout *at = &python->at;
    uint8_t owner = python_byte(python, address + at->frame_owner);
    PythonFrame frame = {address, .previous = python_word(python, address + at->frame_previous)};
    if (owner >= OWNED_BY_C) {
        frame.is_entry = python->minor > 11 && owner <= LAST_OWNER;
        return frame;
    }
    const Code *code = code_object_at(python, object_in_slot(python, address + at->frame_code));
    if (owner == OWNED_BY_GENERATOR) {
        frame.generator = address - at->generator_frame;
        int8_t state = (int8_t)python_byte(python, frame.generator + at->generator_state);
        frame.state = state == at->state_created ? FRAME_NOT_STARTED
                      : state < 0                ? FRAME_WAITING
                      : state > 0                ? FRAME_FINISHED
                                                 : FRAME_RUNNING;
    }
    if (code) {
        frame.unit =
            (int64_t)(python_word(python, address + at->frame_instruction) - code->units) / UNIT;
        frame.unit -= frame.state == FRAME_WAITING && python->minor >= 13;
        frame.code = frame.unit >= -1 && frame.unit < code->unit_count ? code : NULL;
        frame.is_complete = frame.code && (frame.generator || frame.unit >= code->start);
    }
    return frame;
}

LogicalFrame frames_describe(Python *python, const PythonFrame *frame, Origin shown) {
    const Code *code = frame->code;
    LogicalFrame logical = {.kind = FRAME_KIND_PYTHON,
                            .state = frame->state,
                            .address = frame->address,
                            .is_script = true,
                            .decoder = &python->base};
    if (!code) {
        logical.function = "<damaged frame>";
        logical.note = "its code object or its place in that cannot be read";
        return logical;
    }
    const CodeSpan *span = code_span(code, frame->unit);
    logical.function = code->name;
    logical.position = (Position){code->file, span->line, span->column};
    logical.end_column = span->end_line == span->line ? span->end_column : 0;
    logical.function_line = code->first_line;
    logical.suspension_points = code->points;
    logical.suspension_point_count = code->point_count;
    logical.machinery = code->origin > shown;
    if (frame->state == FRAME_NOT_STARTED || frame->unit <= code->start) {
        logical.position = (Position){code->file, code->first_line};
        logical.end_column = 0;
    } else if (!span->line) {
        logical.note = span->end ? "it runs an instruction that belongs to no line"
                                 : "its table of lines is damaged";
    }
    return logical;
}

static Address slot_at(const Python *python, const PythonFrame *frame, uint64_t index) {
    return frame->address + python->at.frame_slots + index * WORD;
}

Address frames_awaited(Python *python, const PythonFrame *frame) {
    if (!frame->code || frame->state != FRAME_WAITING ||
        (code_unit(python, frame->code, frame->unit + 1).argument & 3) < RESUMES_FROM_AWAIT) {
        return 0;
    }
    Address top = frame->address + python->at.frame_top;
    top = python->minor >= 14 ? python_word(python, top)
                              : slot_at(python, frame, (uint32_t)python_int(python, top));
    return object_in_slot(python, top - WORD);
}

Address frames_stack_item(Python *python, const PythonFrame *frame, uint32_t depth) {
    return frame->code && depth < frame->code->stack_size
               ? object_in_slot(python, slot_at(python, frame, frame->code->variable_count + depth))
               : 0;
}

/* A running frame does not record the depth of its stack, but what its handler keeps is alive. That
 * also leaves out a `with` that is still being entered. A yield has a handler of its own. */
static uint32_t handled_depth(const PythonFrame *frame) {
    return frame->code && (frame->state == FRAME_RUNNING || frame->state == FRAME_WAITING)
               ? MIN(code_handler(frame->code, frame->unit - (frame->state == FRAME_WAITING)).depth,
                     frame->code->stack_size)
               : 0;
}

bool frames_may_have_with(const PythonFrame *frame) {
    return handled_depth(frame) > 0;
}

static bool is_exit(const char *name) {
    return name && (g_str_has_suffix(name, "__exit__") || g_str_has_suffix(name, "__aexit__"));
}

/* The stack has the method that ends it. From 3.14 that is unbound, and its object follows. */
void frames_list_withs(Python *python, const PythonFrame *frame, GArray *withs) {
    const Layout *at = &python->at;
    for (uint32_t i = 0, depth = handled_depth(frame); i < depth; i++) {
        Address method = frames_stack_item(python, frame, i);
        With with = {i + 1 < depth ? frames_stack_item(python, frame, i + 1) : 0, ""};
        Kind kind = kind_of(python, method);
        const char *name = NULL;
        if (kind == KIND_METHOD || kind == KIND_BUILTIN) {
            with.manager = python_word(
                python, method + (kind == KIND_METHOD ? at->method_self : at->builtin_self));
            method = object_member(python, method, 0);
        } else if (kind == KIND_DESCRIPTOR) {
            method = python_word(python, method + at->descriptor_method);
        }
        if (kind == KIND_BUILTIN || kind == KIND_DESCRIPTOR) {
            name = python_c_name(python, python_word(python, method));
        } else if (kind_of(python, method) == KIND_FUNCTION) {
            const Code *code =
                code_object_at(python, python_word(python, method + at->function_code));
            name = code ? code->name : NULL;
            with.exit = code ? code->standard_name : "";
        }
        g_array_append_vals(withs, &with, is_exit(name) && with.manager);
    }
}

static Address variable_at(Python *python, const PythonFrame *frame, uint32_t index) {
    const Layout *at = &python->at;
    Address kinds = python_word(python, frame->code->address + at->code_kinds);
    Address value = object_in_slot(python, slot_at(python, frame, index));
    bool is_cell = python_byte(python, kinds + at->bytes_data + index) & VARIABLE_IS_IN_CELL &&
                   kind_of(python, value) == KIND_CELL;
    return is_cell ? object_member(python, value, 0) : value;
}

static Items variable_names(Python *python, const PythonFrame *frame) {
    bool has_some = frame->code && frame->state != FRAME_FINISHED;
    return items_of(
        python, has_some ? python_word(python, frame->code->address + python->at.code_names) : 0);
}

void frames_list_locals(Python *python, const PythonFrame *frame, GArray *locals) {
    const Layout *at = &python->at;
    const Code *code = frame->code;
    if (!code) {
        return;
    }
    bool is_function = code->flags & CODE_IS_FUNCTION;
    Items names =
        items_of(python, is_function ? 0 : python_word(python, frame->address + at->frame_locals));
    while (kind_has_keys(names.kind) && names.taken < NAME_LIMIT && items_next(python, &names)) {
        Local local = {object_name(python, names.key) ?: "?", names.value};
        g_array_append_val(locals, local);
    }
    uint64_t parameters = (uint64_t)python_int(python, code->address + at->code_arguments) +
                          (uint64_t)python_int(python, code->address + at->code_keywords) +
                          !!(code->flags & CODE_HAS_REST) + !!(code->flags & CODE_HAS_KEYWORD_REST);
    for (names = variable_names(python, frame); items_next(python, &names);) {
        Local local = {object_name(python, names.value) ?: "?",
                       variable_at(python, frame, (uint32_t)names.taken - 1),
                       names.taken <= parameters};
        g_array_append_vals(locals, &local, is_function || local.value);
    }
}

Address frames_local(Python *python, const PythonFrame *frame, const char *name) {
    for (Items names = variable_names(python, frame); items_next(python, &names);) {
        if (object_is_text(python, names.value, name)) {
            return variable_at(python, frame, (uint32_t)names.taken - 1);
        }
    }
    return 0;
}

Address frames_global(Python *python, const PythonFrame *frame, const char *name) {
    const Layout *at = &python->at;
    return dict_find(python, python_word(python, frame->address + at->frame_globals), name)
               ?: dict_find(python, python_word(python, frame->address + at->frame_builtins), name);
}
