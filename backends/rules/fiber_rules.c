#include "rules/fiber_rules.h"

#include "decode/named_file.h"
#include "program/code/calls.h"
#include "program/expressions/evaluate.h"
#include "rules/items.h"

typedef struct {
    StopContext *context;
    const Rule *rule;
    Bindings bindings;
    FiberLayout layout;
    GPtrArray *unwanted;   /* Fiber */
    GHashTable *is_called; /* by pc, plus one */
} Listing;

static bool check(Listing *listing, RuleKey key, const char *error) {
    if (error) {
        context_warn(listing->context, "[%s] %s: %s", listing->rule->kind, rule_key_name(key),
                     error);
    }
    return !error;
}

static const char *read_text(Listing *listing, RuleKey key) {
    const Expression *path = listing->rule->keys[key];
    TextValue text = path ? evaluate_text(&listing->bindings, path) : (TextValue){0};
    return check(listing, key, text.error) && text.length > 0 ? text.text : NULL;
}

static bool has_started(Listing *listing, Address pc) {
    int known = GPOINTER_TO_INT(g_hash_table_lookup(listing->is_called, GSIZE_TO_POINTER(pc)));
    Program *program = listing->bindings.reader.program;
    const Symbol *symbol = known ? NULL : program_symbol_at(program, pc);
    known = known ?: 1 + (!(symbol && symbol->start == pc) && call_precedes(program, pc));
    g_hash_table_insert(listing->is_called, GSIZE_TO_POINTER(pc), GINT_TO_POINTER(known));
    return known - 1;
}

static void describe(Listing *listing, Fiber *fiber) {
    const Expression *line = listing->rule->keys[KEY_LINE];
    const char *file = read_text(listing, KEY_FILE);
    IntegerValue number = line ? evaluate_integer(&listing->bindings, line) : (IntegerValue){0};
    check(listing, KEY_LINE, number.error);
    fiber->name = read_text(listing, KEY_NAME);
    fiber->spawned_at = (Position){file ? named_file_resolve(listing->context, file) : NULL,
                                   number.value <= INT32_MAX ? (uint32_t)number.value : 0};
    if (!has_started(listing, fiber->saved.pc)) {
        Program *program = listing->bindings.reader.program;
        fiber->state = FRAME_NOT_STARTED;
        fiber->entry = fiber->saved.pc;
        fiber->shape = NULL;
        fiber->top = fiber_top_at_entry(program, fiber_sp(program, fiber));
    }
}

static void add_fiber(void *payload, Address item) {
    Listing *listing = payload;
    const ValueReader *reader = &listing->bindings.reader;
    const Expression *const *keys = listing->rule->keys;
    IntegerValue wanted =
        keys[KEY_WHEN] ? value_integer(reader, evaluate_truth(&listing->bindings, keys[KEY_WHEN]))
                       : (IntegerValue){.value = true};
    IntegerValue saved = item_address(reader, evaluate(&listing->bindings, keys[KEY_REGISTERS]));
    if (!check(listing, KEY_WHEN, wanted.error) || !saved.value) {
        check(listing, KEY_REGISTERS, wanted.value ? saved.error : NULL);
        return;
    }
    Fiber *fiber =
        arena_copy(reader->arena, &(Fiber){item, FRAME_WAITING, true, true}, sizeof *fiber);
    fiber_read_stack(fiber, reader->program, &listing->layout, saved.value, (StackBytes){0});
    if (!wanted.value) {
        fiber->state = FRAME_FINISHED;
        g_ptr_array_add(listing->unwanted, fiber);
    } else if (check(listing, KEY_REGISTERS,
                     program_is_code(reader->program, fiber->saved.pc)
                         ? NULL
                         : "the saved pc is in no code")) {
        describe(listing, fiber);
        if (!fiber->shape || fiber->shape->soundness != STACK_STALE) {
            fiber_set_add(context_fibers(listing->context), fiber);
        }
    }
}

void fiber_rules_apply(StopContext *context, const RuleSet *set) {
    Program *program = context_program(context);
    g_autoptr(GPtrArray) unwanted = g_ptr_array_new();
    g_autoptr(GHashTable) is_called = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < set->rules->len; i++) {
        const Rule *rule = &g_array_index(set->rules, Rule, i);
        Listing listing = {context,
                           rule,
                           {{program, context_arena(context)}, {program}, .orders_exactly = true},
                           .unwanted = unwanted,
                           is_called};
        if (rule->keys[KEY_FIBERS] &&
            check(&listing, KEY_LAYOUT,
                  fiber_layout_parse(&listing.layout, program->architecture,
                                     rule->layout ?: program->architecture->ucontext_layout ?: ""))) {
            ListEnd end = items_visit(&listing.bindings, rule, KEY_FIBERS, add_fiber, &listing);
            check(&listing, end.key, end.error);
        }
    }
    /* So that no scan lists them. They come last, since their stacks may be others' by now. */
    for (guint i = 0; i < unwanted->len; i++) {
        fiber_set_add(context_fibers(context), unwanted->pdata[i]);
    }
}
