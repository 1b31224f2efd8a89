#include "rust/moves.h"

#include "rust/naming.h"

#include <string.h>

enum {
    NESTING_LIMIT = 8,
    LOOKAROUND = 256, /* tokens */
};

typedef struct {
    const Source *source;
    const Token *first; /* of the file */
    const Token *end;   /* where the frame stands */
    bool is_option;     /* or a `Result`, most of whose methods take it */
    Move move;
    bool is_elsewhere; /* the move is in a branch beside the one that is being read */
    int depth;         /* in braces */
    int move_depth;
    const Token *jump;        /* the `return`, `continue` or `break` of the move's block */
    const Token *capture_end; /* of a `move` closure */
    bool is_of_guard;
    bool keeps_first;   /* of the variables of that name */
    const char *member; /* that has the guard; or NULL */
    const char *takers; /* the guard's methods that take it */
} Scan;

/* `words` has a space on either side of each. */
static bool is_among(const Scan *scan, const Token *token, const char *words) {
    g_autofree char *word =
        token < scan->first
            ? NULL
            : g_strdup_printf(" %.*s ", (int)token->length, source_token_text(scan->source, token));
    return word && token->kind != TOKEN_STRING && strstr(words, word);
}

static int nesting_step(const Scan *scan, const Token *token) {
    return token->kind == TOKEN_PUNCTUATION
               ? is_among(scan, token, " ( [ { ") - is_among(scan, token, " ) ] } ")
               : 0;
}

/* Any other may be `Copy`, and its bytes stay true in any case. */
static bool owns_memory(const Type *type, int depth) {
    static const char *const owners[] = {"alloc::boxed::Box<",
                                         "Arc<",
                                         "Rc<",
                                         "Vec<",
                                         "VecDeque<",
                                         "RawTable<",
                                         "BTreeMap<",
                                         "OwnedFd",
                                         "Bytes",
                                         "MutexGuard<",
                                         "RwLockReadGuard<",
                                         "RwLockWriteGuard<"};
    for (size_t i = 0; i < G_N_ELEMENTS(owners); i++) {
        if (type_name_begins(type, owners[i])) {
            return true;
        }
    }
    uint32_t count = 0;
    const Variant *variants = depth < NESTING_LIMIT ? type_variants(type, &count) : NULL;
    for (uint32_t i = 0; i < count; i++) {
        if (owns_memory(variants[i].member.type, depth + 1)) {
            return true;
        }
    }
    const Member *members =
        depth < NESTING_LIMIT && type->kind == TYPE_STRUCT ? type_members(type, &count) : NULL;
    for (uint32_t i = 0; members && i < count; i++) {
        if (owns_memory(members[i].type, depth + 1)) {
            return true;
        }
    }
    return false;
}

/* The bracket that is open at this token, or else the first token. */
static const Token *opener_of(const Scan *scan, const Token *token) {
    for (int depth = 0; token > scan->first;) {
        if ((depth += nesting_step(scan, --token)) > 0) {
            return token;
        }
    }
    return scan->first;
}

/* The `;` or the bracket that ends the statement or the argument. */
static const Token *end_of(const Scan *scan, const Token *token, const char *ends) {
    for (int depth = 0; token < scan->end; token++) {
        if ((depth += nesting_step(scan, token)) < 0 ||
            (depth == 0 && is_among(scan, token, ends))) {
            break;
        }
    }
    return token;
}

static bool is_bound(const Scan *scan, const Token *name) {
    const Token *after = name + 1;
    while (after < scan->end && after < name + LOOKAROUND &&
           (after->kind == TOKEN_IDENTIFIER || is_among(scan, after, " ) ] , mut "))) {
        after++;
    }
    /* A branch of `select!` has its future before the arrow. */
    const Token *before = name - 1 - is_among(scan, name - 1, " mut ");
    if (is_among(scan, before - is_among(scan, before, " & "), " = ")) {
        return false;
    }
    bool is_single = !is_among(scan, after + 1, " = | ");
    return is_among(scan, before, " let ref | for ") || is_among(scan, after, " => in ") ||
           (after > name + 1 && is_single && is_among(scan, after, " = | "));
}

/* The last token of `name`, or of its way to the guard: `name.member.inner`. */
static const Token *end_of_place(const Scan *scan, const Token *name) {
    const char *member = scan->member ? scan->member + strspn(scan->member, "_") : NULL;
    if (!member || !is_among(scan, name + 1, " . ") ||
        !(source_token_is(scan->source, name + 2, member) ||
          source_token_is(scan->source, name + 2, scan->member))) {
        return name;
    }
    while (name + 2 < scan->end && is_among(scan, name + 1, " . ") &&
           !is_among(scan, name + 3, " ( ") && !is_among(scan, name + 2, " await ")) {
        name += 2;
    }
    return name;
}

/* Of the program's own struct around a guard: by how this file declares the method. */
static Move move_by_method(const Scan *scan, const Token *method) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(scan->source, &count);
    g_autofree char *name = g_strndup(source_token_text(scan->source, method), method->length);
    bool takes[2] = {false};
    for (const Token *token = tokens + 1; token + 3 < tokens + count; token++) {
        if (source_token_is(scan->source, token, name) &&
            source_token_is(scan->source, token - 1, "fn")) {
            const Token *open = token;
            while (open + 3 < tokens + count && !source_token_is(scan->source, open, "(")) {
                open++;
            }
            takes[is_among(scan, open + 1, " self mut ")] = true;
        }
    }
    return takes[false] == takes[true] ? MOVE_UNKNOWN : takes[true] ? MOVE_MADE : MOVE_NONE;
}

/* The `self` of `fn close(self)`, and a name in `#[instrument(skip(name))]`, are no arguments. */
static bool is_in_head(const Scan *scan, const Token *opener) {
    const Token *token = opener;
    while (token > scan->first && !is_among(scan, token, " ; { } fn # ")) {
        token--;
    }
    return is_among(scan, token, " fn ") ||
           (is_among(scan, token, " # ") && end_of(scan, token + 2, " ") > opener);
}

/* A macro such as `println!` borrows what it seems to take. */
static Move move_at(const Scan *scan, const Token *name) {
    const Token *opener = opener_of(scan, name);
    const Token *last = end_of_place(scan, name);
    if (is_in_head(scan, opener)) {
        return MOVE_NONE;
    }
    if (is_among(scan, name - 2, " drop ") && name - 1 == opener &&
        is_among(scan, last + 1, " ) ")) {
        return MOVE_DROP;
    }
    bool is_method = is_among(scan, last + 1, " . ");
    if (is_method && scan->member && last == name && is_among(scan, name + 3, " ( ")) {
        return move_by_method(scan, name + 2);
    }
    bool is_passed =
        is_among(scan, name - 1, " ( [ { , = : in => return ") &&
        !is_among(scan, name - 2, " = ! < > ") &&
        is_among(scan, last + 1, is_among(scan, name - 1, " in ") ? " { " : " ) ] } , ; ") &&
        (!is_among(scan, opener - 1, " ! ") || is_among(scan, opener - 2, " vec "));
    bool is_consumed =
        is_method && (is_among(scan, last + 2, " await ") ||
                      g_str_has_prefix(source_token_text(scan->source, last + 2), "into"));
    is_consumed |= is_method && scan->is_of_guard && is_among(scan, last + 2, scan->takers);
    is_consumed |= is_method && scan->is_option &&
                   is_among(scan, last + 2,
                            " unwrap expect map map_err and_then or_else ok ok_or ok_or_else "
                            "unwrap_or unwrap_or_else unwrap_or_default ");
    bool is_captured = name < scan->capture_end && (!is_method || is_among(scan, name + 3, " ( "));
    return is_passed || is_consumed || is_captured ? MOVE_MADE : MOVE_NONE;
}

static bool opens_branch(const Scan *scan, const Token *brace) {
    if (is_among(scan, brace - 1, " | move async unsafe ")) {
        return false;
    }
    const Token *token = brace - 1;
    while (token >= scan->first && !is_among(scan, token, " ; { } if else match while for => ")) {
        token--;
    }
    return is_among(scan, token, " if else match while for => ");
}

/* At the end of the block or the arm that has the move. */
static void leave_block(Scan *scan, const Token *end) {
    bool is_arm = is_among(scan, end, " => ");
    const Token *opener = opener_of(scan, end);
    bool is_branch = is_arm || opens_branch(scan, opener);
    bool has_neighbour = is_arm || is_among(scan, end + 1, " else ");
    if (is_branch && scan->jump && !scan->is_elsewhere && !is_among(scan, scan->jump, " break ")) {
        scan->move = MOVE_NONE;
    } else if (is_branch && (has_neighbour || scan->jump || is_among(scan, opener - 1, " => "))) {
        scan->is_elsewhere = true;
    } else if (is_branch || scan->is_elsewhere) {
        scan->move = MOVE_POSSIBLE;
        scan->is_elsewhere = false;
    }
    scan->move_depth -= !has_neighbour;
    scan->jump = NULL;
}

static void follow_structure(Scan *scan, const Token *token) {
    if (is_among(scan, token, " move ") && token >= scan->capture_end) {
        const Token *end = end_of(scan, token, " ; ");
        scan->capture_end = end < scan->end ? end : token;
    } else if (is_among(scan, token, " return continue break ") &&
               scan->depth == scan->move_depth) {
        scan->jump = token;
    } else if (is_among(scan, token, " } => ") && scan->depth == scan->move_depth &&
               scan->move != MOVE_NONE) {
        leave_block(scan, token);
    }
    scan->depth += is_among(scan, token, " { ") - is_among(scan, token, " } ");
}

/* The debug info gives the `x` of `if let Some(x) = f() {` the call too, and what follows the
 * block. */
static bool is_outside_its_block(const Scan *scan, const Token *name) {
    const Token *let = name;
    while (let > scan->first && !is_among(scan, let, " let ; { } = ")) {
        let--;
    }
    if (!is_among(scan, let, " let ") || !is_among(scan, let - 1, " if while & ")) {
        return false;
    }
    while (name < scan->end && !is_among(scan, name, " { ")) {
        name++;
    }
    return name == scan->end || end_of(scan, name + 1, " ") < scan->end;
}

/* Gives the last token that it has dealt with: `x = f(x)` gives `x` a value, whatever it takes. */
static const Token *note_use(Scan *scan, const Token *name, bool owns) {
    const Token *start = name;
    while (start > scan->first && !is_among(scan, start - 1, " ; { } => ")) {
        start--;
    }
    Move move = is_bound(scan, name) ? MOVE_NONE : move_at(scan, name);
    bool is_assigned = (is_among(scan, start, " let ") && is_bound(scan, name)) ||
                       (is_among(scan, name + 1, " = ") && !is_among(scan, name + 2, " = "));
    /* It has its new value only once the statement has ended, and the rest of it lives on. */
    bool is_pending = is_assigned && end_of(scan, name, " ; ") == scan->end;
    bool is_other_member = scan->member && !move && end_of_place(scan, name) == name &&
                           is_among(scan, name + 1, " . ") && !is_among(scan, name + 3, " ( ");
    if (scan->is_of_guard && (is_pending || is_other_member)) {
        return name;
    }
    scan->move = owns || move == MOVE_DROP ? move : MOVE_NONE;
    scan->is_elsewhere = false;
    scan->move_depth = scan->depth;
    scan->jump = is_among(scan, start, " return break ") ? start : NULL;
    return is_assigned ? end_of(scan, name, " ; ") - 1 : name;
}

static Scan scan_to(const Source *source, Position here, const Type *type) {
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    /* The last three are left out, so that a look ahead stays within the file. */
    return (Scan){
        source, tokens,
        tokens + MIN(source_token_index(source, here.line, here.column), MAX(count, 3) - 3),
        .is_option = type_name_begins(type, "Option<") || type_name_begins(type, "Result<"),
        .capture_end = tokens};
}

static Move scan_from(Scan *scan, const char *name, uint32_t declared, bool owns) {
    bool is_met = false;
    const Token *hidden_from = scan->end;
    for (const Token *token = scan->first + MAX(source_token_index(scan->source, declared, 0), 3);
         token < scan->end; token++) {
        if (token->kind == TOKEN_KEYWORD || token->kind == TOKEN_PUNCTUATION) {
            follow_structure(scan, token);
        }
        if (token->kind == TOKEN_COMMENT || token > hidden_from ||
            !source_token_is(scan->source, token, name) || is_among(scan, token - 1, " . :: ")) {
            continue;
        }
        bool binds = is_bound(scan, token);
        if (binds && !is_met && token->line == declared && is_outside_its_block(scan, token)) {
            return MOVE_UNBOUND;
        }
        if (binds && is_among(scan, token - 1 - is_among(scan, token - 1, " mut "), " let ")) {
            /* One in a block that has ended was another's name. */
            const Token *end = end_of(scan, token, " ");
            if (end < scan->end) {
                token = end - 1;
            } else if (scan->keeps_first && is_met) {
                hidden_from = end_of(scan, token, " ; ");
            } else {
                token = note_use(scan, token, owns);
            }
        } else if (binds && is_met) { /* the reach of such a one is not known */
            return scan->is_of_guard && !scan->move ? MOVE_UNKNOWN
                   : scan->is_elsewhere             ? MOVE_NONE
                                                    : scan->move;
        } else if (binds || !is_among(scan, token + 1, " : ")) {
            token = note_use(scan, token, owns);
        }
        is_met = true;
    }
    return scan->is_elsewhere ? MOVE_NONE : scan->move;
}

Move moves_find(const Source *source, const char *name, const Type *type, uint32_t declared,
                Position here) {
    Scan scan = scan_to(source, here, type);
    return scan_from(&scan, name, declared, owns_memory(type, 0));
}

/* Past the brackets of the call that begins there. */
static const Token *end_of_call(const Scan *scan) {
    Scan rest = scan_to(scan->source, (Position){.line = UINT32_MAX}, NULL);
    const Token *token = scan->end;
    while (token < rest.end && token < scan->end + LOOKAROUND &&
           !is_among(scan, token, " ( ; { } ")) {
        token++;
    }
    return token < rest.end && is_among(scan, token, " ( ") ? end_of(&rest, token + 1, " ")
                                                            : scan->end;
}

Move moves_find_release(const Source *source, const GuardVariable *variable, Position here,
                        bool is_calling) {
    Scan scan = scan_to(source, here, variable->type);
    scan.end = is_calling ? end_of_call(&scan) : scan.end;
    scan.is_of_guard = true;
    scan.keeps_first = !variable->is_latest;
    scan.member = variable->member;
    scan.takers = variable->takers;
    return scan_from(&scan, variable->name, variable->declared, true);
}
