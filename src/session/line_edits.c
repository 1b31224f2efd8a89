#include "session/line_edits.h"

#include "base/path.h"
#include "session/sources.h"
#include "source/line_text.h"

void line_edits_note_text(Session *session, BreakpointSpec *spec, const char *file, Arena *texts) {
    if (!spec->line_text) {
        g_autofree char *text = line_text_at(context_source(session->context, file), spec->line);
        spec->line_text = arena_string(texts, text);
    }
}

/* Whether the breakpoint is in code that was built before its file was last edited. */
static bool awaits_rebuild(Session *session, TargetBreakpointId id, const char *file) {
    Target *target = session->target;
    Program *program = context_program(session->context);
    g_autoptr(GArray) addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    target->ops->breakpoint_addresses(target, context_arena(session->context), id, addresses);
    const Symbol *symbol = program && addresses->len
                               ? program_symbol_at(program, g_array_index(addresses, Address, 0))
                               : NULL;
    return symbol &&
           sources_doubt(session, file,
                         &(NativeFrame){.module = symbol->module->path, .position.file = file},
                         NULL);
}

bool line_edits_follow(Session *session, Breakpoint *breakpoint, TargetBreakpointId id,
                       const char *file, Arena *texts) {
    BreakpointSpec *spec = &breakpoint->spec;
    const Source *source = spec->line_text ? context_source(session->context, file) : NULL;
    uint32_t line = source ? line_text_find(source, spec->line, spec->line_text) : spec->line;
    if (line == spec->line || awaits_rebuild(session, id, file)) {
        return false;
    }
    const char *name = path_base_name(file);
    if (line == 0) {
        session_warn(session, "breakpoint %u stays at %s:%u, though its text is gone from the file",
                     breakpoint->number, name, spec->line);
        spec->line_text = NULL;
        line_edits_note_text(session, spec, file, texts);
    } else {
        session_warn(session, "breakpoint %u moved with its line, from %s:%u to %u",
                     breakpoint->number, name, spec->line, line);
        spec->line = line;
    }
    return true;
}
