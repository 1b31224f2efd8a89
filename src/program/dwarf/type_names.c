#include "program/dwarf/type_names.h"

#include "base/intern.h"
#include "program/dwarf/chapel_names.h"

#include <inttypes.h>
#include <string.h>

enum {
    /* Bounds the work on damaged DWARF, in which a function may be its own parameter. */
    PART_LIMIT = 256,
};

typedef struct {
    DebugInfo *info;
    Arena *arena;
    int parts;
} Speller;

static const char *spell(Speller *speller, Dwarf_Die *type, const char *declarator);

/* The declarator is what C writes around the name that is declared: "*", "[3]", "(*)(int)". */
static const char *joined(Arena *arena, const char *name, const char *declarator) {
    return arena_printf(arena, "%s%s%s", name, *declarator && *declarator != '[' ? " " : "",
                        declarator);
}

static const char *bracketed(Arena *arena, const char *declarator) {
    return *declarator && *declarator != '[' ? arena_printf(arena, "(%s)", declarator) : declarator;
}

static const char *spell_target(Speller *speller, Dwarf_Die *entry, const char *declarator) {
    Dwarf_Die target;
    return ++speller->parts < PART_LIMIT && die_reference(entry, DW_AT_type, &target)
               ? spell(speller, &target, declarator)
               : joined(speller->arena, "void", declarator);
}

static const char *spell_array(Speller *speller, Dwarf_Die *array, const char *declarator) {
    declarator = bracketed(speller->arena, declarator);
    FOR_EACH_CHILD(subrange, array) {
        uint64_t last = die_number(&subrange, DW_AT_upper_bound, UINT64_MAX);
        uint64_t length = die_number(&subrange, DW_AT_count, last + 1);
        if (die_is_rust(array)) {
            return arena_printf(speller->arena, "[%s; %" PRIu64 "]",
                                spell_target(speller, array, ""), length);
        }
        declarator = arena_printf(speller->arena, "%s[%.0" PRIu64 "]", declarator, length);
    }
    return spell_target(speller, array, declarator);
}

static const char *spell_function(Speller *speller, Dwarf_Die *function, const char *declarator) {
    g_autoptr(GString) parameters = g_string_new(NULL);
    FOR_EACH_CHILD(parameter, function) {
        bool is_typed = dwarf_tag(&parameter) == DW_TAG_formal_parameter;
        g_string_append_printf(parameters, "%s%s", parameters->len ? ", " : "",
                               is_typed ? spell_target(speller, &parameter, "") : "...");
    }
    return spell_target(speller, function,
                        arena_printf(speller->arena, "%s(%s)",
                                     bracketed(speller->arena, declarator), parameters->str));
}

static const char *spell_qualified(Speller *speller, Dwarf_Die *type, const char *word,
                                   const char *declarator) {
    Dwarf_Die target;
    if (die_reference(type, DW_AT_type, &target) && dwarf_tag(&target) == DW_TAG_pointer_type) {
        return spell_target(speller, type, joined(speller->arena, word, declarator));
    }
    const char *rest = spell_target(speller, type, declarator);
    /* Of an array, its elements may say so already. */
    Dwarf_Die element;
    bool is_said =
        die_reference(type, DW_AT_type, &target) && dwarf_tag(&target) == DW_TAG_array_type &&
        die_reference(&target, DW_AT_type, &element) && dwarf_tag(&element) == dwarf_tag(type);
    return is_said || (g_str_has_prefix(rest, word) && rest[strlen(word)] == ' ')
               ? rest
               : arena_printf(speller->arena, "%s %s", word, rest);
}

static const char *spell(Speller *speller, Dwarf_Die *type, const char *declarator) {
    Dwarf_Die definition;
    type = die_reference(type, DW_AT_signature, &definition) ? &definition : type;
    switch (dwarf_diename(type) ? DW_TAG_typedef : dwarf_tag(type)) {
    case DW_TAG_pointer_type:
        return spell_target(speller, type, arena_printf(speller->arena, "*%s", declarator));
    case DW_TAG_reference_type:
        return spell_target(speller, type, arena_printf(speller->arena, "&%s", declarator));
    case DW_TAG_rvalue_reference_type:
        return spell_target(speller, type, arena_printf(speller->arena, "&&%s", declarator));
    case DW_TAG_ptr_to_member_type:
        return spell_target(speller, type, arena_printf(speller->arena, "::*%s", declarator));
    case DW_TAG_const_type:
        return spell_qualified(speller, type, "const", declarator);
    case DW_TAG_volatile_type:
        return spell_qualified(speller, type, "volatile", declarator);
    case DW_TAG_atomic_type:
        return spell_qualified(speller, type, "_Atomic", declarator);
    case DW_TAG_restrict_type:
        return spell_target(speller, type, declarator);
    case DW_TAG_array_type:
        return spell_array(speller, type, declarator);
    case DW_TAG_subroutine_type:
        return spell_function(speller, type, declarator);
    default:
        return joined(speller->arena, units_qualified_name(speller->info, type), declarator);
    }
}

static const char *spell_type(Arena *arena, const Type *type, const char *declarator) {
    Dwarf_Die die = type->declared.addr ? type->declared : type->die;
    const Type *target = type->details->target;
    if (die.addr) {
        return spell(&(Speller){type->declared.addr ? type->declared_in : type->info, arena}, &die,
                     declarator);
    }
    if (!target) {
        return joined(arena, type->details->name, declarator);
    }
    if (type->kind == TYPE_POINTER) {
        return type->is_rust ? arena_printf(arena, "*const %s", spell_type(arena, target, ""))
                             : spell_type(arena, target, arena_printf(arena, "*%s", declarator));
    }
    if (type->is_rust) {
        return type->is_text ? "str"
                             : arena_printf(arena, "[%s; %" PRIu64 "]",
                                            spell_type(arena, target, ""), type->length);
    }
    return spell_type(
        arena, target,
        arena_printf(arena, "%s[%.0" PRIu64 "]", bracketed(arena, declarator), type->length));
}

const char *type_name(const Type *type) {
    if (!type->details->name) {
        g_autoptr(Arena) arena = arena_new();
        Type bare = *type;
        bare.declared = (Dwarf_Die){0};
        type->details->name = intern(spell_type(arena, &bare, ""));
    }
    return type->details->name;
}

static char *shortened(const char *name) {
    static struct {
        const char *pattern;
        const char *replacement;
        GRegex *regex;
    } edits[] = {
        {"(?<=::)(__(cxx11|cxx1998|debug|1)::)+", ""},
        {", ?std::(allocator|char_traits|default_delete|less|hash|equal_to)(<([^<>]++|(?2))*>)",
         ""},
        {" (?=>)", ""},
        {"std::basic_(string|string_view)<char>", "std::\\1"},
        /* gcc's names for the integers. */
        {"\\b(long long|long|short|__int128) unsigned\\b", "unsigned \\1"},
        {"\\b(long|short) int\\b", "\\1"},
    };
    char *text = g_strdup(name);
    for (size_t i = 0; i < G_N_ELEMENTS(edits) && strpbrk(text, " :"); i++) {
        if (!edits[i].regex) {
            edits[i].regex = g_regex_new(edits[i].pattern, G_REGEX_RAW, 0, NULL);
        }
        char *edited = g_regex_replace(edits[i].regex, text, -1, 0, edits[i].replacement, 0, NULL);
        if (edited) {
            g_free(text);
            text = edited;
        }
    }
    return text;
}

const char *type_declared_name(const Type *type) {
    if (!type->declared_name) {
        g_autoptr(Arena) arena = arena_new();
        const char *name = spell_type(arena, type, "");
        ((Type *)type)->declared_name = type->is_rust     ? intern(name)
                                        : type->is_chapel ? chapel_type_name(name)
                                                          : intern_taken(shortened(name));
    }
    return type->declared_name;
}

bool type_equal(const Type *a, const Type *b) {
    return a && b &&
           (a->details == b->details ||
            (a->size == b->size && *type_bare_name(a) && g_str_equal(type_name(a), type_name(b))));
}

bool type_is_std(const Type *type, const char *name) {
    const char *bare = type_bare_name(type);
    if (type->is_rust || !g_str_has_prefix(bare, name) || !strchr("<", bare[strlen(name)]) ||
        !g_str_has_prefix(type_name(type), "std::")) {
        return false;
    }
    /* Inline namespaces may lie between: __cxx11, __1, __debug. */
    const char *rest = type_name(type) + strlen("std::");
    while (!g_str_equal(rest, bare) &&
           (g_str_has_prefix(rest, "__") || g_str_has_prefix(rest, "filesystem::")) &&
           rest[strcspn(rest, ":<")] == ':') {
        rest += strcspn(rest, ":") + strlen("::");
    }
    return g_str_equal(rest, bare);
}
