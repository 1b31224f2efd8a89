/* Any bytes, as a rule file and as a condition. */
#include "../unit/toy_machine.h"
#include "program/expressions/evaluate.h"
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
    const Expression *expression = expression_parse(set->arena, text, &error);
    check_outcome(expression, &error);
    if (expression) {
        Program *program = toy_frame().program;
        Bindings bindings = {{program, set->arena}, {program}};
        Value truth = evaluate_truth(&bindings, expression);
        g_assert(truth.error || truth.type);
    }
    return 0;
}
