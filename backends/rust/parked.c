#include "rust/parked.h"

#include "base/path.h"
#include "rust/awaits.h"
#include "rust/index.h"
#include "rust/wrappers.h"

#include <string.h>

FrameState parked_state(const Part *state) {
    if (type_name_begins(state->shape->type, "Suspend")) {
        return FRAME_WAITING;
    }
    return type_name_begins(state->shape->type, "Unresumed") ? FRAME_NOT_STARTED : FRAME_FINISHED;
}

static Position state_declaration(const Shape *future, const Part *state) {
    Dwarf_Die die = state->member->die;
    return debug_info_declaration(future->type->info, &die);
}

Position parked_declaration(const Shape *future) {
    return state_declaration(future, &g_array_index(future->parts, Part, 0));
}

static const char *function_of(Rust *rust, const Shape *future) {
    const FunctionDie *poll = index_poll_function(rust, future->key);
    return poll ? function_name_of(*poll) : future->key;
}

static Shape *awaitee_of(const Part *state) {
    Shape *awaitee = NULL;
    for (guint i = 0; i < state->shape->parts->len; i++) {
        const Part *part = &g_array_index(state->shape->parts, Part, i);
        awaitee = part->is_awaitee ? part->shape : awaitee;
    }
    return awaitee;
}

/* The declarations of the poll function's awaitees of that type. */
static void find_awaitees(DebugInfo *info, Dwarf_Die scope, const char *name, int depth,
                          GArray *found) {
    FOR_EACH_CHILD(child, &scope) {
        Dwarf_Die type;
        if (dwarf_tag(&child) == DW_TAG_lexical_block && depth < DIE_DEPTH_LIMIT) {
            find_awaitees(info, child, name, depth + 1, found);
        } else if (die_name_begins(&child, AWAITEE_NAME) &&
                   die_reference(&child, DW_AT_type, &type) &&
                   g_strcmp0(dwarf_diename(&type), name) == 0) {
            Position position = debug_info_declaration(info, &child);
            g_array_append_val(found, position);
        }
    }
}

/* The state of an await inside a macro is declared in the macro's own file. Its awaitee, as a
 * variable of the poll function, is declared where the macro was called. */
static Position position_of(Rust *rust, const Shape *future, const Part *state) {
    Position position = state_declaration(future, state);
    const FunctionDie *poll = index_poll_function(rust, future->key);
    Shape *awaitee = awaitee_of(state);
    if (position.file == parked_declaration(future).file || !poll || !awaitee) {
        return position;
    }
    g_autoptr(GArray) found = g_array_new(false, false, sizeof(Position));
    find_awaitees(module_debug_info(poll->module), poll->die, type_bare_name(awaitee->type), 0,
                  found);
    return found->len == 1 ? g_array_index(found, Position, 0) : position;
}

static const char *waits_on(Rust *rust, const Shape *future, const Part *state) {
    Shape *awaitee = awaitee_of(state);
    const char *file = state_declaration(future, state).file;
    /* That is where Tokio keeps `join!` and its like. */
    if (file && strstr(file, "/src/macros/") && file != parked_declaration(future).file) {
        const char *name = path_base_name(file);
        return arena_printf(context_arena(rust->context), "%.*s!", (int)strcspn(name, "."), name);
    }
    if (awaitee && awaitee->key) {
        return name_as_written(function_of(rust, awaitee));
    }
    return awaitee ? type_name(awaitee->type) : NULL;
}

static void find_column(Rust *rust, const Shape *future, const Part *state, LogicalFrame *frame) {
    uint32_t rank = 0;
    uint32_t count = 0;
    for (guint i = 0; i < future->parts->len; i++) {
        const Part *other = &g_array_index(future->parts, Part, i);
        Position position = position_of(rust, future, other);
        if (parked_state(other) == FRAME_WAITING && position.file == frame->position.file &&
            position.line == frame->position.line) {
            rank += other < state;
            count++;
        }
    }
    awaits_find_column(rust, frame, rank, count);
}

LogicalFrame parked_frame(Rust *rust, const Shape *future, const Part *state) {
    Position start = parked_declaration(future);
    LogicalFrame frame = {
        .function = function_of(rust, future),
        .position = position_of(rust, future, state),
        .state = parked_state(state),
        .decoder = &rust->base,
        .decoder_data = future,
    };
    frame.function_line = frame.position.file == start.file ? start.line : 0;
    /* A library's macro, such as `stream!`, may make a block of the programmer's awaits. */
    frame.machinery = is_library_code(frame.function, start.file) &&
                      is_library_code(frame.function, frame.position.file);
    awaits_describe(rust, future->key, start, &frame);
    const FunctionDie *poll = index_poll_function(rust, future->key);
    if (poll && !frame.machinery) {
        frame.detail = wrappers_is_generated(rust, *poll) ? NULL : frame.detail;
        frame.machinery = frame.state == FRAME_WAITING && wrappers_is_wrapper(rust, *poll);
    }
    if (frame.state == FRAME_WAITING) {
        frame.waits_on = waits_on(rust, future, state);
        frame.waits_as_written = frame.waits_on && !g_str_has_prefix(frame.waits_on, "core::pin::");
        find_column(rust, future, state, &frame);
    }
    return frame;
}
