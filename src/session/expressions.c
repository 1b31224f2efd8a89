#include "session/expressions.h"

#include "base/error.h"
#include "decode/decoder.h"
#include "program/expressions/compiler.h"
#include "program/expressions/evaluate.h"
#include "program/expressions/operators.h"
#include "program/stacks/stack.h"
#include "program/stacks/variables.h"
#include "program/values/object_model.h"

#include <string.h>

static Value find_outer(const Bindings *bindings, const char *name) {
    Decoder *decoder = bindings->script_frame->decoder;
    return decoder->class->outer_name(decoder, &bindings->reader, bindings->script_frame, name);
}

Bindings expressions_bind(Session *session, const StackRef *stack, const LogicalFrame *frame) {
    StackRef own_stack = *stack;
    LogicalFrame own_frame = *frame;
    context_enter_fiber(session->context, &own_stack, &own_frame);
    stack = &own_stack;
    frame = &own_frame;

    Program *program = context_program(session->context);
    Bindings bindings = {.frame.program = program};
    if (frame->is_script) {
        bindings.find_outer = find_outer;
        bindings.script_frame = arena_copy(context_arena(session->context), frame, sizeof *frame);
    } else if (frame->on_thread && stack->thread) {
        program_frame(program, stack->thread, frame->first_native, &bindings.frame);
    }
    bindings.reader = (ValueReader){bindings.frame.program, context_arena(session->context)};

    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    Decoder *decoder = frame->decoder;
    if (decoder && decoder->class->variables &&
        decoder->class->variables(decoder, stack, frame, names)) {
        bindings.name_count = names->len;
        bindings.names = names->len ? arena_elements(bindings.reader.arena, names)
                                    : arena_array(bindings.reader.arena, NamedValue, 1);
    }
    return bindings;
}

bool expressions_variables(const Bindings *bindings, const LogicalFrame *frame, GArray *variables,
                           GError **error) {
    if (bindings->names) {
        g_array_append_vals(variables, bindings->names, bindings->name_count);
        return true;
    }
    if (!frame_function(&bindings->frame, &(Dwarf_Die){0})) {
        return fail(error, bindings->frame.site ? "this frame has no debug info"
                                                : "nothing is known of this frame's variables");
    }
    frame_variables(&bindings->frame, bindings->reader.arena, variables);
    if (frame->decoder && frame->decoder->class->tidy_variables) {
        frame->decoder->class->tidy_variables(frame->decoder, variables);
    }
    return true;
}

Value expressions_read(Session *session, Bindings *bindings, const char *text, const Type *beside,
                       const char **spelling) {
    g_autoptr(GError) error = NULL;
    const Expression *expression = expression_parse(bindings->reader.arena, text, &error);
    Value value = expression ? evaluate_beside(bindings, expression, beside)
                             : value_failed(&bindings->reader, "%s", error->message);
    if (bindings->find_outer && !value.error && value.type->is_boolean) {
        value =
            find_outer(bindings, value_integer(&bindings->reader, value).value ? "true" : "false");
    }
    bool compiles = expression && bindings->frame.thread && session->target->ops->evaluate &&
                    compiler_is_needed(bindings, expression, value);
    *spelling = compiles ? compiler_spelling(bindings, expression) : NULL;
    return value;
}

NamedValue expressions_evaluate(Session *session, Bindings *bindings, const char *text,
                                const Type *beside) {
    Target *target = session->target;
    const char *spelling = NULL;
    NamedValue result = {.value = expressions_read(session, bindings, text, beside, &spelling)};
    if (spelling) {
        result = target->ops->evaluate(target, bindings->reader.arena, bindings->frame.thread,
                                       bindings->frame.index, spelling);
    }
    result.name = arena_string(bindings->reader.arena, text);
    return result;
}

bool expressions_assign(Session *session, Bindings *bindings, Value place, const char *text,
                        GError **error) {
    const ValueReader *reader = &bindings->reader;
    Target *target = session->target;
    place = value_unwrapped(reader, place);
    if (value_model(place)) {
        return fail(error, "ltui does not change the objects of a script");
    }
    if (!target->ops->write) {
        return fail(error, "this target cannot change values");
    }
    if (place.error || value_convert(reader, place, place.type).error ||
        place.type->kind == TYPE_ARRAY || place.type->kind == TYPE_STRUCT) {
        return fail(error, "only a number, an enumerator or a pointer can be changed");
    }
    if (place.copy && (!place.copy->register_name || place.address > 0)) {
        return fail(error, "that is a copy, and cannot be changed");
    }
    NamedValue given = expressions_evaluate(session, bindings, text, place.type);
    Value value = given.text ? (Value){"that is no number, enumerator or pointer"}
                             : value_convert(reader, given.value, place.type);
    size_t size =
        MIN(place.bit_size ? (place.bit_offset + place.bit_size + 7U) / 8 : place.type->size,
            sizeof(Wide));
    Wide bits = 0;
    Wide old = 0;
    const char *failure = value_read(reader, value, &bits, MIN(place.type->size, sizeof bits));
    if (!failure && place.bit_size) {
        Wide mask = (~(Wide)0 >> (sizeof mask * 8 - place.bit_size)) << place.bit_offset;
        failure = value_read(reader, place, &old, size);
        bits = (old & ~mask) | (bits << place.bit_offset & mask);
    }
    return failure ? fail(error, "%s", failure)
                   : target->ops->write(target, &place, &bits, size, error);
}
