#include "program/stacks/chapel_variables.h"

#include "program/dwarf/chapel_names.h"
#include "program/stacks/chapel_files.h"
#include "program/values/value.h"

#include <string.h>

enum {
    SUFFIX_LIMIT = 200,
};

typedef struct {
    const Frame *frame;
    DebugInfo *info;
    const GArray *entries;
    const ChapelFile *file;
    uint32_t line;
    uint32_t function_line;
} Matcher;

static Dwarf_Die *entry_at(const Matcher *matcher, guint index) {
    return &g_array_index(matcher->entries, Dwarf_Die, index);
}

static const char *name_of(Dwarf_Die *entry) {
    return chapel_source_name(dwarf_diename(entry));
}

static bool is_parameter(Dwarf_Die *entry) {
    return dwarf_tag(entry) == DW_TAG_formal_parameter;
}

static uint32_t line_of(Dwarf_Die *entry) {
    return (uint32_t)die_number(entry, DW_AT_decl_line, 0);
}

typedef struct {
    DebugInfo *info;
    const char *file;
    Dwarf_Die found;
    uint32_t count;
    bool is_near;
} GlobalSearch;

static bool note_global(void *payload, Dwarf_Die *die) {
    GlobalSearch *search = payload;
    if (dwarf_tag(die) == DW_TAG_variable && die_is_chapel(die) && !search->is_near &&
        die->addr != search->found.addr) {
        search->is_near =
            g_strcmp0(debug_info_declaration(search->info, die).file, search->file) == 0;
        search->count = search->is_near ? 1 : search->count + 1;
        search->found = *die;
    }
    return false;
}

ChapelVariable chapel_global(const Frame *frame, const char *name) {
    GlobalSearch search = {module_debug_info(frame->module), frame_scope(frame)->position.file};
    g_autoptr(GString) stem = g_string_new(name);
    g_string_replace(stem, "$", "_DOLLAR_", 0);
    units_find(search.info, name, NULL, note_global, &search, &(Dwarf_Die){0});
    for (int i = 1; i < SUFFIX_LIMIT; i++) {
        g_autofree char *suffixed = g_strdup_printf("%s_chpl%.0d", stem->str, i > 1 ? i : 0);
        units_find(search.info, suffixed, NULL, note_global, &search, &(Dwarf_Die){0});
    }
    return (ChapelVariable){search.count ? name : NULL, search.found,
                            search.count > 1 ? "several modules have a variable of that name"
                                             : NULL};
}

/* An iterator is inlined with its own variables, and the loop's index is often done away with. Only
 * that of a range or a domain yields its own variable as it is. */
static bool may_be_iterators(const Matcher *matcher, const ChapelDeclaration *index) {
    bool is_common = g_str_equal(index->name, "i");
    FOR_EACH_DECLARATION(each, matcher->file) {
        const ChapelDeclaration *routine = each != index && g_str_equal(each->name, index->name)
                                               ? chapel_routine_at(matcher->file, each->line)
                                               : NULL;
        is_common |= routine && routine->kind == CHAPEL_ITERATOR;
    }
    if (!is_common || !index->iterand || g_str_equal(index->iterand, CHAPEL_OF_RANGE) ||
        g_str_equal(index->iterand, CHAPEL_OF_DOMAIN)) {
        return is_common && !index->iterand;
    }
    Dwarf_Die iterand = chapel_global(matcher->frame, index->iterand).entry;
    for (guint i = 0; i < matcher->entries->len; i++) {
        iterand = g_str_equal(name_of(entry_at(matcher, i)), index->iterand) ? *entry_at(matcher, i)
                                                                             : iterand;
    }
    const char *type =
        iterand.addr ? type_declared_name(type_of_entry(matcher->info, &iterand)) : "";
    return !g_str_has_prefix(type, "range") && !g_str_has_prefix(type, "domain");
}

static ChapelVariable match(const Matcher *matcher, const ChapelDeclaration *declared) {
    g_autofree char *copy = g_strconcat("_formal_tmp_", declared->name, NULL);
    ChapelVariable variable = {declared->name, .is_parameter = declared->kind == CHAPEL_FORMAL,
                               declared->line};
    bool has_twin = false;
    /* A range's own counter is the first integer of that name, and the others copy it. */
    bool counts = !declared->is_parallel && g_strcmp0(declared->iterand, CHAPEL_OF_RANGE) == 0 &&
                  g_str_equal(declared->name, "i");
    /* A task is given the variables around it as parameters. */
    bool is_given =
        declared->kind == CHAPEL_FORMAL || declared->first_line <= matcher->function_line;
    for (guint i = 0; i < matcher->entries->len; i++) {
        Dwarf_Die *entry = entry_at(matcher, i);
        bool is_here = line_of(entry) >= declared->first_line && line_of(entry) <= declared->line;
        if (variable.is_parameter && is_here && g_str_equal(name_of(entry), copy)) {
            variable.entry = *entry;
            break;
        }
        if (g_str_equal(name_of(entry), declared->name) &&
            (!counts || type_of_entry(matcher->info, entry)->kind == TYPE_INTEGER) &&
            (is_parameter(entry) ? is_given : is_here && !variable.is_parameter)) {
            has_twin |=
                variable.entry.addr && type_equal(type_of_entry(matcher->info, entry),
                                                  type_of_entry(matcher->info, &variable.entry));
            variable.entry = variable.entry.addr ? variable.entry : *entry;
        }
    }
    if (!variable.entry.addr) {
        variable.error = OPTIMISED_OUT;
    } else if (declared->kind == CHAPEL_INDEX && !is_parameter(&variable.entry) &&
               ((has_twin && !counts) || may_be_iterators(matcher, declared))) {
        variable.error = "it cannot be told from the iterator's own variable";
    }
    return variable;
}

static void add_declared(const Matcher *matcher, bool is_module, GArray *variables) {
    const ChapelDeclaration *routine = chapel_routine_at(matcher->file, matcher->function_line);
    bool is_task = !is_module && !(routine && routine->line == matcher->function_line);
    for (guint i = 0; i < matcher->entries->len && routine && routine->receiver && !is_task; i++) {
        Dwarf_Die *entry = entry_at(matcher, i);
        g_array_append_vals(variables, &(ChapelVariable){"this", *entry, .is_parameter = true},
                            is_parameter(entry) && g_str_equal(name_of(entry), "this"));
    }
    FOR_EACH_DECLARATION(each, matcher->file) {
        if (chapel_is_routine(each) || each->first_line > matcher->line ||
            each->last_line < matcher->line || (is_module && !each->is_outer)) {
            continue;
        }
        /* On a parallel loop's line, its spawner has only the indices of the tasks. */
        if (each->is_parallel && each->first_line == matcher->line &&
            !(is_task && each->first_line == matcher->function_line)) {
            continue;
        }
        ChapelVariable variable = each->is_global && is_module
                                      ? chapel_global(matcher->frame, each->name)
                                      : (ChapelVariable){0};
        variable = variable.name ? variable : match(matcher, each);
        variable.line = each->line;
        if (each->kind == CHAPEL_VARIABLE && each->line >= matcher->line &&
            (variable.error || !variable.entry.addr || each->is_global ||
             type_of_entry(matcher->info, &variable.entry)->kind == TYPE_POINTER)) {
            variable.error = NOT_MADE_YET;
        }
        /* What lies outside the function is its variable only if it was given. */
        bool is_outside = !is_module && each->first_line < matcher->function_line + is_task;
        g_array_append_vals(variables, &variable,
                            !is_outside || variable.entry.addr ||
                                (is_task && each->kind == CHAPEL_INDEX &&
                                 each->first_line == matcher->function_line));
    }
}

/* For want of the source. */
static bool is_temporary(const char *name) {
    static const char *const names[] = {"ret", "error", "error_out", "inlineImm", "yret", NULL};
    return *name == '_' || g_strv_contains(names, name) || strstr(name, "tmp") ||
           strstr(name, "Temp") || strstr(name, "_temp") || g_str_has_prefix(name, "local_") ||
           g_str_has_prefix(name, "i_");
}

void chapel_variables(const Frame *frame, const GArray *entries, GArray *variables) {
    const Scope *scope = frame_scope(frame);
    Dwarf_Die function = scope->die;
    DebugInfo *info = module_debug_info(frame->module);
    Position declared = debug_info_declaration(info, &function);
    Matcher matcher = {frame,
                       info,
                       entries,
                       chapel_file(frame->program, declared.file),
                       scope->position.line,
                       declared.line};
    if (matcher.file && declared.file == scope->position.file) {
        add_declared(&matcher, die_name_begins(&function, "chpl__init_"), variables);
        return;
    }
    for (guint i = 0; i < entries->len; i++) {
        Dwarf_Die *entry = entry_at(&matcher, i);
        ChapelVariable variable = {name_of(entry), *entry, NULL, is_parameter(entry),
                                   line_of(entry)};
        g_array_append_vals(variables, &variable, !is_temporary(variable.name));
    }
}
