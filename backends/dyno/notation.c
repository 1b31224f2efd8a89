#include "dyno/notation.h"

#include "dyno/containers.h"
#include "dyno/syntax.h"
#include "program/expressions/operators.h"
#include "program/values/summary.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_SPELLING = 400, /* later parts are left out; this bounds the walk too */
    DEEPEST_TYPE = 6,
    SUBSTITUTION_LIMIT = 1024,
};

typedef struct {
    const ValueReader *reader;
    GString *text;
    const char **error;
    int depth;
} Speller;

static void append_type(Speller *speller, Value type);

static Value member(const Speller *speller, Value value, const char *path) {
    return value_path(speller->reader, value, path);
}

static const char *enum_member(const Speller *speller, Value value, const char *path) {
    TextValue name = value_enum_name(speller->reader, member(speller, value, path));
    return name.error ? "" : name.text;
}

static void append_unknown(Speller *speller, const char *error) {
    g_string_append_c(speller->text, '?');
    *speller->error = *speller->error ? *speller->error : error;
}

static void append_text(Speller *speller, TextValue text) {
    if (text.error) {
        append_unknown(speller, text.error);
    } else {
        g_string_append(speller->text, text.text);
    }
}

/* Starts a list's item; false once the text is long enough. */
static bool begin_item(Speller *speller, uint64_t index) {
    bool is_full = speller->text->len > LONGEST_SPELLING;
    g_string_append_printf(speller->text, "%s%s", index ? ", " : "", is_full ? "..." : "");
    return !is_full;
}

static void append_quoted(Speller *speller, TextValue text) {
    Arena *arena = speller->reader->arena;
    if (!text.error) {
        const Type *type = type_new_array(arena, basic_type("char"), text.length, true);
        Value characters = value_of_bytes(arena, type, text.text, text.length);
        text.text = summary_of(speller->reader, characters, SUMMARY_WHOLE).text;
    }
    append_text(speller, text);
}

static void append_plain(Speller *speller, Value value) {
    const ValueReader *reader = speller->reader;
    if (value.error) {
        append_unknown(speller, value.error);
    } else if (value.type->kind == TYPE_ENUM) {
        append_text(speller, value_enum_name(reader, value));
    } else if (strcmp(type_name(value.type), "chpl::UniqueString") == 0) {
        append_quoted(speller, unique_string_text(reader, value));
    } else {
        Summary shown = summary_of(reader, value, SUMMARY_BRIEF);
        append_text(speller, (TextValue){shown.is_unavailable ? shown.text : NULL, shown.text});
    }
}

static void append_param(Speller *speller, Value param) {
    Value value = member(speller, value_dynamic(speller->reader, param), "value_");
    Value enum_constant = member(speller, value, "str");
    if (!value.error && g_str_equal(type_bare_name(value.type), "NoneValue")) {
        g_string_append(speller->text, "none");
    } else if (enum_constant.error) {
        append_plain(speller, value);
    } else {
        append_text(speller, value_text(speller->reader, enum_constant, VALUE_TEXT_LIMIT));
    }
}

static void append_bare(Speller *speller, Value qualified) {
    if (member_integer(speller->reader, qualified, "param_").value) {
        append_param(speller, member(speller, qualified, "param_"));
    } else {
        append_type(speller, member(speller, qualified, "type_"));
    }
}

static void append_qualified(Speller *speller, Value qualified) {
    const char *kind = enum_member(speller, qualified, "kind_");
    if (strcmp(kind, "PARAM") == 0) {
        g_string_append(speller->text, "param ");
    } else if (strcmp(kind, "TYPE") == 0) {
        g_string_append(speller->text, "type ");
    }
    append_bare(speller, qualified);
}

/* As a declaration would have it. Rows have the shorter form above. */
static void append_declared(Speller *speller, Value qualified) {
    TextValue kind = value_enum_name(speller->reader, member(speller, qualified, "kind_"));
    if (kind.error) {
        append_unknown(speller, kind.error);
        return;
    }
    if (g_str_equal(kind.text, "CONST_VAR") || g_str_equal(kind.text, "CONST_INTENT")) {
        g_string_append(speller->text, "const ");
    } else if (!g_str_equal(kind.text, "UNKNOWN") && !g_str_equal(kind.text, "DEFAULT_INTENT")) {
        g_autofree char *words = g_ascii_strdown(kind.text, -1);
        g_string_append_printf(speller->text, "%s ", g_strdelimit(words, "_", ' '));
    }
    append_type(speller, member(speller, qualified, "type_"));
    if (member_integer(speller->reader, qualified, "param_").value) {
        g_string_append(speller->text, " = ");
        append_param(speller, member(speller, qualified, "param_"));
    }
}

static int in_field_order(const void *left, const void *right, void *payload) {
    const Speller *speller = payload;
    NodeId a = node_id_read(speller->reader, member(speller, *(const Value *)left, "first"));
    NodeId b = node_id_read(speller->reader, member(speller, *(const Value *)right, "first"));
    return (a.post_order > b.post_order) - (a.post_order < b.post_order);
}

/* An array or a domain has its `_instance` beside the parts that Chapel shows, which are no fields.
 */
static void drop_fields(const Speller *speller, GArray *pairs) {
    for (guint i = pairs->len; i-- > 0;) {
        Value key = member(speller, g_array_index(pairs, Value, i), "first");
        if (node_id_read(speller->reader, key).symbol_path) {
            g_array_remove_index(pairs, i);
        }
    }
}

static void append_substitution(Speller *speller, const GArray *pairs, guint index) {
    append_bare(speller, member(speller, g_array_index(pairs, Value, index), "second"));
}

/* What a generic type was instantiated with, or a tuple's elements. */
static void append_substitutions(Speller *speller, Value type, const char *tag) {
    Value table = member(speller, type, "subs_");
    if (table.error) {
        return;
    }
    g_autoptr(GArray) pairs = g_array_new(FALSE, FALSE, sizeof(Value));
    const char *error = hash_table_elements(speller->reader, table, SUBSTITUTION_LIMIT, pairs);
    bool is_array = g_str_equal(tag, "ArrayType");
    if (is_array || g_str_equal(tag, "DomainType")) {
        drop_fields(speller, pairs);
    }
    g_array_sort_with_data(pairs, in_field_order, speller);
    if (is_array && !error) {
        g_string_append_c(speller->text, '[');
        if (pairs->len == 2) {
            append_substitution(speller, pairs, 0);
            g_string_append(speller->text, "] ");
            append_substitution(speller, pairs, 1);
        } else {
            g_string_append_c(speller->text, ']');
        }
    } else if (error || pairs->len > 0) {
        g_string_append_c(speller->text, '(');
        for (guint i = 0; !error && i < pairs->len && begin_item(speller, i); i++) {
            append_substitution(speller, pairs, i);
        }
        if (error) {
            append_unknown(speller, error);
        }
        g_string_append_c(speller->text, ')');
    }
}

static void append_class(Speller *speller, Value type) {
    const char *decorator = enum_member(speller, type, "decorator_.val_");
    if (g_str_has_prefix(decorator, "BORROWED")) {
        g_string_append(speller->text, "borrowed ");
    } else if (g_str_has_prefix(decorator, "UNMANAGED")) {
        g_string_append(speller->text, "unmanaged ");
    } else if (g_str_has_prefix(decorator, "MANAGED")) {
        append_type(speller, member(speller, type, "manager_"));
        g_string_append_c(speller->text, ' ');
    }
    append_type(speller, member(speller, type, "manageableType_"));
    if (g_str_has_suffix(decorator, "_NILABLE")) {
        g_string_append_c(speller->text, '?');
    }
}

/* "IntType" is `int`, and "AnyIntegralType" is `integral`. */
static void append_tag(Speller *speller, const char *tag) {
    static const char *const exceptions[][2] = {
        {"CStringType", "c_string"},
        {"CPtrType", "c_ptr"},
        {"CFnPtrType", "c_fn_ptr"},
        {"HeapBufferType", "_ddata"},
        {"FnIteratorType", "iterator"},
        {"LoopExprIteratorType", "loop expression"},
        {"PromotionIteratorType", "promoted expression"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(exceptions); i++) {
        if (g_str_equal(tag, exceptions[i][0])) {
            g_string_append(speller->text, exceptions[i][1]);
            return;
        }
    }
    size_t length = strlen(tag) - (g_str_has_suffix(tag, "Type") ? strlen("Type") : 0);
    size_t skipped = g_str_has_prefix(tag, "Any") && length > strlen("Any") ? strlen("Any") : 0;
    g_autofree char *name = g_ascii_strdown(tag + skipped, (gssize)(length - skipped));
    g_string_append(speller->text, name);
}

static void append_by_tag(Speller *speller, Value type, const char *tag) {
    Value name = member(speller, type, "name_|linkageName_");
    if (strcmp(tag, "ClassType") == 0 && name.error) {
        append_class(speller, type);
        return;
    }
    if (name.error) {
        append_tag(speller, tag);
    } else if (strcmp(tag, "TupleType") != 0 && strcmp(tag, "ArrayType") != 0) {
        TextValue text = unique_string_text(speller->reader, name);
        /* The standard modules declare `string`, `range` and their like with an underscore. */
        static const char *const built_in[] = {"_string", "_bytes", "_range",  "_locale",
                                               "_domain", "_owned", "_shared", NULL};
        text.text += text.text && g_strv_contains(built_in, text.text);
        append_text(speller, text);
    }
    IntegerValue width = member_integer(speller->reader, type, "bitwidth_");
    if (width.value && strcmp(tag, "BoolType") != 0) {
        g_string_append_printf(speller->text, "(%" PRId64 ")", (int64_t)width.value);
    }
    if (member_integer(speller->reader, type, "isConst_").value) {
        g_string_append(speller->text, "Const");
    }
    if (member_integer(speller->reader, type, "eltType_").value) {
        g_string_append_c(speller->text, '(');
        append_type(speller, member(speller, type, "eltType_"));
        g_string_append_c(speller->text, ')');
    }
    append_substitutions(speller, type, tag);
}

static void append_type(Speller *speller, Value type) {
    IntegerValue pointer = value_integer(speller->reader, type);
    if (!pointer.error && !pointer.value) { /* Dyno's own "not known yet" */
        g_string_append(speller->text, "unknown");
        return;
    }
    TextValue tag = value_enum_name(speller->reader, member(speller, type, "tag_"));
    if (tag.error) {
        append_unknown(speller, tag.error);
    } else if (speller->depth == DEEPEST_TYPE) {
        g_string_append(speller->text, "...");
    } else {
        speller->depth++;
        append_by_tag(speller, value_dynamic(speller->reader, type), tag.text);
        speller->depth--;
    }
}

static void append_actuals(Speller *speller, Value call_info) {
    Contents actuals = value_elements(speller->reader, member(speller, call_info, "actuals_"));
    g_string_append_c(speller->text, '(');
    if (actuals.first.error) {
        append_unknown(speller, actuals.first.error);
    }
    for (uint64_t i = 0; i < actuals.count && begin_item(speller, i); i++) {
        Value actual = contents_next(speller->reader, &actuals).value;
        TextValue name = member_string(speller->reader, actual, "byName_");
        if (name.length > 0) {
            g_string_append_printf(speller->text, "%s=", name.text);
        }
        append_qualified(speller, member(speller, actual, "type_"));
    }
    g_string_append_c(speller->text, ')');
}

TextValue formal_name(const ValueReader *reader, Value signature, uint64_t index) {
    Value formals = value_path(reader, signature, "untypedSignature_.formals_");
    return member_string(reader, value_index(reader, formals, index), "name");
}

static void append_formals(Speller *speller, Value signature) {
    const ValueReader *reader = speller->reader;
    Contents types = value_elements(reader, member(speller, signature, "formalTypes_"));
    g_string_append_c(speller->text, '(');
    if (types.first.error) {
        append_unknown(speller, types.first.error);
    }
    for (uint64_t i = 0; i < types.count && begin_item(speller, i); i++) {
        append_text(speller, formal_name(reader, signature, i));
        g_string_append(speller->text, ": ");
        append_qualified(speller, contents_next(reader, &types).value);
    }
    g_string_append_c(speller->text, ')');
}

static void append_id(Speller *speller, Value id) {
    NodeId read = node_id_read(speller->reader, id);
    TextValue path = unique_string_of_word(speller->reader, read.symbol_path);
    append_text(speller,
                (TextValue){read.error ? read.error : path.error,
                            path.length ? node_id_format(speller->reader, &read) : "<no ID>"});
}

bool is_type_class(const char *name) {
    return g_str_has_prefix(name, "chpl::types::") && g_str_has_suffix(name, "Type") &&
           !g_str_has_suffix(name, "::QualifiedType");
}

static void append_object(Speller *speller, Value argument, Value object) {
    const char *type = type_name(object.type);
    if (strcmp(type, "chpl::ID") == 0) {
        append_id(speller, object);
    } else if (strcmp(type, "chpl::types::QualifiedType") == 0) {
        append_qualified(speller, object);
    } else if (is_type_class(type)) {
        append_type(speller, argument);
    } else if (strcmp(type, "chpl::resolution::TypedFnSignature") == 0) {
        append_text(speller, member_string(speller->reader, object, "untypedSignature_.name_"));
        append_formals(speller, object);
    } else if (strcmp(type, "chpl::resolution::CallInfo") == 0) {
        append_text(speller, member_string(speller->reader, object, "name_"));
        append_actuals(speller, object);
    } else if (!member(speller, object, "id_").error) { /* nodes, scopes, untyped signatures */
        append_id(speller, member(speller, object, "id_"));
    } else if (type_is_std(object.type, "basic_string")) {
        append_text(speller, value_text(speller->reader, object, VALUE_TEXT_LIMIT));
    } else if (strcmp(type, "chpl::UniqueString") == 0) {
        append_plain(speller, object);
    } else if (argument.type->kind != TYPE_STRUCT) {
        append_plain(speller, argument);
    } else {
        g_string_append(speller->text, "{...}");
    }
}

static void append_argument(Speller *speller, Value argument) {
    if (argument.error) {
        append_unknown(speller, argument.error);
    } else if (argument.type->kind != TYPE_POINTER) {
        append_object(speller, argument, argument);
    } else {
        Value object = value_dereference(speller->reader, argument);
        if (object.error) {
            IntegerValue pointer = value_integer(speller->reader, argument);
            append_text(speller, (TextValue){pointer.value ? object.error : pointer.error, "null"});
        } else {
            append_object(speller, argument, object);
        }
    }
}

static const char *spell(const ValueReader *reader, void (*append)(Speller *, Value), Value value,
                         const char **error) {
    g_autoptr(GString) text = g_string_new("");
    append(&(Speller){.reader = reader, .text = text, .error = error}, value);
    return arena_string(reader->arena, text->str);
}

const char *spell_actuals(const ValueReader *reader, Value call_info, const char **error) {
    return spell(reader, append_actuals, call_info, error);
}

const char *spell_formals(const ValueReader *reader, Value signature, const char **error) {
    return spell(reader, append_formals, signature, error);
}

const char *spell_declared(const ValueReader *reader, Value qualified, const char **error) {
    return spell(reader, append_declared, qualified, error);
}

const char *spell_argument(const ValueReader *reader, Value argument, const char **error) {
    return spell(reader, append_argument, argument, error);
}
