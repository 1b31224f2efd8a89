#include "sanitizer/sanitizer.h"

#include "base/path.h"
#include "decode/frames.h"
#include "decode/text.h"

#include <string.h>

enum {
    HANDLER_REACH = 16,
};

typedef enum {
    /* The runtimes call these two for a program to take over; each report ends with the first. */
    HOOK_SUMMARY = 1,
    HOOK_UNDEFINED,
    /* LeakSanitizer traces the process to stop its threads, and fails if a debugger does already.
     */
    HOOK_LEAK_CHECK,
} Hook;

static const char *const hook_names[] = {
    [HOOK_SUMMARY] = "__sanitizer_report_error_summary",
    [HOOK_UNDEFINED] = "__ubsan_on_report",
    [HOOK_LEAK_CHECK] = "_ZN6__lsan11DoLeakCheckEv",
};

typedef struct {
    Decoder base;
    StopContext *context;
    GHashTable *searched; /* the modules */
    GHashTable *hooks;    /* an address to its Hook */
    /* The starts of the functions that stand in for the C library's. */
    GHashTable *interceptors;
} SanitizerDecoder;

static Decoder *create(StopContext *context) {
    SanitizerDecoder *self = g_new(SanitizerDecoder, 1);
    *self = (SanitizerDecoder){{&sanitizer_decoder},
                               context,
                               g_hash_table_new(NULL, NULL),
                               g_hash_table_new(NULL, NULL),
                               g_hash_table_new(NULL, NULL)};
    return &self->base;
}

static void free_decoder(Decoder *decoder) {
    SanitizerDecoder *self = (SanitizerDecoder *)decoder;
    g_hash_table_unref(self->searched);
    g_hash_table_unref(self->hooks);
    g_hash_table_unref(self->interceptors);
    g_free(self);
}

static void note_symbol(void *payload, const char *name, Address start,
                        G_GNUC_UNUSED uint64_t size) {
    SanitizerDecoder *self = payload;
    for (Hook hook = HOOK_SUMMARY; hook <= HOOK_LEAK_CHECK; hook++) {
        if (strcmp(name, hook_names[hook]) == 0) {
            g_hash_table_insert(self->hooks, GSIZE_TO_POINTER(start), GUINT_TO_POINTER(hook));
        }
    }
    if (g_str_has_prefix(name + strspn(name, "_"), "interceptor_")) {
        g_hash_table_add(self->interceptors, GSIZE_TO_POINTER(start));
    }
}

static bool is_runtime_library(const char *path) {
    return path && g_pattern_match_simple("lib*san*.so*", path_base_name(path));
}

static void search(SanitizerDecoder *self) {
    Program *program = context_program(self->context);
    const GPtrArray *modules = program->modules;
    for (guint i = 0; i < modules->len; i++) {
        const Module *module = modules->pdata[i];
        if ((module->is_program || is_runtime_library(module->path)) &&
            g_hash_table_add(self->searched, (void *)module)) {
            symbols_each(module_symbols(module), note_symbol, self);
        }
    }
}

static void find_catchpoints(Decoder *decoder, GArray *addresses) {
    SanitizerDecoder *self = (SanitizerDecoder *)decoder;
    Program *program = context_program(self->context);
    search(self);
    GHashTableIter each;
    g_hash_table_iter_init(&each, self->hooks);
    for (void *key; g_hash_table_iter_next(&each, &key, NULL);) {
        /* After an exec, other code lies there. */
        Address address = GPOINTER_TO_SIZE(key);
        const Symbol *symbol = program_symbol_at(program, address);
        g_array_append_vals(addresses, &address, symbol && symbol->start == address);
    }
}

/* The report's text is still to be printed, but the handler that was called names the fault. */
static const char *describe_undefined(StopContext *context, ThreadId thread) {
    static const char prefix[] = "__ubsan_handle_";
    const NativeFrame *frame = NULL;
    for (uint32_t i = 0; i < HANDLER_REACH && (frame = context_frame(context, thread, i)); i++) {
        const char *handler = frame->name ? strstr(frame->name, prefix) : NULL;
        if (handler) {
            g_autoptr(GString) fault = g_string_new(handler + strlen(prefix));
            g_string_replace(fault, "_abort", "", 1);
            g_string_replace(fault, "_v1", "", 1);
            return arena_printf(context_arena(context), "UndefinedBehaviorSanitizer: %s",
                                g_strdelimit(fault->str, "_", ' '));
        }
    }
    return "UndefinedBehaviorSanitizer: undefined behaviour";
}

static Catch judge_catchpoint(Decoder *decoder, ThreadId thread, Address address) {
    static const char label[] = "SUMMARY: ";
    SanitizerDecoder *self = (SanitizerDecoder *)decoder;
    StopContext *context = self->context;
    Hook hook = GPOINTER_TO_UINT(g_hash_table_lookup(self->hooks, GSIZE_TO_POINTER(address)));
    if (hook != HOOK_SUMMARY) {
        return (Catch){hook == HOOK_UNDEFINED ? describe_undefined(context, thread) : NULL,
                       hook == HOOK_LEAK_CHECK};
    }
    g_autofree char *text =
        text_read(context_program(context), frames_argument(context, thread, 0), TEXT_ENDS_AT_NUL);
    const char *summary = text && g_str_has_prefix(text, label) ? text + strlen(label) : text;
    if (summary && strstr(summary, "Sanitizer: undefined-behavior")) {
        return (Catch){0}; /* the other hook has told of it */
    }
    return (Catch){summary ? arena_string(context_arena(context), summary)
                           : "a sanitizer's report"};
}

static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    static const char *const patterns[] = {"__sanitizer*", "__?san*", "__ubsan*", "__hwasan*",
                                           "*interceptor_*"};
    SanitizerDecoder *self = (SanitizerDecoder *)decoder;
    const char *file = frame->position.file;
    if (file) {
        return strstr(file, "/compiler-rt/") || strstr(file, "/libsanitizer/");
    }
    for (size_t i = 0; frame->name && i < G_N_ELEMENTS(patterns); i++) {
        if (g_pattern_match_simple(patterns[i], frame->name)) {
            return true;
        }
    }
    /* A runtime that is linked in has `malloc`, `operator new` and local helpers too. */
    Program *program = context_program(self->context);
    search(self);
    const Symbol *symbol =
        g_hash_table_size(self->hooks) ? program_symbol_at(program, frame->pc - 1) : NULL;
    return symbol && (g_hash_table_contains(self->interceptors, GSIZE_TO_POINTER(symbol->start)) ||
                      g_regex_match_simple("^_Z(n[wa]|d[la]|L|N12_GLOBAL)", symbol->name, 0, 0));
}

const DecoderClass sanitizer_decoder = {
    .name = "sanitizer",
    .create = create,
    .free = free_decoder,
    .is_machinery = is_machinery,
    .find_catchpoints = find_catchpoints,
    .judge_catchpoint = judge_catchpoint,
};
