#include "chapel/waits.h"

#include "program/dwarf/chapel_names.h"
#include "program/stacks/chapel_files.h"
#include "program/stacks/variables.h"

#include <string.h>

enum {
    LIBRARY_DEPTH_LIMIT = 64,
};

static const char *const SYNC_METHODS[] = {"readFE", "readFF", "writeEF", "writeFF", NULL};

/* The text before the line's one call of that method, such as "flags[i]"; else NULL. */
static const char *receiver_on_line(Chapel *chapel, Position line, const char *method) {
    const ChapelFile *file = chapel_file(context_program(chapel->context), line.file);
    uint32_t count = 0;
    const Token *tokens = file ? source_line_tokens(file->source, line.line, &count) : NULL;
    uint32_t dot = 0;
    uint32_t calls = 0;
    for (uint32_t i = 2; i < count; i++) {
        if (source_token_is(file->source, &tokens[i], method) &&
            source_token_is(file->source, &tokens[i - 1], ".")) {
            dot = i - 1;
            calls++;
        }
    }
    uint32_t first = dot;
    for (int depth = 0; first > 0; first--) {
        const Token *before = &tokens[first - 1];
        char mark =
            before->kind == TOKEN_PUNCTUATION ? *source_token_text(file->source, before) : '\0';
        bool follows_word = tokens[first].kind != TOKEN_PUNCTUATION;
        if (depth == 0 && (follows_word ? mark != '.' : mark && !strchr(")]", mark))) {
            break;
        }
        depth += (mark == ')' || mark == ']') - (mark == '(' || mark == '[');
    }
    return calls == 1 && first < dot
               ? arena_substring(context_arena(chapel->context),
                                 source_token_text(file->source, &tokens[first]),
                                 tokens[dot].column - tokens[first].column)
               : NULL;
}

static void read_sync(Chapel *chapel, StackId stack, uint32_t index, WaitEdge *edge) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    Value self = program_frame_variable(reader.program, reader.arena, stack, index, "this");
    Value object = value_pointee(&reader, type_is_chapel_class(self.type ?: &(Type){0})
                                              ? self
                                              : value_member(&reader, self, "wrapped"));
    edge->wait.kind = WAIT_EVENT;
    edge->wait.address = object.error ? edge->wait.address : object.address;
}

bool chapel_task_wait(Chapel *chapel, Fiber *fiber, WaitEdge *edge) {
    StackId stack =
        chapel_is_present(chapel, NULL) ? fiber_stack(context_program(chapel->context), fiber) : 0;
    const char *method = NULL;
    const NativeFrame *native = NULL;
    for (uint32_t i = 0;
         stack && i < LIBRARY_DEPTH_LIMIT && (native = context_frame(chapel->context, stack, i));
         i++) {
        LogicalFrame frame = chapel_frame(chapel, native);
        const char *name = chapel_source_name(chapel_c_name(native));
        if (g_strv_contains(SYNC_METHODS, name)) {
            method = name;
            read_sync(chapel, stack, i, edge);
        } else if (g_str_equal(name, "_waitEndCount")) {
            edge->wait =
                (Wait){WAIT_JOIN, .note = "it waits for all the tasks that it has spawned"};
            return true;
        } else if (g_str_equal(name, "chpl_task_sleep")) {
            edge->wait = (Wait){WAIT_TIMER, .is_timed = true};
            return true;
        } else if (frame.function && !frame.machinery) {
            /* An atomic's wait is inlined, and only yields. */
            edge->wait.name = receiver_on_line(chapel, frame.position, method ?: "waitFor");
            edge->wait.kind = WAIT_EVENT;
            edge->wait.note = !method ? NULL
                              : *method == 'r' || g_str_equal(method, "writeFF")
                                  ? "until it is full"
                                  : "until it is empty";
            break;
        }
    }
    return method || edge->wait.name;
}
