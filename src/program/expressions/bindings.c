#include "program/expressions/bindings.h"

#include "base/spelling.h"
#include "program/dwarf/die.h"
#include "program/expressions/operators.h"
#include "program/stacks/stack.h"
#include "program/stacks/variables.h"
#include "program/values/access.h"

#include <string.h>

/* g++ 12 describes a coroutine's parameters only as members of `*frame_ptr`. */
static const char *const OWNERS[] = {"this", "frame_ptr", "__closure"};

static Value find_local(const Bindings *bindings, const char *name) {
    for (uint32_t i = bindings->name_count; i-- > 0;) {
        const NamedValue *named = &bindings->names[i];
        if (named->value.type && !named->out_of_scope && g_str_equal(named->name, name)) {
            return named->value;
        }
    }
    for (uint32_t i = bindings->name_count; i-- > 0;) {
        if (bindings->names[i].value.error && g_str_equal(bindings->names[i].name, name)) {
            return bindings->names[i].value;
        }
    }
    Frame frame = bindings->frame;
    Value value = frame_variable(&frame, bindings->reader.arena, name);
    for (frame.scope++; value.misuse && bindings->looks_outward && frame_scope(&frame);
         frame.scope++) {
        value = frame_variable(&frame, bindings->reader.arena, name);
    }
    return value;
}

/* A lambda or a coroutine may have the `this` of its method among its members. */
static Value find_in(const Bindings *bindings, const char *owner, const char *name) {
    const ValueReader *reader = &bindings->reader;
    Value object = find_local(bindings, owner);
    Value member = value_member(reader, object, name);
    return member.misuse ? value_member(reader, value_path(reader, object, "this|__this"), name)
                         : member;
}

const char *bindings_owner(const Bindings *bindings, const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(OWNERS) && find_local(bindings, name).misuse; i++) {
        if (!find_in(bindings, OWNERS[i], name).misuse) {
            return OWNERS[i];
        }
    }
    return NULL;
}

static Value find_constant(const Bindings *bindings, const char *name, const Type *beside) {
    const ValueReader *reader = &bindings->reader;
    const Frame *frame = &bindings->frame;
    uint64_t word = 0;
    if (g_str_equal(name, "true") || g_str_equal(name, "false")) {
        return value_of_integer(reader, basic_type("bool"), *name == 't');
    }
    if (g_str_equal(name, "NULL") || g_str_equal(name, "nullptr") ||
        (g_str_equal(name, "nil") && beside && beside->is_chapel)) {
        return value_of_integer(reader, type_new_pointer(reader->arena, basic_type("void")), 0);
    }
    if (*name == '$' && architecture_register(frame->program->architecture, name + 1) >= 0 &&
        program_frame_register(frame->program, frame->stack, frame->index, name + 1, &word)) {
        return value_of_integer(reader, basic_type("unsigned long"), word);
    }
    uint32_t count = 0;
    const Enumerator *enumerators = beside ? type_enumerators(beside, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (g_str_equal(enumerators[i].name, name_last_component(name))) {
            return value_of_integer(reader, beside, (Wide)enumerators[i].value);
        }
    }
    return (Value){0};
}

static Value with_hint(const ValueReader *reader, Value failure, const char *name,
                       GPtrArray *names) {
    g_ptr_array_add(names, NULL);
    g_autofree char *hint = spelling_hint(name, (const char **)names->pdata);
    failure.error = arena_printf(reader->arena, "%s%s", failure.error, hint);
    return failure;
}

/* A macro or an enumerator is in no index, and is seldom written in lower case alone. */
static Value refuse_name(const Bindings *bindings, Value failure, const char *name) {
    const ValueReader *reader = &bindings->reader;
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    g_array_append_vals(variables, bindings->names, bindings->name_count);
    frame_variables(&bindings->frame, reader->arena, variables);
    for (guint i = 0; i < variables->len; i++) {
        g_ptr_array_add(names, (void *)g_array_index(variables, NamedValue, i).name);
    }
    const Type *object = value_dereference(reader, find_local(bindings, "this")).type;
    bool is_plain = !name[strspn(name, "abcdefghijklmnopqrstuvwxyz0123456789_")];
    if (!is_plain || program_find_symbol(reader->program, name) ||
        (object && type_declares(object, name))) {
        failure.misuse = MISUSE_OF_TYPE;
    }
    return with_hint(reader, failure, name, names);
}

Value bindings_find(const Bindings *bindings, const char *name, const Type *beside) {
    Value value = find_local(bindings, name);
    if (value.misuse && bindings->find_outer) {
        return bindings->find_outer(bindings, name);
    }
    const char *owner = value.misuse ? bindings_owner(bindings, name) : NULL;
    if (!value.misuse || owner) {
        return owner ? find_in(bindings, owner, name) : value;
    }
    value = find_constant(bindings, name, beside);
    value = value.type ? value : frame_global(&bindings->frame, bindings->reader.arena, name);
    return value.misuse ? refuse_name(bindings, value, name) : value;
}

Value bindings_member(const Bindings *bindings, Value owner, const char *name) {
    const ValueReader *reader = &bindings->reader;
    Value member = value_member(reader, owner, name);
    if (member.misuse != MISUSE_OF_NAME || !owner.type || owner.type->objects) {
        return member;
    }
    /* A syntax tree is held by pointers to its base class. */
    Value whole = value_dynamic(reader, owner);
    member = value_member(reader, whole, name);
    if (!member.misuse || !whole.type) {
        return member;
    }
    /* It may be static, or behind an `operator->`, or belong to a class that derives from this. */
    if (type_declares(whole.type, name) || type_declares(whole.type, "operator->") ||
        strstr(name, "::") || (whole.error && type_is_polymorphic(whole.type))) {
        member.misuse = MISUSE_OF_TYPE;
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    uint32_t count = 0;
    for (const Member *other = type_members(whole.type, &count); count > 0; other++, count--) {
        g_ptr_array_add(names, (void *)other->name);
    }
    return with_hint(reader, member, name, names);
}

const Type *bindings_type(const Bindings *bindings, const char *name) {
    static const char *const noise[] = {"const ", "struct ", "union ", "enum "};
    g_autofree char *bare = g_strchomp(g_strndup(name, strcspn(name, "*")));
    const char *start = bare;
    for (size_t i = 0; i < G_N_ELEMENTS(noise); i++) {
        start += g_str_has_prefix(start, noise[i]) ? strlen(noise[i]) : 0;
    }
    const Type *type = basic_type(start);
    type = type ? type : program_find_type(bindings->reader.program, start);
    for (; type && (name = strchr(name, '*')); name++) {
        type = type_new_pointer(bindings->reader.arena, type);
        ((Type *)type)->size = bindings->reader.program->architecture->word_size;
    }
    return type;
}

bool bindings_are_rust(const Bindings *bindings) {
    Dwarf_Die function;
    return frame_function(&bindings->frame, &function) && die_is_rust(&function);
}
