/* Any bytes, as a rule file, as a path and as a condition. */
#include "rules/rule_file.h"

#include <stdlib.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A parser gives a result or a reason, never both and never neither. */
static void check_outcome(bool succeeded, GError **error) {
    if (succeeded == (*error != NULL)) {
        abort();
    }
    g_clear_error(error);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autoptr(RuleSet) set = rule_set_new();
    GError *error = NULL;
    check_outcome(rule_set_read_text(set, "fuzzed.ini", text, &error), &error);
    check_outcome(expression_parse_path(set->arena, text, &error), &error);
    check_outcome(expression_parse_condition(set->arena, text, &error), &error);
    return 0;
}
