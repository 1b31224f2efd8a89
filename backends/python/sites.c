#include "python/sites.h"

#include "base/intern.h"
#include "base/path.h"
#include "decode/named_file.h"
#include "program/kernel/pages.h"
#include "python/items.h"

#include <string.h>

enum {
    CHUNK_WORDS = 1 << 17,
    NESTED_LIMIT = 1 << 20,
    /* The link that an allocator leaves in a freed block is larger than any count, immortal too. */
    COUNT_BITS = 32,
    STATIC_FLAGS_SHIFT = 48,
};

static bool is_live_code(Python *python, Address address) {
    uint64_t count = python_word(python, address);
    return (count >> COUNT_BITS == 0 || count >> STATIC_FLAGS_SHIFT) &&
           kind_of(python, address) == KIND_CODE;
}

bool sites_is_alive(Python *python, const CodeSite *site) {
    const Code *code = is_live_code(python, site->code) ? code_object_at(python, site->code) : NULL;
    return code && python_word(python, site->code + python->at.code_lines) == site->lines &&
           code_span(code, site->unit)->line == site->position.line &&
           g_str_equal(code->file, site->position.file);
}

static const CodeSpan *spans_end(const Code *code) {
    return code->spans ? code->spans + code->span_count : NULL;
}

static bool is_in_body(const Code *code, const CodeSpan *span) {
    return span->line && span->end > code->start + 1;
}

static const CodeSpan *first_span(const Code *code) {
    for (const CodeSpan *span = code->spans; span && span < spans_end(code); span++) {
        if (is_in_body(code, span)) {
            return span;
        }
    }
    return NULL;
}

/* The first of the nearest line that has any; NULL where the line lies outside the code. */
static const CodeSpan *span_from_line(const Code *code, uint32_t line) {
    const CodeSpan *best = NULL;
    for (const CodeSpan *span = code->spans;
         span && span < spans_end(code) && line >= code->first_line; span++) {
        best = is_in_body(code, span) && span->line >= line && (!best || span->line < best->line)
                   ? span
                   : best;
    }
    return best;
}

static bool is_same_place(const CodeSpan *a, const CodeSpan *b) {
    return a->line == b->line && a->end_line == b->end_line && a->column == b->column &&
           a->end_column == b->end_column;
}

/* The compiler repeats the test of a `while`, the body of a `finally`, and short ends. */
static bool is_copy(Python *python, const Code *code, const CodeSpan *first,
                    const CodeSpan *other) {
    const CodeSpan *end = spans_end(code);
    Unit a = code_unit(python, code, first->start);
    Unit b = code_unit(python, code, other->start);
    bool goes_on = first[1].line == first->line;
    bool is_alike = memcmp(&a, &b, sizeof a) == 0;
    bool is_as_long = other->end - other->start == first->end - first->start;
    return is_same_place(first, other) &&
           (other[-1].line != other->line ? is_alike || is_as_long : is_alike && first->column) &&
           (!goes_on || (other + 1 < end && is_same_place(first + 1, other + 1)));
}

static void add_site(Python *python, const Code *code, const CodeSpan *span, GArray *sites) {
    CodeSite site = {code->address,
                     python_word(python, code->address + python->at.code_lines),
                     MAX(span->start, code->start + 1),
                     {intern(code->file), span->line}};
    for (guint i = 0; i < sites->len; i++) {
        const CodeSite *other = &g_array_index(sites, CodeSite, i);
        if (other->code == site.code && other->unit == site.unit) {
            return;
        }
    }
    g_array_append_val(sites, site);
}

void sites_add_start(Python *python, Address address, GArray *sites) {
    const Code *code = code_object_at(python, address);
    if (code && first_span(code)) {
        add_site(python, code, first_span(code), sites);
    }
}

static const char *last_name(const Code *code) {
    const char *dot = strrchr(code->name, '.');
    return dot ? dot + 1 : code->name;
}

static bool is_named_function(const Code *code) {
    return code->flags & CODE_IS_FUNCTION && *last_name(code) != '<' &&
           !g_str_equal(last_name(code), "__annotate__");
}

typedef struct {
    const CodeSpan *span;
    uint64_t rank; /* the least is meant */
    bool is_head;
} Choice;

/* The line of a `def` means the function. A lambda or a comprehension is a part of its line. */
static Choice choose(const Code *code, uint32_t line) {
    const CodeSpan *first = first_span(code);
    if (first && is_named_function(code) && code->first_line <= line &&
        (line < first->line || line == code->first_line)) {
        return (Choice){first, 0, true};
    }
    const CodeSpan *span = span_from_line(code, line);
    bool is_part = span && !is_named_function(code) && !g_str_equal(code->name, "<module>");
    return (Choice){span, span ? (uint64_t)span->line * 2 + is_part : UINT64_MAX};
}

static void add_line(Python *python, const GPtrArray *codes, uint32_t line, GArray *sites) {
    uint64_t best = UINT64_MAX;
    for (guint i = 0; i < codes->len; i++) {
        best = MIN(best, choose(codes->pdata[i], line).rank);
    }
    for (guint i = 0; i < codes->len; i++) {
        const Code *code = codes->pdata[i];
        Choice choice = choose(code, line);
        if (!choice.span || choice.rank != best) {
            continue;
        }
        add_site(python, code, choice.span, sites);
        for (const CodeSpan *span = choice.span + 1; !choice.is_head && span < spans_end(code);
             span++) {
            if (is_copy(python, code, choice.span, span)) {
                add_site(python, code, span, sites);
            }
        }
    }
}

static bool names_file(Python *python, const char *wanted, const char *file) {
    StopContext *context = python->context;
    /* Only a source map can give a file another last name. */
    if (!*context_options(context)->source_map.pairs &&
        !g_str_equal(path_base_name(wanted), path_base_name(file))) {
        return false;
    }
    const char *resolved = named_file_resolve(context, file);
    return path_ends_with(file, wanted) || path_ends_with(resolved, wanted) ||
           g_str_equal(resolved, named_file_resolve(context, wanted));
}

/* A function is sought only in the programmer's own files, since libraries have every name. */
static bool is_file_wanted(Python *python, const BreakpointSpec *spec, Address code,
                           GHashTable *files) {
    Address name = python_word(python, code + python->at.code_file);
    guint known = GPOINTER_TO_UINT(g_hash_table_lookup(files, GSIZE_TO_POINTER(name)));
    if (!known) {
        const char *file = object_name(python, name);
        known =
            1 + (file && (spec->kind == BREAK_AT_LINE
                              ? names_file(python, spec->subject, file)
                              : origin_of_file(python, file, &(const char *){NULL}) == ORIGIN_OWN));
        g_hash_table_insert(files, GSIZE_TO_POINTER(name), GUINT_TO_POINTER(known));
    }
    return known > 1;
}

static void add_sites(Python *python, const BreakpointSpec *spec, const GPtrArray *codes,
                      GArray *sites) {
    if (spec->kind == BREAK_AT_LINE) {
        add_line(python, codes, spec->line, sites);
        return;
    }
    g_autofree char *ending = g_strconcat(".", spec->subject, NULL);
    for (guint i = 0; i < codes->len; i++) {
        const Code *code = codes->pdata[i];
        if (is_named_function(code) &&
            (g_str_equal(code->name, spec->subject) || g_str_has_suffix(code->name, ending))) {
            sites_add_start(python, code->address, sites);
        }
    }
}

void sites_find_within(Python *python, const BreakpointSpec *spec, Address address, GArray *sites) {
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    if (is_file_wanted(python, spec, address, files) && code_object_at(python, address)) {
        g_ptr_array_add(codes, (void *)code_object_at(python, address));
    }
    for (guint i = 0; i < codes->len && codes->len < NESTED_LIMIT; i++) {
        const Code *outer = codes->pdata[i];
        Items constants =
            items_of(python, python_word(python, outer->address + python->at.code_constants));
        while (items_next(python, &constants)) {
            if (code_object_at(python, constants.value)) {
                g_ptr_array_add(codes, (void *)code_object_at(python, constants.value));
            }
        }
    }
    add_sites(python, spec, codes, sites);
}

typedef struct {
    Python *python;
    const BreakpointSpec *spec;
    Address code_type;
    GHashTable *files;
    GPtrArray *codes;
    Address *words;
} Scan;

static void scan_range(const Scan *scan, Address start, Address end) {
    Python *python = scan->python;
    Progress *progress = context_progress(python->context);
    for (; start < end && !progress_cancelled(progress); start += (Address)CHUNK_WORDS * WORD) {
        size_t size = MIN(end - start, (Address)CHUNK_WORDS * WORD);
        size_t count = program_read(python->program, start, scan->words, size) / WORD;
        for (size_t i = 0; i < count; i++) {
            Address object = start + i * WORD - python->at.object_type;
            if (scan->words[i] == scan->code_type && is_live_code(python, object) &&
                is_file_wanted(python, scan->spec, object, scan->files) &&
                code_object_at(python, object)) {
                g_ptr_array_add(scan->codes, (void *)code_object_at(python, object));
            }
        }
    }
}

/* The interpreter keeps no list of them, and a decorator can hide a function anywhere. */
void sites_find_everywhere(Python *python, const BreakpointSpec *spec, GArray *sites) {
    const Symbol *type = symbols_named(module_symbols(python->module), "PyCode_Type");
    if (!type || !python_word(python, python->runtime + python->at.runtime_interpreters)) {
        return;
    }
    g_autoptr(GHashTable) files = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) codes = g_ptr_array_new();
    g_autofree Address *words = g_new(Address, CHUNK_WORDS);
    g_autoptr(GArray) regions = g_array_new(false, false, sizeof(Region));
    g_autoptr(TouchedPages) pages = touched_pages_open(python->program, python_arena(python));
    /* A host that names the type has the copy of it that is used. */
    Scan scan = {python, spec,  program_find_symbol(python->program, type->name)->start,
                 files,  codes, words};
    program_regions(python->program, python_arena(python), regions);
    for (guint i = 0; i < regions->len; i++) {
        const Region *region = &g_array_index(regions, Region, i);
        progress_report(context_progress(python->context), "looking for Python's code", i,
                        regions->len);
        bool is_heap = region->writable && (!region->name || *region->name != '/');
        for (Address at = region->start; is_heap && at < region->end;) {
            Address start = touched_pages_next(pages, at, region->end, true);
            at = touched_pages_next(pages, start, region->end, false);
            scan_range(&scan, start, at);
        }
    }
    add_sites(python, spec, codes, sites);
}
