#include "chapel/errors.h"

#include "decode/frames.h"
#include "program/stacks/chapel_files.h"

#include <string.h>

#define THROWN ": thrown here"

/* Each takes the message first. The last has an uncaught error's, with its places on later lines.
 */
static const char *const REPORTERS[] = {"chpl_error", "chpl_error_explicit",
                                        "chpl_error_preformatted", NULL};

void chapel_find_catchpoints(Chapel *chapel, GArray *addresses) {
    for (const char *const *name = REPORTERS; *name && chapel_is_present(chapel, NULL); name++) {
        const Symbol *symbol = program_find_symbol(context_program(chapel->context), *name);
        if (symbol) {
            g_array_append_val(addresses, symbol->start);
        }
    }
}

/* NULL unless the thread is at the start of a reporter. */
static const char *message_at(Chapel *chapel, ThreadId thread, Address address) {
    ValueReader reader = {context_program(chapel->context), context_arena(chapel->context)};
    const Symbol *symbol = chapel->table ? program_symbol_at(reader.program, address) : NULL;
    if (!symbol || symbol->start != address || !g_strv_contains(REPORTERS, symbol->name)) {
        return NULL;
    }
    const Type *byte = type_new(reader.arena, (Type){TYPE_INTEGER, 1}, "char");
    Contents text = {CONTENTS_TEXT, value_at(byte, frames_argument(chapel->context, thread, 0)),
                     UINT64_MAX, .ends_at_zero = true};
    TextValue message = contents_text(&reader, text, VALUE_TEXT_LIMIT);
    return message.error
               ? "an error whose message cannot be read"
               : arena_printf(reader.arena, "%s%s", message.text, message.is_cut ? "..." : "");
}

Catch chapel_judge_catchpoint(Chapel *chapel, ThreadId thread, Address address) {
    const char *message = message_at(chapel, thread, address);
    const char *places = message ? strstr(message, THROWN) : NULL;
    const char *end = places ? g_strrstr_len(message, places - message, "\n") : NULL;
    if (!message) {
        return (Catch){0};
    }
    g_autoptr(GString) text = g_string_new_len(message, end ? end - message : -1);
    g_string_replace(text, "\n", "; ", 0);
    return (Catch){arena_string(context_arena(chapel->context), text->str)};
}

LogicalFrame chapel_thrower(Chapel *chapel, ThreadId thread, const NativeFrame *innermost) {
    const char *message = message_at(chapel, thread, innermost->pc);
    const char *end = message ? g_strrstr(message, THROWN) : NULL;
    const char *start = end ? g_strrstr_len(message, end - message, "\n") : NULL;
    const char *colon = start ? g_strrstr_len(start, end - start, ":") : NULL;
    if (!colon) {
        return (LogicalFrame){0};
    }
    start += strspn(start, "\n ");
    Position place = {chapel_path(chapel, arena_substring(context_arena(chapel->context), start,
                                                          (size_t)(colon - start))),
                      (uint32_t)g_ascii_strtoull(colon + 1, NULL, 10)};
    const ChapelFile *file = chapel_file(context_program(chapel->context), place.file);
    const ChapelDeclaration *routine = file ? chapel_routine_at(file, place.line) : NULL;
    return (LogicalFrame){"chapel",
                          routine ? arena_string(context_arena(chapel->context), routine->name)
                                  : "<throw>",
                          .position = place,
                          .function_line = routine ? routine->line : 0,
                          FRAME_FINISHED,
                          .note = "the error was thrown here; its frames are gone"};
}
