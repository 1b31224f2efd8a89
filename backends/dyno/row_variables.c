#include "dyno/row_variables.h"

#include "base/path.h"
#include "dyno/notation.h"

#include <inttypes.h>
#include <string.h>

enum {
    LONGEST_LIST = 256,
    LONGEST_CHOICE = 16, /* frames from resolveFnCall to the candidate that is being tried */
};

typedef struct {
    const ResolverStack *stack;
    const ValueReader *reader;
    const Row *row;
    GArray *variables;
} Listing;

/* Adds the element at that place in a list. */
typedef void AddElement(const Listing *listing, uint64_t index, Value element);

static void add(const Listing *listing, NamedValue variable) {
    g_array_append_val(listing->variables, variable);
}

static const char *numbered(const Listing *listing, const char *stem, uint64_t index) {
    return arena_printf(listing->reader->arena, "%s%" PRIu64, stem, index);
}

/* `name` stands for the elements that are left out. */
static void add_each(const Listing *listing, const char *name, Value list,
                     AddElement *add_element) {
    Contents elements = value_elements(listing->reader, list);
    const char *error = elements.first.error;
    for (uint64_t i = 0; i < MIN(elements.count, LONGEST_LIST); i++) {
        add_element(listing, i, contents_next(listing->reader, &elements).value);
    }
    if (error) {
        add(listing, (NamedValue){name, {error}});
    } else if (elements.count > LONGEST_LIST) {
        add(listing, (NamedValue){name, value_failed(listing->reader, "%" PRIu64 " more",
                                                     elements.count - LONGEST_LIST)});
    }
}

static void add_argument(const Listing *listing, TextValue name, const char *otherwise,
                         Value qualified) {
    const char *error = NULL;
    if (!qualified.error) {
        spell_declared(listing->reader, qualified, &error);
        qualified.error = error;
    }
    add(listing, (NamedValue){name.length ? name.text : otherwise, qualified, true});
}

static void add_actual(const Listing *listing, uint64_t index, Value actual) {
    add_argument(listing, member_string(listing->reader, actual, "byName_"),
                 numbered(listing, "actual", index),
                 value_member(listing->reader, actual, "type_"));
}

static Value anchor_variable(const Listing *listing, const char *name) {
    return stack_variable(listing->stack, listing->row->span.anchor, name);
}

static void add_formal(const Listing *listing, uint64_t index, Value qualified) {
    TextValue name = formal_name(listing->reader, anchor_variable(listing, "sig"), index);
    add_argument(listing, name, numbered(listing, "formal", index), qualified);
}

/* A candidate is known by a typed signature, an untyped one, or its ID alone. */
static void add_function(const Listing *listing, const char *name, Value function,
                         const char *remark) {
    const ValueReader *reader = listing->reader;
    Value untyped = value_member(reader, function, "untypedSignature_");
    Value id = value_member(reader, untyped.misuse ? function : untyped, "id_");
    NodeId node = node_id_read(reader, id.misuse ? function : id);
    if (node.error) {
        add(listing, (NamedValue){name, {node.error, function.type}});
        return;
    }
    const char *error = NULL;
    g_autoptr(GString) text = g_string_new(spell_argument(reader, function, &error));
    Locator *locator = listing->stack->locator;
    NodeLocation location = locator_open(locator, listing->row->chpl_context)
                                ? (NodeLocation){0}
                                : locator_find(locator, &node);
    if (location.path) {
        g_string_append_printf(text, " at %s:%u", path_base_name(location.path), location.line);
    }
    if (remark || error) {
        g_string_append_printf(text, ": %s", remark ? remark : error);
    }
    add(listing, (NamedValue){name, function, .text = arena_string(reader->arena, text->str)});
}

static void add_candidate(const Listing *listing, uint64_t index, Value signature) {
    add_function(listing, numbered(listing, "candidate", index), signature, NULL);
}

/* Dyno's own name for it: FAIL_WHERE_CLAUSE is "where clause". */
static const char *reason_in(const Listing *listing, Value result, const char *member) {
    TextValue name =
        value_enum_name(listing->reader, value_member(listing->reader, result, member));
    if (name.error || !g_str_has_prefix(name.text, "FAIL_")) {
        return "?";
    }
    g_autofree char *words = g_ascii_strdown(name.text + strlen("FAIL_"), -1);
    return arena_string(listing->reader->arena, g_strdelimit(words, "_", ' '));
}

static void add_rejected(const Listing *listing, uint64_t index, Value result) {
    const ValueReader *reader = listing->reader;
    if (member_integer(reader, result, "candidate_").value) {
        return; /* Dyno lists some that it has accepted, too */
    }
    Value function =
        value_unwrapped(reader, value_path(reader, result, "rejected_|initialForErr_"));
    if (function.type && function.type->kind == TYPE_POINTER &&
        !value_integer(reader, function).value) {
        function = value_member(reader, result, "idForErr_");
    }
    const char *reason = reason_in(listing, result, "candidateReason_");
    if (g_str_equal(reason, "cannot pass")) {
        TextValue formal =
            formal_name(reader, function, member_integer(reader, result, "formalIdx_").value);
        reason = arena_printf(reader->arena, "cannot pass to %s (%s)",
                              formal.length ? formal.text : "a formal",
                              reason_in(listing, result, "formalReason_"));
    }
    add_function(listing, numbered(listing, "rejected", index), function, reason);
}

/* From parameters alone, since those are always made. */
static void add_those_in_hand(const Listing *listing) {
    static const struct {
        const char *function;
        const char *parameter;
        bool is_list; /* or the one that is being tried, inside which other work begins */
    } stages[] = {
        {"::doIsCandidateApplicableInitial", "candidate"},
        {"::filterCandidatesInstantiating", "lst", true},
        {"::instantiateSignature", "sig"},
        {"::findMostSpecificCandidates", "lst", true},
    };
    uint32_t anchor = listing->row->span.anchor;
    for (uint32_t depth = 1; depth <= MIN(anchor, LONGEST_CHOICE); depth++) {
        uint32_t index = anchor - depth;
        const NativeFrame *frame = stack_frame(listing->stack, index);
        if (role_of(frame) != ROLE_PLAIN) {
            return;
        }
        for (size_t i = 0; i < G_N_ELEMENTS(stages); i++) {
            if (!g_str_has_suffix(frame->name, stages[i].function)) {
                continue;
            }
            Value value = stack_variable(listing->stack, index, stages[i].parameter);
            if (!stages[i].is_list) {
                add_function(listing, "trying", value, NULL);
                return;
            }
            add_each(listing, "candidates", value_member(listing->reader, value, "candidates"),
                     add_candidate);
        }
    }
}

/* Overloads that differ in their return intent are chosen together. */
static void add_chosen(const Listing *listing, Value most_specific) {
    static const char *const names[] = {"chosen_ref", "chosen_const_ref", "chosen_value"};
    const ValueReader *reader = listing->reader;
    Value slots = value_member(reader, most_specific, "candidates");
    guint first = listing->variables->len;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        Value signature = value_member(reader, value_index(reader, slots, i), "fn_");
        if (value_integer(reader, signature).value) {
            add_function(listing, names[i], signature, NULL);
        }
    }
    if (listing->variables->len == first + 1) {
        g_array_index(listing->variables, NamedValue, first).name = "chosen";
    }
}

static void add_choice(const Listing *listing) {
    Value most_specific = anchor_variable(listing, "mostSpecific");
    guint before = listing->variables->len;
    add_chosen(listing, most_specific);
    if (listing->variables->len == before) {
        add_those_in_hand(listing);
    }
    if (listing->variables->len == before) {
        IntegerValue is_tie = member_integer(listing->reader, most_specific, "emptyDueToAmbiguity");
        const char *why = most_specific.error == NOT_MADE_YET ? "not gathered yet"
                          : is_tie.error                      ? is_tie.error
                          : is_tie.value                      ? "several are equally specific"
                                                              : "none is chosen so far";
        add(listing, (NamedValue){"candidates", {why}});
    }
}

bool row_variables(const ResolverStack *stack, const Row *row, GArray *variables) {
    const Listing *listing = &(Listing){stack, &stack->reader, row, variables};
    const ValueReader *reader = listing->reader;
    Role role = row->span.role;
    if (role == ROLE_BODY || role == ROLE_CANDIDATE) {
        add_each(listing, "formals",
                 value_member(reader, anchor_variable(listing, "sig"), "formalTypes_"), add_formal);
        return true;
    }
    if (!role_is_call(role) || role == ROLE_CALL_NODE) {
        return false;
    }
    add_each(listing, "actuals",
             value_member(reader, span_call_info(stack, &row->span), "actuals_"), add_actual);
    if (role == ROLE_FN_CALL) {
        add_choice(listing);
    }
    /* Dyno keeps these only when it goes over a call again, to report that it has failed. */
    Value rejected = anchor_variable(listing, "rejected");
    if (!value_elements(reader, rejected).first.error) {
        add_each(listing, "rejected", rejected, add_rejected);
    }
    return true;
}
