#include "coroutine/functions/declarations.h"

#include "source/source.h"

#include <string.h>

static bool find_function(const Coroutine *coroutine, Dwarf_Die *function) {
    DebugInfo *info = module_debug_info(coroutine->module);
    return info && units_function_at(info, coroutine->resume - coroutine->module->bias, function);
}

static Position position_of(Dwarf_Die *entry) {
    return (Position){NULL, (uint32_t)die_number(entry, DW_AT_decl_line, 0),
                      (uint32_t)die_number(entry, DW_AT_decl_column, 0)};
}

Position declared_position(const Coroutine *coroutine) {
    Dwarf_Die function;
    if (!find_function(coroutine, &function)) {
        return (Position){0};
    }
    Position position = debug_info_declaration(module_debug_info(coroutine->module), &function);
    position.column = position_of(&function).column;
    return position;
}

static void add_entries(Dwarf_Die *block, unsigned depth, GArray *entries) {
    FOR_EACH_CHILD(child, block) {
        if (dwarf_tag(&child) != DW_TAG_lexical_block) {
            g_array_append_val(entries, child);
        } else if (depth < DIE_DEPTH_LIMIT) {
            add_entries(&child, depth + 1, entries);
        }
    }
}

GArray *declared_entries(const Coroutine *coroutine) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die function;
    if (find_function(coroutine, &function)) {
        add_entries(&function, 0, entries);
    }
    return entries;
}

bool declares_parameter(const Coroutine *coroutine, ParameterTest *test) {
    g_autoptr(GArray) entries = declared_entries(coroutine);
    for (guint i = 0; i < entries->len; i++) {
        Dwarf_Die *entry = &g_array_index(entries, Dwarf_Die, i);
        if (dwarf_tag(entry) == DW_TAG_formal_parameter &&
            test(coroutine, type_of_entry(module_debug_info(coroutine->module), entry))) {
            return true;
        }
    }
    return false;
}

static void note_label(Dwarf_Die *entry, GArray *labels) {
    static const char *const prefixes[] = {"__coro_resume_", "resume."};
    for (size_t i = 0; dwarf_tag(entry) == DW_TAG_label && i < G_N_ELEMENTS(prefixes); i++) {
        guint64 index;
        if (die_name_begins(entry, prefixes[i]) &&
            g_ascii_string_to_unsigned(dwarf_diename(entry) + strlen(prefixes[i]), 10, 0,
                                       UINT16_MAX, &index, NULL)) {
            g_array_append_val(labels, ((ResumeLabel){(uint32_t)index, position_of(entry)}));
        }
    }
}

GArray *declared_labels(const Coroutine *coroutine) {
    g_autoptr(GArray) entries = declared_entries(coroutine);
    Dwarf_Die die;
    if (find_function(coroutine, &die) && die_reference(&die, DW_AT_abstract_origin, &die)) {
        add_entries(&die, 0, entries);
    }
    GArray *labels = g_array_new(FALSE, FALSE, sizeof(ResumeLabel));
    for (guint i = 0; i < entries->len; i++) {
        note_label(&g_array_index(entries, Dwarf_Die, i), labels);
    }
    return labels;
}

/* Both compilers locate a member as the frame's address, however they get it, plus a constant. */
static uint64_t offset_in_frame(Dwarf_Die *entry) {
    Dwarf_Attribute attribute;
    Dwarf_Addr base, start, end;
    Dwarf_Op *steps = NULL;
    size_t count = 0;
    if (!dwarf_attr(entry, DW_AT_location, &attribute)) {
        return 0;
    }
    ptrdiff_t at = 0;
    while ((at = dwarf_getlocations(&attribute, at, &base, &start, &end, &steps, &count)) > 0) {
        if (count > 0 && steps[count - 1].atom == DW_OP_plus_uconst) {
            return steps[count - 1].number;
        }
    }
    return 0;
}

static bool is_written(Dwarf_Die *variable) {
    const char *name = dwarf_diename(variable);
    return name && !g_str_has_prefix(name, "_Coro_") && strcmp(name, "frame_ptr") != 0 &&
           !dwarf_hasattr_integrate(variable, DW_AT_declaration) &&
           (!dwarf_hasattr_integrate(variable, DW_AT_artificial) || strcmp(name, "this") == 0);
}

GArray *declared_locals(const Coroutine *coroutine) {
    g_autoptr(GArray) entries = declared_entries(coroutine);
    GArray *locals = g_array_new(FALSE, FALSE, sizeof(Local));
    for (guint i = 0; i < entries->len; i++) {
        Dwarf_Die *entry = &g_array_index(entries, Dwarf_Die, i);
        bool is_local = dwarf_tag(entry) == DW_TAG_variable && !die_is_static(entry);
        if ((is_local || dwarf_tag(entry) == DW_TAG_formal_parameter) && is_written(entry)) {
            Local local = {dwarf_diename(entry), is_local ? position_of(entry) : (Position){0},
                           offset_in_frame(entry)};
            g_array_append_val(locals, local);
        }
    }
    return locals;
}

typedef struct {
    const Source *source;
    const Token *at;
    const Token *end;
} Cursor;

static char punctuation_at(const Cursor *cursor) {
    return cursor->at->kind == TOKEN_PUNCTUATION ? *source_token_text(cursor->source, cursor->at)
                                                 : '\0';
}

/* Stops at the first closing bracket that has no partner, or sooner at a mark from `stops` that
 * is outside all brackets or closes the last of them. Returns it; 0 at the end of the file. */
static char advance(Cursor *cursor, const char *stops) {
    for (int depth = 0; cursor->at < cursor->end; cursor->at++) {
        char mark = punctuation_at(cursor);
        depth += (mark == '(' || mark == '{') - (mark == ')' || mark == '}');
        if (depth < 0 || (depth == 0 && mark && strchr(stops, mark))) {
            return mark;
        }
    }
    return '\0';
}

/* From the parenthesis that ends the head of an `if`, a loop or a handler to its last token. */
static void pass_controlled_statement(Cursor *cursor) {
    do {
        cursor->at++;
    } while (advance(cursor, ";}") && cursor->at + 1 < cursor->end &&
             source_token_is(cursor->source, cursor->at + 1, "else"));
}

/* clang gives no column. */
static const Token *name_token(const Local *local, const Source *source) {
    uint32_t count = 0;
    const Token *tokens = source_line_tokens(source, local->position.line, &count);
    for (uint32_t i = 0; i < count; i++) {
        if (tokens[i].column >= local->position.column &&
            source_token_is(source, &tokens[i], local->name)) {
            return &tokens[i];
        }
    }
    return count > 0 ? tokens : NULL;
}

bool local_is_alive(const Local *local, const Source *source, Position position) {
    const Token *name = source && local->position.line ? name_token(local, source) : NULL;
    if (!name) {
        return local->position.line < position.line;
    }
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    const Token *here = tokens + source_token_index(source, position.line, position.column);
    Cursor cursor = {source, name, tokens + count};
    advance(&cursor, ";");
    if (here <= cursor.at) {
        return false;
    }
    if (advance(&cursor, "") == ')') {
        pass_controlled_statement(&cursor);
    }
    return here <= cursor.at;
}
