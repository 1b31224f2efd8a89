#include "session/conditions.h"

#include "base/error.h"
#include "base/path.h"
#include "program/expressions/compiler.h"
#include "program/expressions/evaluate.h"
#include "program/expressions/operators.h"
#include "program/function_names.h"
#include "program/stacks/stack.h"
#include "session/expressions.h"
#include "session/stacks.h"

enum {
    MODULES_AT_LAUNCH = 3, /* the program, the loader and the kernel's */
};

typedef struct {
    Session *session;
    ThreadId thread;
} Compiler;

const Condition *condition_of(Condition *condition, const BreakpointSpec *spec, Arena *arena) {
    g_autoptr(GError) error = NULL;
    if (condition->text != spec->condition) {
        *condition = (Condition){spec, spec->condition};
        condition->expression = spec->condition && *spec->condition
                                    ? expression_parse(arena, spec->condition, &error)
                                    : NULL;
        condition->error = error ? arena_string(arena, error->message) : NULL;
    }
    return condition;
}

/* Until then, the names of the libraries are missing. */
static bool awaits_loader(const Program *program) {
    const GPtrArray *modules = program->modules;
    bool has_loader = false;
    for (guint i = 0; i < modules->len && modules->len <= MODULES_AT_LAUNCH; i++) {
        has_loader |= g_str_has_prefix(path_base_name(((Module *)modules->pdata[i])->path), "ld-");
    }
    return has_loader || modules->len == 0;
}

bool expression_check(Session *session, const char *noun, const char *text, const GArray *addresses,
                      GError **error) {
    g_autoptr(Arena) arena = arena_new();
    ValueReader reader = {context_program(session->context), arena};
    const Condition *condition =
        condition_of(&(Condition){0}, &(BreakpointSpec){.condition = text}, arena);
    const char *fault = condition->error;
    for (guint i = 0; condition->expression && !awaits_loader(reader.program) &&
                      i < addresses->len && (i == 0 || fault);
         i++) {
        fault =
            compiler_fault(&reader, g_array_index(addresses, Address, i), condition->expression);
    }
    return !fault || fail(error, "the %s '%s' cannot be evaluated: %s", noun, text, fault);
}

/* Calls that are inlined may begin where the breakpoint's own function or line does. */
static void choose_scope(const BreakpointSpec *spec, Frame *frame) {
    Frame tried = *frame;
    uint32_t best_line = UINT32_MAX;
    frame->scope = 0;
    for (tried.scope = 0; frame_scope(&tried); tried.scope++) {
        const Scope *scope = frame_scope(&tried);
        Position position = scope->position;
        if (spec->kind == BREAK_AT_LINE
                ? position.file && position.line >= spec->line && position.line <= best_line &&
                      g_str_equal(path_base_name(position.file), path_base_name(spec->subject))
                : spec->kind == BREAK_AT_FUNCTION && scope->function &&
                      function_name_matches(scope->function, spec->subject)) {
            best_line = position.line;
            frame->scope = tried.scope;
        }
    }
}

static IntegerValue test(Session *session, const Condition *condition, ThreadId thread,
                         Bindings *bindings) {
    if (!condition->expression) {
        return (IntegerValue){condition->error, true};
    }
    if (!bindings->script_frame) {
        if (!program_frame(context_program(session->context), thread, 0, &bindings->frame)) {
            return (IntegerValue){"its thread has no frame"};
        }
        choose_scope(condition->spec, &bindings->frame);
    }
    bindings->reader.program = bindings->frame.program;
    bindings->looks_outward = true;
    Value truth = evaluate_truth(bindings, condition->expression);
    /* It says nothing of a variable that is yet to be given a value. */
    return truth.error == NOT_MADE_YET ? (IntegerValue){0}
                                       : value_integer(&bindings->reader, truth);
}

static Value compile(Bindings *bindings, const Expression *operand, Value failed) {
    const Compiler *compiler = bindings->payload;
    Target *target = compiler->session->target;
    if (!target->ops->evaluate || !compiler_is_needed(bindings, operand, failed)) {
        return failed;
    }
    Arena *arena = bindings->reader.arena;
    /* In a form that LLDB can interpret, and need not run in the process. */
    const char *text = arena_printf(arena, "!!(%s)", compiler_spelling(bindings, operand));
    return value_convert(&bindings->reader,
                         target->ops->evaluate(target, arena, compiler->thread, 0, text).value,
                         basic_type("bool"));
}

IntegerValue condition_test(Session *session, const Condition *condition, ThreadId thread,
                            bool in_script) {
    Bindings bindings = {.reader.arena = context_arena(session->context),
                         .compile = compile,
                         .payload = &(Compiler){session, thread}};
    FrameRef top = {{thread}, FRAME_IN_NATIVE};
    LogicalFrame frame;
    if (in_script && condition->expression && stacks_find_script(session, &top, &frame)) {
        bindings = expressions_bind(session, &top.stack, &frame);
    }
    return test(session, condition, thread, &bindings);
}

bool condition_is_false(Session *session, const Condition *condition, ThreadId thread) {
    g_autoptr(Arena) arena = arena_new();
    IntegerValue truth = test(session, condition, thread, &(Bindings){.reader.arena = arena});
    return !truth.error && !truth.value;
}
