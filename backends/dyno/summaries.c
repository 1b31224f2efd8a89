#include "dyno/summaries.h"

#include "dyno/notation.h"
#include "dyno/syntax.h"

#include <inttypes.h>

static const char *spell_struct(const ValueReader *reader, Value value, const char **error) {
    const char *name = type_name(value.type);
    if (g_str_equal(name, "chpl::types::QualifiedType")) {
        return spell_declared(reader, value, error);
    }
    return g_str_equal(name, "chpl::UniqueString") || g_str_equal(name, "chpl::ID")
               ? spell_argument(reader, value, error)
               : NULL;
}

static const char *spell_target(const ValueReader *reader, Value pointer, const char **error) {
    const char *name = type_name(type_target(pointer.type));
    if (is_type_class(name) || g_str_equal(name, "chpl::resolution::TypedFnSignature")) {
        return spell_argument(reader, pointer, error);
    }
    if (!g_str_has_prefix(name, "chpl::uast::")) {
        return NULL;
    }
    TextValue kind = node_kind(reader, pointer);
    return kind.error ? NULL
                      : arena_printf(reader->arena, "%s %s", kind.text,
                                     spell_argument(reader, pointer, error));
}

/* By name, since finding a pointer's target may take reading another unit. */
static bool points_into_dyno(const Type *type) {
    return type->kind == TYPE_POINTER && !type->is_reference &&
           (g_str_has_prefix(type_name(type), "chpl::") ||
            g_str_has_prefix(type_name(type), "const chpl::")) &&
           type_target_kind(type) == TYPE_STRUCT;
}

const char *summaries_spell(const ValueReader *reader, const Value *value) {
    const char *error = NULL;
    const char *text = NULL;
    uint64_t address = points_into_dyno(value->type) ? value_integer(reader, *value).value : 0;
    if (value->type->kind == TYPE_STRUCT) {
        text = spell_struct(reader, *value, &error);
    } else if (address) {
        text = spell_target(reader, *value, &error);
        text = text ? arena_printf(reader->arena, "0x%" PRIx64 " (%s)", address, text) : NULL;
    }
    return error ? NULL : text;
}
