#include "rules/rules.h"

#include "decode/named_file.h"
#include "program/expressions/evaluate.h"
#include "program/stacks/stack.h"
#include "rules/fiber_rules.h"
#include "rules/items.h"

#include <fnmatch.h>
#include <string.h>

typedef struct {
    Decoder base;
    DecoderClass class;
    StopContext *context;
    RuleSet *set;
    /* A deep stack names a few files over and over. */
    GHashTable *paths;
    uint64_t paths_generation;
} Rules;

/* One rule, applied to one native frame. */
typedef struct {
    Rules *rules;
    Walk *walk;
    const Rule *rule;
    const NativeFrame *native;
    Bindings bindings;
    uint32_t yielded;
} Match;

static int by_name(const void *left, const void *right) {
    return strcmp(*(char *const *)left, *(char *const *)right);
}

/* Those of --rules come first, since the first rule that fits a frame takes it. */
static GPtrArray *rule_files(const Options *options) {
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *folder = g_build_filename(g_get_user_config_dir(), "ltui", "rules", NULL);
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    for (const char *name; entries && (name = g_dir_read_name(entries));) {
        if (fnmatch("*.ini", name, FNM_PERIOD | FNM_CASEFOLD) == 0) {
            g_ptr_array_add(paths, g_build_filename(folder, name, NULL));
        }
    }
    g_ptr_array_sort(paths, by_name);
    for (int i = 0; options->rule_files[i]; i++) {
        g_ptr_array_insert(paths, i, g_strdup(options->rule_files[i]));
    }
    return paths;
}

bool rules_check(const Options *options, GError **error) {
    g_autoptr(GPtrArray) paths = rule_files(options);
    g_autoptr(RuleSet) set = rule_set_new();
    for (guint i = 0; i < paths->len; i++) {
        if (!rule_set_read_file(set, paths->pdata[i], error)) {
            return false;
        }
    }
    return true;
}

static bool list_fibers(Decoder *decoder) {
    Rules *rules = (Rules *)decoder;
    fiber_rules_apply(rules->context, rules->set);
    return !progress_cancelled(context_progress(rules->context));
}

static Decoder *create(StopContext *context) {
    g_autoptr(GPtrArray) paths = rule_files(context_options(context));
    g_autoptr(RuleSet) set = rule_set_new();
    for (guint i = 0; i < paths->len; i++) {
        g_autoptr(GError) error = NULL;
        if (!rule_set_read_file(set, paths->pdata[i], &error)) {
            context_warn(context, "%s", error->message);
        }
    }
    if (set->rules->len == 0) {
        return NULL;
    }
    Rules *rules = g_new(Rules, 1);
    *rules = (Rules){{&rules->class},
                     rules_decoder,
                     context,
                     g_steal_pointer(&set),
                     g_hash_table_new(g_str_hash, g_str_equal)};
    /* Only then has the program tasks to list. */
    for (guint i = 0; i < rules->set->rules->len; i++) {
        if (g_array_index(rules->set->rules, Rule, i).keys[KEY_FIBERS]) {
            rules->class.list_fibers = list_fibers;
        }
    }
    return &rules->base;
}

static void destroy(Decoder *decoder) {
    Rules *rules = (Rules *)decoder;
    g_hash_table_unref(rules->paths);
    rule_set_free(rules->set);
    g_free(rules);
}

/* With or without its namespaces and class, as a breakpoint's function is. */
static bool glob_fits(const char *glob, const NativeFrame *frame) {
    for (const char *name = frame->name; name;) {
        if (strcmp(glob, name) == 0 || fnmatch(glob, name, 0) == 0) {
            return true;
        }
        name += strcspn(name, ":<");
        name = g_str_has_prefix(name, "::") ? name + strlen("::") : NULL;
    }
    return false;
}

static bool rule_fits(const Rule *rule, const NativeFrame *frame) {
    for (const char *const *glob = rule->functions; glob && *glob; glob++) {
        if (glob_fits(*glob, frame)) {
            return true;
        }
    }
    return false;
}

static bool is_machinery(Decoder *decoder, const NativeFrame *frame) {
    const GPtrArray *folds = ((Rules *)decoder)->set->folds;
    for (guint i = 0; i < folds->len; i++) {
        if (glob_fits(folds->pdata[i], frame)) {
            return true;
        }
    }
    return false;
}

static const char *resolve_file(Rules *rules, const char *name) {
    if (rules->paths_generation != context_generation(rules->context)) {
        rules->paths_generation = context_generation(rules->context);
        g_hash_table_remove_all(rules->paths);
    }
    const char *path = g_hash_table_lookup(rules->paths, name);
    if (!path) {
        path = named_file_resolve(rules->context, name);
        g_hash_table_insert(rules->paths, (void *)name, (void *)path);
    }
    return path;
}

static const char *explain(Match *match, RuleKey key, const char *error) {
    const Expression *culprit = g_steal_pointer(&match->bindings.culprit);
    return error ? arena_printf(match->bindings.reader.arena, "%s: %s%s%s", rule_key_name(key),
                                culprit ? culprit->text : "", culprit ? ": " : "", error)
                 : NULL;
}

static void degrade(Match *match, LogicalFrame *frame, RuleKey key, const char *error) {
    const char *note = explain(match, key, error);
    if (note && !frame->inferred) { /* later keys mostly fail for the same reason */
        frame->inferred = true;
        frame->note = note;
    }
}

/* NULL where the key is left out, or its text is unreadable or empty. */
static const char *read_text(Match *match, LogicalFrame *frame, RuleKey key) {
    const Expression *path = match->rule->keys[key];
    TextValue text = path ? evaluate_text(&match->bindings, path) : (TextValue){0};
    degrade(match, frame, key, text.error);

    return !text.error && text.length > 0 ? text.text : NULL;
}

/* Programs write "no line" as 0 or as -1. */
static uint32_t read_ordinal(Match *match, LogicalFrame *frame, RuleKey key) {
    const Expression *path = match->rule->keys[key];
    IntegerValue number = path ? evaluate_integer(&match->bindings, path) : (IntegerValue){0};
    degrade(match, frame, key, number.error);
    return number.value <= INT32_MAX ? (uint32_t)number.value : 0;
}

static LogicalFrame bare_frame(const Match *match) {
    return (LogicalFrame){.kind = match->rule->kind,
                          .function = match->native->name,
                          .on_thread = true,
                          .first_native = match->native->index,
                          .last_native = match->native->index};
}

static void yield_if_wanted(Match *match) {
    const Expression *const *keys = match->rule->keys;
    LogicalFrame frame = bare_frame(match);
    if (keys[KEY_WHEN]) {
        Value truth = evaluate_truth(&match->bindings, keys[KEY_WHEN]);
        IntegerValue wanted = value_integer(&match->bindings.reader, truth);
        /* The row may be one that `when` is there to keep out. */
        if (wanted.error == OPTIMISED_OUT) {
            context_warn(match->rules->context, "[%s] may lack rows: %s", match->rule->kind,
                         explain(match, KEY_WHEN, wanted.error));
        }
        if (wanted.error ? wanted.error == OPTIMISED_OUT || wanted.error == NOT_MADE_YET
                         : !wanted.value) {
            match->bindings.culprit = NULL;
            return;
        }
        degrade(match, &frame, KEY_WHEN, wanted.error);
    }
    const char *name = read_text(match, &frame, KEY_NAME);
    const char *file = read_text(match, &frame, KEY_FILE);
    frame.function = name ? name : frame.function;
    frame.position.file = file ? resolve_file(match->rules, file) : NULL;
    frame.position.line = read_ordinal(match, &frame, KEY_LINE);
    frame.position.column = read_ordinal(match, &frame, KEY_COLUMN);
    if (!keys[KEY_FILE] && !keys[KEY_LINE]) {
        frame.position = match->native->position;
    }
    walk_yield(match->walk, &frame);
    match->yielded++;
}

/* A row where the list breaks off, so that nobody takes the stack for whole. */
static void yield_break(Match *match, RuleKey key, const char *error) {
    LogicalFrame frame = bare_frame(match);
    degrade(match, &frame, key, error);
    walk_yield(match->walk, &frame);
    match->yielded++;
    context_warn(match->rules->context, "[%s] %s", match->rule->kind, frame.note);
}

static void yield_item(void *match, G_GNUC_UNUSED Address item) {
    yield_if_wanted(match);
}

static void walk_list(Match *match) {
    ListEnd end = items_visit(&match->bindings, match->rule, KEY_LIST, yield_item, match);
    if (end.error) {
        yield_break(match, end.key, end.error);
    }
}

static uint32_t claim(Decoder *decoder, Walk *walk, const NativeFrame *native) {
    Rules *rules = (Rules *)decoder;

    for (guint i = 0; i < rules->set->rules->len; i++) {
        const Rule *rule = &g_array_index(rules->set->rules, Rule, i);
        Frame frame;
        if (!rule_fits(rule, native) || !program_frame(context_program(rules->context),
                                                       walk_thread(walk), native->index, &frame)) {
            continue;
        }
        Match match = {
            rules,
            walk,
            rule,
            native,
            {{frame.program, context_arena(rules->context)}, frame, .orders_exactly = true}};
        if (rule->keys[KEY_LIST]) {
            walk_list(&match);
        } else {
            yield_if_wanted(&match);
        }
        if (match.yielded > 0) {
            return 1;
        }
    }
    return 0;
}

const DecoderClass rules_decoder = {
    .name = "rules",
    .create = create,
    .free = destroy,
    .claim = claim,
    .is_machinery = is_machinery,
};
