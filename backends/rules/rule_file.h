/* Rule files, read and checked. */
#pragma once

#include "program/expressions/expression.h"

typedef enum {
    KEY_NAME,
    KEY_FILE,
    KEY_LINE,
    KEY_COLUMN,
    KEY_WHEN,
    KEY_LIST,
    KEY_NEXT,
    KEY_UNTIL,
    KEY_FIBERS,
    KEY_REGISTERS,
    EXPRESSION_KEY_COUNT,
    KEY_FUNCTION = EXPRESSION_KEY_COUNT,
    KEY_FOLD,
    KEY_LAYOUT,
    KEY_COUNT,
} RuleKey;

typedef struct {
    const char *kind;             /* the section's name; lives for ever */
    const char *const *functions; /* NULL-ended globs; NULL in a section that only folds */
    const Expression *keys[EXPRESSION_KEY_COUNT]; /* NULL where left out */
    const char *layout;                           /* of a fiber's saved registers; or NULL */
    int line;                                     /* of its first key */
} Rule;

typedef struct {
    Arena *arena;
    GArray *rules;    /* Rule, in the order read */
    GPtrArray *folds; /* globs */
} RuleSet;

RuleSet *rule_set_new(void);
void rule_set_free(RuleSet *set);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RuleSet, rule_set_free)

/* A file that fails adds nothing. Messages begin with "FILE:LINE: ". */
bool rule_set_read_file(RuleSet *set, const char *path, GError **error);
bool rule_set_read_text(RuleSet *set, const char *name, const char *text, GError **error);

const char *rule_key_name(RuleKey key);
