#include "dyno/rows.h"

#include "dyno/notation.h"
#include "program/stacks/variables.h"

#include <string.h>

enum {
    CONTEXT_SEARCH_LIMIT = 64, /* frames */
};

typedef struct {
    const ResolverStack *stack;
    const ValueReader *reader;
    const char *context_error;
    Row *row;
    const NativeFrame *anchor;
    LogicalFrame frame;
} RowBuilder;

Value rows_find_context(const ResolverStack *stack, uint32_t first) {
    const ValueReader *reader = &stack->reader;
    const char *first_error = NULL;
    for (uint32_t frame = first; frame - first < CONTEXT_SEARCH_LIMIT; frame++) {
        Role role = role_of(stack_frame(stack, frame));
        if (role == ROLE_FOREIGN || role == ROLE_TRAVERSE) {
            continue;
        }
        Value pointer = stack_context(stack, frame);
        if (!pointer.error) {
            Value chpl_context = value_dereference(reader, pointer);
            const char *error = locator_open(stack->locator, chpl_context);
            if (!error) {
                return chpl_context;
            }
            first_error = first_error ? first_error : error;
        }
    }
    return (Value){.error = first_error ? first_error : "no frame still has the Context"};
}

static void add_note(RowBuilder *builder, const char *note) {
    const char *earlier = builder->frame.note;
    builder->frame.note =
        earlier ? arena_printf(builder->reader->arena, "%s; %s", earlier, note) : note;
}

static void degrade(RowBuilder *builder, const char *what, const char *why) {
    if (why) {
        builder->frame.inferred = true;
        add_note(builder, arena_printf(builder->reader->arena, "%s: %s", what, why));
    }
}

static void place(RowBuilder *builder, NodeId id) {
    if (id.error) {
        degrade(builder, "no position", id.error);
        return;
    }
    NodeLocation location = builder->context_error ? (NodeLocation){.error = builder->context_error}
                                                   : locator_find(builder->stack->locator, &id);
    if (location.error) {
        degrade(builder,
                arena_printf(builder->reader->arena, "no position for %s",
                             node_id_format(builder->reader, &id)),
                location.error);
        return;
    }
    builder->row->path = location.path;
    if (!locator_place(builder->stack->locator, &location, &builder->frame)) {
        add_note(builder, "the file has changed since Dyno read it");
    }
}

static Value anchor_variable(const RowBuilder *builder, const char *name) {
    return stack_variable(builder->stack, builder->row->span.anchor, name);
}

/* A frame whose Chapel name is lost keeps its native one. */
static void set_name(RowBuilder *builder, TextValue name) {
    degrade(builder, "no name", name.error);
    builder->frame.function = name.error   ? builder->anchor->name
                              : *name.text ? name.text
                                           : "<expression>";
}

static void read_expression(RowBuilder *builder) {
    const ValueReader *reader = builder->reader;
    Value node = span_node(builder->stack, &builder->row->span);
    TextValue name = node_called_name(reader, node);
    TextValue kind = node_kind(reader, node);
    degrade(builder, "no name", name.error);
    builder->frame.function = name.length > 0 ? name.text : "<expression>";
    if (name.length == 0 && kind.text) {
        builder->frame.detail = arena_printf(reader->arena, " %s", kind.text);
    }
    place(builder, node_id_of(reader, node));
}

static void read_call(RowBuilder *builder) {
    const ValueReader *reader = builder->reader;
    const Span *span = &builder->row->span;
    Value node = span_node(builder->stack, span);
    /* In handleCallExpr itself the CallInfo is a local, which may not be constructed yet. */
    if (span->role == ROLE_CALL_NODE && !node_called_name(reader, node).error) {
        read_expression(builder);
        return;
    }
    bool is_implicit = span_is_implicit_call(builder->stack, span);
    if (is_implicit) {
        add_note(builder, "implicit call");
    }
    if (span->role == ROLE_CALL_NODE) {
        degrade(builder, "the name may be an earlier call's", "the node does not give it");
    }
    Value info = span_call_info(builder->stack, span);
    TextValue name = member_string(reader, info, "name_");
    if (name.length == 0 && !is_implicit) {
        TextValue written = node_called_name(reader, node);
        name = written.error ? name : written;
    }
    set_name(builder, name);
    const char *error = NULL;
    builder->frame.detail = arena_printf(reader->arena, "%s%s", spell_actuals(reader, info, &error),
                                         is_implicit ? " implicit" : "");
    degrade(builder, "actuals", error);
    place(builder, node_id_of(reader, node));
}

/* An optimised query may have lost a parameter that its macro has copied. */
static NodeId module_level_id(const RowBuilder *builder) {
    const ValueReader *reader = builder->reader;
    NodeId id = node_id_read(reader, anchor_variable(builder, "id"));
    Value arguments = anchor_variable(builder, "BEGIN_QUERY_ARGS");
    NodeId copy = id.error ? node_id_read(reader, value_index(reader, arguments, 0)) : id;
    return copy.error ? id : copy;
}

static void read_module_level(RowBuilder *builder) {
    NodeId id = module_level_id(builder);
    TextValue path =
        id.error ? (TextValue){0} : unique_string_of_word(builder->reader, id.symbol_path);
    builder->frame.function =
        arena_printf(builder->reader->arena, "<module %s>", path.text ? path.text : "?");
    degrade(builder, "no name", path.error);
    place(builder, id);
}

static void read_signature(RowBuilder *builder, const char *label) {
    const ValueReader *reader = builder->reader;
    Value signature = anchor_variable(builder, "sig");
    Value untyped = value_member(reader, signature, "untypedSignature_");
    set_name(builder, member_string(reader, untyped, "name_"));
    const char *error = NULL;
    builder->frame.detail =
        arena_printf(reader->arena, "%s %s", spell_formals(reader, signature, &error), label);
    degrade(builder, "formals", error);
    place(builder, node_id_of(reader, untyped));
}

static void read_body(RowBuilder *builder) {
    IntegerValue generic =
        member_integer(builder->reader, anchor_variable(builder, "sig"), "instantiatedFrom_");
    read_signature(builder, generic.value ? "instantiation" : "body");
}

static void read_query(RowBuilder *builder) {
    const ValueReader *reader = builder->reader;
    const NativeFrame *native = builder->anchor;
    g_autoptr(GArray) variables = g_array_new(FALSE, FALSE, sizeof(NamedValue));
    Frame frame;
    if (program_frame(reader->program, builder->stack->thread, native->index, &frame)) {
        frame_variables(&frame, reader->arena, variables);
    }
    g_autoptr(GString) arguments = g_string_new("");
    const char *error = NULL;
    for (guint i = 0; i < variables->len; i++) {
        const NamedValue *variable = &g_array_index(variables, NamedValue, i);
        if (variable->is_parameter && strcmp(variable->name, "context") != 0 &&
            strcmp(variable->name, "rc") != 0) {
            g_string_append_printf(arguments, "%s%s=%s", arguments->len ? ", " : "", variable->name,
                                   spell_argument(reader, variable->value, &error));
        }
    }
    builder->frame.function = strrchr(native->name, ':') + 1;
    builder->frame.detail = arena_printf(reader->arena, "(%s) query", arguments->str);
    builder->frame.position = native->position;
    degrade(builder, "arguments", error);
}

LogicalFrame rows_read(const ResolverStack *stack, Value chpl_context, const Span *span) {
    Row *row = arena_copy(stack->reader.arena, &(Row){*span, chpl_context}, sizeof *row);
    RowBuilder builder = {stack, &stack->reader, locator_open(stack->locator, chpl_context), row,
                          stack_frame(stack, span->anchor)};
    builder.frame = (LogicalFrame){.kind = "dyno",
                                   .on_thread = true,
                                   .first_native = span->first,
                                   .last_native = span->last,
                                   .decoder_data = row};
    if (role_is_call(span->role)) {
        read_call(&builder);
    } else if (span->role == ROLE_TRAVERSE) {
        read_expression(&builder);
    } else if (span->role == ROLE_BODY) {
        read_body(&builder);
    } else if (span->role == ROLE_CANDIDATE) {
        read_signature(&builder, "candidate");
    } else if (span->role == ROLE_QUERY) {
        read_query(&builder);
    } else {
        read_module_level(&builder);
    }
    return builder.frame;
}
