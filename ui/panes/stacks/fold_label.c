#include "panes/stacks/fold_label.h"

#include "base/path.h"
#include "draw/short_name.h"

#include <string.h>

enum {
    LOOKED_AT_LIMIT = 32,
    NAMED_LIMIT = 3,
};

#define START_UP "start-up code"

static bool begins_a_stack(const LogicalFrame *frame) {
    static const char *const names[] = {"_start",   "clone",        "clone3",       "__clone",
                                        "__clone3", "start_thread", "thread_start", NULL};
    return frame->function && g_strv_contains(names, frame->function);
}

/* A shared library without a namespace goes by its file: libc.so.6 is "libc". */
static char *origin_of(const Stack *stack, const LogicalFrame *frame) {
    char *library = frame->function ? short_name_library(frame->function) : NULL;
    const NativeFrame *native =
        frame->on_thread ? frame_rows_native(&stack->native.rows, frame->first_native) : NULL;
    if (!library && native && native->module && native->in_system_module) {
        const char *file = path_base_name(native->module);
        library = g_strndup(file, strcspn(file, "."));
    }
    return library;
}

/* So boost_asio_helpers counts as boost::asio. */
static gboolean covers(const void *library, const void *name) {
    g_auto(GStrv) scopes = g_strsplit(library, "::", -1);
    g_autofree char *joined = g_strjoinv("_", scopes);
    return strcmp(library, name) == 0 || (scopes[1] && g_str_has_prefix(name, joined));
}

static void add_once(GPtrArray *names, char *name) {
    if (name && *name && names->len < NAMED_LIMIT &&
        !g_ptr_array_find_with_equal_func(names, name, covers, NULL)) {
        g_ptr_array_add(names, name);
    } else {
        g_free(name);
    }
}

char *fold_label(const Stack *stack, const LogicalFrame *fold) {
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    bool innermost = fold == frame_rows_logical(&stack->logical.rows, 0);
    if (!innermost && begins_a_stack(&fold->hidden[fold->hidden_count - 1])) {
        add_once(names, g_strdup(START_UP));
    }
    bool by_origin = names->len == 0;
    for (uint32_t i = 0; by_origin && i < MIN(fold->hidden_count, LOOKED_AT_LIMIT); i++) {
        add_once(names, origin_of(stack, &fold->hidden[i]));
    }
    const char *first = fold->hidden[0].function;
    g_autofree char *function = first ? short_name(first, 0) : NULL;

    /* Where the program stands inside a library, the call says what it is doing. */
    GString *label = g_string_new(NULL);
    if (function && (innermost || names->len == 0)) {
        g_string_printf(label, "%s: ", function);
    }
    g_string_append_printf(label, "%u frame%s", fold->hidden_count,
                           fold->hidden_count == 1 ? "" : "s");
    for (guint i = 0; i < names->len; i++) {
        g_string_append_printf(label, "%s%s", i ? ", " : " of ", (const char *)names->pdata[i]);
    }
    return g_string_free(label, FALSE);
}
