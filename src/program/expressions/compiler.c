#include "program/expressions/compiler.h"

#include "program/expressions/evaluate.h"

#include <inttypes.h>
#include <string.h>

const Expression *compiler_part(const Expression *expression) {
    if (!expression || expression->kind == EXPRESSION_CALL ||
        expression->kind == EXPRESSION_EFFECT || expression->kind == EXPRESSION_FOREIGN ||
        expression_is(expression, "?") || expression_is(expression, ",")) {
        return expression;
    }
    const Expression *left = compiler_part(expression->left);
    return left ? left : compiler_part(expression->right);
}

/* It would take Rust's values for C's, and may be wrong without a word. */
bool compiler_is_needed(const Bindings *bindings, const Expression *expression, Value result) {
    const Expression *part = compiler_part(expression);
    if (bindings_are_rust(bindings)) {
        return result.misuse && part &&
               (part->kind != EXPRESSION_CALL || part->left->kind == EXPRESSION_NAME);
    }
    return result.misuse == MISUSE_OF_TYPE || (result.misuse && part);
}

static void respell(Bindings *bindings, const Expression *expression, const Type *beside,
                    GString *text) {
    const Expression *parts[] = {expression->left, expression->right};
    if (expression->kind == EXPRESSION_NAME) {
        /* LLDB finds an enumerator only through its type. */
        Value value = beside && beside->kind == TYPE_ENUM
                          ? bindings_find(bindings, expression->word, beside)
                          : (Value){0};
        if (value.copy && !value.error && bindings_find(bindings, expression->word, NULL).misuse) {
            g_string_append_printf(text, "(%" PRId64 ")",
                                   (int64_t)value_integer(&bindings->reader, value).value);
            return;
        }
        bool is_hidden = g_strcmp0(bindings_owner(bindings, expression->word), "frame_ptr") == 0;
        g_string_append(text, is_hidden ? "frame_ptr->" : "");
    }
    size_t done = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(parts) && parts[i]; i++) {
        size_t start = parts[i]->offset - expression->offset;
        g_string_append_len(text, expression->text + done, (gssize)(start - done));
        respell(bindings, parts[i],
                parts[1 - i] && parts[i]->kind == EXPRESSION_NAME
                    ? evaluate(bindings, parts[1 - i]).type
                    : NULL,
                text);
        done = start + strlen(parts[i]->text);
    }
    if (expression->kind != EXPRESSION_MEMBER) {
        g_string_append(text, expression->text + done);
        return;
    }
    /* To LLDB a Rust reference is a pointer, and the members of a tuple are __0 and so on. */
    Value owner = evaluate(bindings, expression->left);
    if (owner.type && owner.type->is_reference && !owner.type->is_rust) {
        owner = value_pointee(&bindings->reader, owner);
    }
    bool is_pointer =
        strstr(expression->text + done, "->") || (owner.type && owner.type->kind == TYPE_POINTER);
    g_string_append_printf(text, "%s%s%s", is_pointer ? "->" : ".",
                           g_ascii_isdigit(*expression->word) ? "__" : "", expression->word);
}

const char *compiler_spelling(Bindings *bindings, const Expression *expression) {
    g_autoptr(GString) text = g_string_new(NULL);
    respell(bindings, expression, NULL, text);
    return arena_string(bindings->reader.arena, text->str);
}

const char *compiler_fault(const ValueReader *reader, Address address,
                           const Expression *condition) {
    Bindings bindings = {*reader,
                         {reader->program, program_module_at(reader->program, address),
                          .site = address, .error = "it does not run"},
                         .looks_outward = true,
                         .tries_every_branch = true};
    Value truth = evaluate_truth(&bindings, condition);
    return truth.misuse == MISUSE_OF_NAME ? truth.error : NULL;
}
