#include "rules/rule_file.h"

#include "base/error.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "config/ini_file.h"
#include "model/frame.h"
#include "program/expressions/compiler.h"

#include <string.h>

#define GLOB_SEPARATORS ", \t\"'"

static const char *const key_names[KEY_COUNT + 1] = {
    [KEY_NAME] = "name",     [KEY_FILE] = "file",     [KEY_LINE] = "line",
    [KEY_COLUMN] = "column", [KEY_WHEN] = "when",     [KEY_LIST] = "list",
    [KEY_NEXT] = "next",     [KEY_UNTIL] = "until",   [KEY_FUNCTION] = "function",
    [KEY_FOLD] = "fold",     [KEY_FIBERS] = "fibers", [KEY_REGISTERS] = "registers",
    [KEY_LAYOUT] = "layout",
};

/* Keys that mean nothing without another, or without one of two. */
static const RuleKey needs[][3] = {
    {KEY_LIST, KEY_NEXT, KEY_NEXT},          {KEY_NEXT, KEY_LIST, KEY_FIBERS},
    {KEY_UNTIL, KEY_LIST, KEY_FIBERS},       {KEY_FIBERS, KEY_REGISTERS, KEY_REGISTERS},
    {KEY_REGISTERS, KEY_FIBERS, KEY_FIBERS},
};

typedef struct {
    RuleSet *set;
    guint first_rule; /* of this file */
    guint first_fold;
} Loader;

const char *rule_key_name(RuleKey key) {
    return key_names[key];
}

RuleSet *rule_set_new(void) {
    RuleSet *set = g_new(RuleSet, 1);
    *set = (RuleSet){arena_new(), g_array_new(FALSE, FALSE, sizeof(Rule)), g_ptr_array_new()};
    return set;
}

void rule_set_free(RuleSet *set) {
    g_ptr_array_unref(set->folds);
    g_array_unref(set->rules);
    arena_unref(set->arena);
    g_free(set);
}

/* NULL on failure. */
static Rule *rule_for(const Loader *loader, const IniEntry *entry, GError **error) {
    GArray *rules = loader->set->rules;
    if (!*entry->section) {
        fail(error, "'%s' stands before any [section]", entry->key);
        return NULL;
    }
    if (strcmp(entry->section, FRAME_KIND_NATIVE) == 0 ||
        strcmp(entry->section, FRAME_KIND_FOLDED) == 0) {
        fail(error, "[%s] is a kind of frame that ltui uses itself; choose another name",
             entry->section);
        return NULL;
    }
    if (rules->len == loader->first_rule ||
        strcmp(g_array_index(rules, Rule, rules->len - 1).kind, entry->section) != 0) {
        Rule rule = {.kind = intern(entry->section), .line = entry->line};
        g_array_append_val(rules, rule);
    }
    return &g_array_index(rules, Rule, rules->len - 1);
}

/* Parted by commas, spaces and quotes outside brackets: "(anonymous namespace)::f<int, *>". */
static void add_globs(Arena *arena, const char *text, GPtrArray *globs) {
    while (*(text += strspn(text, GLOB_SEPARATORS))) {
        size_t length = 0;
        for (int depth = 0; text[length] && (depth > 0 || !strchr(GLOB_SEPARATORS, text[length]));
             length++) {
            depth += !!strchr("<(", text[length]) - !!strchr(">)", text[length]);
        }
        g_ptr_array_add(globs, (void *)arena_substring(arena, text, length));
        text += length;
    }
}

static const char *const *parse_globs(Arena *arena, const char *text) {
    g_autoptr(GPtrArray) globs = g_ptr_array_new();
    add_globs(arena, text, globs);
    g_ptr_array_add(globs, NULL);
    return arena_copy(arena, globs->pdata, globs->len * sizeof *globs->pdata);
}

static bool refuse_key(const char *key, GError **error) {
    g_autofree char *hint = spelling_hint(key, key_names);
    g_autofree char *all = g_strjoinv(", ", (char **)key_names);
    return *hint ? fail(error, "unknown key '%s'%s", key, hint)
                 : fail(error, "unknown key '%s'; the keys are %s", key, all);
}

static const Expression *parse_key(Arena *arena, const char *text, GError **error) {
    const Expression *expression = expression_parse(arena, text, error);
    const Expression *part = compiler_part(expression);
    if (part && part->kind == EXPRESSION_CALL) {
        fail(error, "a rule cannot call a function; name the member that it would read");
    } else if (part && part->kind == EXPRESSION_FOREIGN) {
        fail(error, "%s", part->word);
    } else if (part) {
        fail(error, "a rule cannot have '%s'; it only reads and compares", part->text);
    }
    return part ? NULL : expression;
}

static bool read_entry(void *payload, const IniEntry *entry, GError **error) {
    Loader *loader = payload;
    Arena *arena = loader->set->arena;
    RuleKey key = 0;
    while (key < KEY_COUNT && strcmp(key_names[key], entry->key) != 0) {
        key++;
    }
    if (key == KEY_COUNT) {
        return refuse_key(entry->key, error);
    }
    Rule *rule = rule_for(loader, entry, error);
    if (!rule) {
        return false;
    }
    const char *value = entry->value;
    if (!*value) {
        return fail(error, "'%s' has no value", entry->key);
    }
    if (key == KEY_FOLD) {
        add_globs(arena, value, loader->set->folds);
        return true;
    }
    if (key == KEY_FUNCTION ? rule->functions != NULL
        : key == KEY_LAYOUT ? rule->layout != NULL
                            : rule->keys[key] != NULL) {
        return fail(error, "[%s] has '%s' twice; give each rule a section of its own name",
                    rule->kind, entry->key);
    }
    if (key == KEY_LAYOUT) {
        rule->layout = arena_string(arena, value);
        return true;
    }
    if (key == KEY_FUNCTION) {
        rule->functions = parse_globs(arena, value);
        return true;
    }
    rule->keys[key] = parse_key(arena, value, error);
    g_prefix_error(error, "%s: ", entry->key);
    return rule->keys[key] != NULL;
}

static bool check_rule(const char *path, const Rule *rule, GError **error) {
    if (rule->keys[KEY_FIBERS] && (rule->functions || rule->keys[KEY_LIST])) {
        return fail(error, "%s:%d: [%s] has 'fibers', so it can have no 'function' or 'list'", path,
                    rule->line, rule->kind);
    }
    if (rule->layout && !rule->keys[KEY_FIBERS]) {
        return fail(error, "%s:%d: [%s] has 'layout' but no 'fibers'", path, rule->line,
                    rule->kind);
    }
    for (RuleKey key = 0; key < KEY_FIBERS; key++) {
        if (rule->keys[key] && !rule->functions && !rule->keys[KEY_FIBERS] &&
            !rule->keys[KEY_REGISTERS]) {
            return fail(error, "%s:%d: [%s] has no 'function'", path, rule->line, rule->kind);
        }
    }
    for (size_t i = 0; i < G_N_ELEMENTS(needs); i++) {
        if (rule->keys[needs[i][0]] && !rule->keys[needs[i][1]] && !rule->keys[needs[i][2]]) {
            return fail(error, "%s:%d: [%s] has '%s' but no '%s'", path, rule->line, rule->kind,
                        key_names[needs[i][0]], key_names[needs[i][1]]);
        }
    }
    return true;
}

static bool keep_if_good(const Loader *loader, const char *path, bool is_good, GError **error) {
    RuleSet *set = loader->set;
    for (guint i = loader->first_rule; is_good && i < set->rules->len; i++) {
        is_good = check_rule(path, &g_array_index(set->rules, Rule, i), error);
    }
    if (!is_good) {
        g_array_set_size(set->rules, loader->first_rule);
        g_ptr_array_set_size(set->folds, (gint)loader->first_fold);
    }
    return is_good;
}

bool rule_set_read_file(RuleSet *set, const char *path, GError **error) {
    Loader loader = {set, set->rules->len, set->folds->len};
    return keep_if_good(&loader, path, ini_file_read(path, read_entry, &loader, error), error);
}

bool rule_set_read_text(RuleSet *set, const char *name, const char *text, GError **error) {
    Loader loader = {set, set->rules->len, set->folds->len};
    return keep_if_good(&loader, name, ini_text_read(name, text, read_entry, &loader, error),
                        error);
}
