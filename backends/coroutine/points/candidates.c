#include "coroutine/points/candidates.h"

#include "coroutine/functions/protocol.h"

enum {
    SURE_SCORE = 6,
    SURE_LEAD = 4,
    /* How many instructions are looked at on each side. */
    SEARCH_REACH = 48,
};

static const unsigned weights[HINT_COUNT] = {
    [HINT_LABEL] = 18,       [HINT_CLANG_STORE] = 6, [HINT_SUSPEND] = 6, [HINT_PREPARE] = 4,
    [HINT_RESUME] = 4,       [HINT_NEARBY] = 2,      [HINT_FARTHER] = 1, [HINT_SURE_ORDER] = 6,
    [HINT_LIKELY_ORDER] = 3, [HINT_NEXT_AWAIT] = 3,
};

static void add_hint(Candidates *found, Hint hint, Candidate candidate) {
    uint32_t i = 0;
    while (i < found->count && (found->candidates[i].line != candidate.line ||
                                found->candidates[i].column != candidate.column)) {
        i++;
    }
    if (i == found->count && i < CANDIDATE_LIMIT) {
        found->candidates[found->count++] = candidate;
    }
    if (i < found->count) {
        found->candidates[i].hints |= 1U << hint;
    }
}

/* These name the keyword itself. The others may name any part of its operand. */
static bool names_keyword(const Candidates *found, Hint hint) {
    return hint == HINT_LABEL || hint == HINT_CLANG_STORE || hint >= HINT_SURE_ORDER ||
           (hint == HINT_SUSPEND && found->coroutine->compiler == COMPILER_CLANG);
}

static bool is_credible(const Candidates *found, Hint hint, Match match) {
    if (match.kind == MATCH_KEYWORD && names_keyword(found, hint)) {
        return true;
    }
    if (match.is_nested) {
        return false;
    }
    if (match.kind == MATCH_KEYWORD || match.kind == MATCH_OPERAND) {
        return hint != HINT_CLANG_STORE;
    }
    return match.is_capitals || hint == HINT_LABEL || hint == HINT_SUSPEND;
}

void candidates_add(Candidates *found, Hint hint, Position at) {
    const Keywords *keywords = outline_of(found->coroutine)->keywords;
    Match match = keywords ? keywords_match(keywords, at.line, at.column) : (Match){MATCH_NONE};
    /* Without a source that agrees, a strong hint's own position is the best there is. */
    bool stands_alone = keywords
                            ? hint == HINT_LABEL || hint == HINT_SUSPEND
                            : hint <= HINT_SUSPEND || (hint == HINT_PREPARE && found->count == 0);
    if (match.token && is_credible(found, hint, match)) {
        add_hint(found, hint, (Candidate){match.token->line, match.token->column, 0, true});
    } else if (!match.token && stands_alone) {
        add_hint(found, hint, (Candidate){at.line, at.column, 0, false});
    }
}

/* For which line an instruction works, and for which call of an awaiter. */
typedef struct {
    Site site;
    Protocol protocol;
} Purpose;

static Purpose purpose_of(const Candidates *found, const Node *node) {
    Site site = site_at(found->coroutine, node->op.address);
    Protocol protocol = protocol_of(site.depth > 0 ? site.inlined.function : node->callee);
    return (Purpose){site, site.in_body ? protocol : PROTOCOL_NONE};
}

static void add_site(Candidates *found, Hint hint, Site site) {
    if (site.in_body) {
        candidates_add(found, hint, site.position);
    }
}

/* The next node, if it is the only way on and nothing else leads there: code that several paths
 * share has the position of just one. */
static uint32_t own_successor(const Flow *flow, uint32_t node) {
    uint32_t next = node_list_only(flow->nodes[node].successors);
    return next != NO_NODE && flow->nodes[next].predecessors.count == 1 ? next : NO_NODE;
}

static bool stores_alike(const Op *op, const Op *store) {
    return op->kind == OP_MOVE && op->target.kind == OPERAND_MEMORY &&
           op->target.base == store->target.base && op->target.number == store->target.number;
}

/* A current g++ stores the index before it calls `await_ready`, so a branch may follow. */
static void look_after(Candidates *found, const Flow *flow, uint32_t store) {
    uint32_t queue[SEARCH_REACH] = {store};
    uint32_t length = 1;
    bool has_branched = false;
    for (uint32_t i = 0; i < length; i++) {
        const Node *node = &flow->nodes[queue[i]];
        Purpose purpose = purpose_of(found, node);
        if (purpose.protocol == PROTOCOL_SUSPEND) {
            add_site(found, HINT_SUSPEND, purpose.site);
            return;
        }
        bool is_over = i > 0 && (stores_alike(&node->op, &flow->nodes[store].op) ||
                                 (has_branched && purpose.protocol != PROTOCOL_NONE));
        if (node->successors.count > 1) {
            is_over |= has_branched || found->coroutine->compiler == COMPILER_CLANG;
            has_branched = true;
        }
        for (uint32_t j = 0; !is_over && j < node->successors.count && length < SEARCH_REACH; j++) {
            uint32_t next = node->successors.nodes[j];
            if (flow->nodes[next].predecessors.count == 1) {
                queue[length++] = next;
            }
        }
    }
}

static void look_before(Candidates *found, const Flow *flow, uint32_t node) {
    bool has_nearby = false;
    for (int reach = 0; reach < SEARCH_REACH && node != NO_NODE; reach++) {
        Purpose purpose = purpose_of(found, &flow->nodes[node]);
        if (purpose.protocol == PROTOCOL_RESUME) {
            return;
        }
        if (purpose.protocol == PROTOCOL_SUSPEND || purpose.protocol == PROTOCOL_PREPARE) {
            add_site(found, HINT_PREPARE, purpose.site);
            return;
        }
        if (!has_nearby && purpose.site.in_body) {
            has_nearby = true;
            add_site(found, HINT_NEARBY, purpose.site);
        } else if (found->count == 0) {
            add_site(found, HINT_FARTHER, purpose.site);
        }
        node = node_list_only(flow->nodes[node].predecessors);
    }
}

static void note_last_own(Candidates *found, const Flow *flow, uint32_t node) {
    for (int reach = 0; reach < SEARCH_REACH && node != NO_NODE; reach++) {
        Purpose purpose = purpose_of(found, &flow->nodes[node]);
        if (purpose.site.in_body && purpose.site.position.column != 0) {
            found->has_several_paths |=
                found->last_own.line && found->last_own.line != purpose.site.position.line;
            found->last_own = purpose.site.position;
            found->has_resumed = purpose.protocol == PROTOCOL_RESUME;
            return;
        }
        node = node_list_only(flow->nodes[node].predecessors);
    }
}

void candidates_from_store(Candidates *found, const Flow *flow, const IndexStore *store) {
    const Node *node = &flow->nodes[store->node];
    if (store->node == store->last_own) {
        Site site = site_at(found->coroutine, node->op.address);
        if (found->coroutine->compiler == COMPILER_CLANG && node->in_ramp && store->index == 0 &&
            site.position.line != 0 && !site.in_body) {
            found->before_body = true;
            return;
        }
        if (found->coroutine->compiler == COMPILER_CLANG && site.depth == 0) {
            add_site(found, HINT_CLANG_STORE, site);
        }
        look_after(found, flow, store->node);
    } else if (found->coroutine->compiler == COMPILER_CLANG) {
        note_last_own(found, flow, store->last_own);
    }
    look_before(found, flow, store->last_own);
}

void candidates_from_resumption(Candidates *found, const Flow *flow, uint32_t node) {
    for (int reach = 0; reach < SEARCH_REACH && node != NO_NODE; reach++) {
        Purpose purpose = purpose_of(found, &flow->nodes[node]);
        if (purpose.protocol == PROTOCOL_RESUME) {
            add_site(found, HINT_RESUME, purpose.site);
        }
        if (purpose.protocol != PROTOCOL_NONE) {
            return;
        }
        node = own_successor(flow, node);
    }
}

static unsigned score_of(const Candidate *candidate) {
    unsigned score = 0;
    for (unsigned hint = 0; hint < HINT_COUNT; hint++) {
        score += candidate->hints >> hint & 1 ? weights[hint] : 0;
    }
    return score;
}

const Candidate *candidates_best(const Candidates *found, bool *sure) {
    const Candidate *best = NULL;
    unsigned best_score = 0;
    unsigned second_score = 0;
    for (uint32_t i = 0; i < found->count; i++) {
        unsigned score = score_of(&found->candidates[i]);
        second_score = MAX(second_score, MIN(score, best_score));
        if (score > best_score) {
            best = &found->candidates[i];
            best_score = score;
        }
    }
    *sure = best_score >= SURE_SCORE && best_score >= second_score + SURE_LEAD;
    return best;
}
