#include "coroutine/points/candidates.h"

#include "coroutine/functions/protocol.h"

enum {
    SURE_SCORE = 6,
    SURE_LEAD = 4,
    /* How many instructions are heard on each side. */
    HEARING_REACH = 48,
};

static const unsigned weights[HINT_COUNT] = {
    [HINT_LABEL] = 18,  [HINT_CLANG_STORE] = 6, [HINT_SUSPEND] = 6,
    [HINT_PREPARE] = 4, [HINT_RESUME] = 4,      [HINT_NEARBY] = 2,
    [HINT_FARTHER] = 1, [HINT_SURE_ORDER] = 6,  [HINT_LIKELY_ORDER] = 3,
};

static void add_vote(Candidates *found, Hint hint, Candidate vote) {
    uint32_t i = 0;
    while (i < found->count &&
           (found->candidates[i].line != vote.line || found->candidates[i].column != vote.column)) {
        i++;
    }
    if (i == found->count && i < CANDIDATE_LIMIT) {
        found->candidates[found->count++] = vote;
    }
    if (i < found->count) {
        found->candidates[i].hints |= 1U << hint;
    }
}

/* These name the keyword itself. The others may name any part of its operand. */
static bool names_keyword(const ResumeCode *code, Hint hint) {
    return hint == HINT_LABEL || hint == HINT_CLANG_STORE || hint >= HINT_SURE_ORDER ||
           (hint == HINT_SUSPEND && code->compiler == COMPILER_CLANG);
}

static bool is_credible(const ResumeCode *code, Hint hint, Match match) {
    if (match.kind == MATCH_KEYWORD && names_keyword(code, hint)) {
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

void candidates_add(Candidates *found, const ResumeCode *code, Hint hint, uint32_t line,
                    uint32_t column) {
    const Keywords *keywords = code->outline->keywords;
    Match match = keywords ? keywords_match(keywords, line, column) : (Match){MATCH_NONE};
    /* Without a source that agrees, a strong hint's own position is the best there is. */
    bool stands_alone = keywords
                            ? hint == HINT_LABEL || hint == HINT_SUSPEND
                            : hint <= HINT_SUSPEND || (hint == HINT_PREPARE && found->count == 0);
    if (match.token && is_credible(code, hint, match)) {
        add_vote(found, hint, (Candidate){match.token->line, match.token->column, 0, true});
    } else if (!match.token && stands_alone) {
        add_vote(found, hint, (Candidate){line, column, 0, false});
    }
}

typedef struct {
    Site site;
    Protocol protocol;
} Testimony;

static Testimony hear(const ResumeCode *code, const Node *node) {
    Site site = outline_site(code->outline, code->program, node->op.address);
    Protocol protocol = site.depth > 0 ? protocol_of(site.inlined.function)
                                       : protocol_of(flow_callee(code->program, node));
    return (Testimony){site, site.in_body ? protocol : PROTOCOL_NONE};
}

static void cast_at(Candidates *found, const ResumeCode *code, Hint hint, Site site) {
    if (site.in_body) {
        candidates_add(found, code, hint, site.position.line, site.position.column);
    }
}

/* The next node, if it is the only way on and nothing else leads there: code that several paths
 * share has the position of just one. */
static uint32_t own_successor(const Flow *flow, uint32_t node) {
    NodeList next = flow->nodes[node].successors;
    return next.count == 1 && flow->nodes[next.nodes[0]].predecessors.count == 1 ? next.nodes[0]
                                                                                 : NO_NODE;
}

static bool stores_alike(const Op *op, const Op *store) {
    return op->kind == OP_MOVE && op->target.kind == OPERAND_MEMORY &&
           op->target.base == store->target.base && op->target.number == store->target.number;
}

/* A current g++ stores the index before it calls `await_ready`, so a branch may follow. */
static void hear_after(Candidates *found, const ResumeCode *code, const Flow *flow,
                       uint32_t store) {
    uint32_t queue[HEARING_REACH] = {store};
    uint32_t length = 1;
    bool has_branched = false;
    for (uint32_t i = 0; i < length; i++) {
        const Node *node = &flow->nodes[queue[i]];
        Testimony testimony = hear(code, node);
        if (testimony.protocol == PROTOCOL_SUSPEND) {
            cast_at(found, code, HINT_SUSPEND, testimony.site);
            return;
        }
        bool is_over = i > 0 && (stores_alike(&node->op, &flow->nodes[store].op) ||
                                 (has_branched && testimony.protocol != PROTOCOL_NONE));
        if (node->successors.count > 1) {
            is_over |= has_branched || code->compiler == COMPILER_CLANG;
            has_branched = true;
        }
        for (uint32_t j = 0; !is_over && j < node->successors.count && length < HEARING_REACH;
             j++) {
            uint32_t next = node->successors.nodes[j];
            if (flow->nodes[next].predecessors.count == 1) {
                queue[length++] = next;
            }
        }
    }
}

static void hear_before(Candidates *found, const ResumeCode *code, const Flow *flow,
                        uint32_t node) {
    bool has_nearby = false;
    for (int reach = 0; reach < HEARING_REACH; reach++) {
        Testimony testimony = hear(code, &flow->nodes[node]);
        if (testimony.protocol == PROTOCOL_RESUME) {
            return;
        }
        if (testimony.protocol == PROTOCOL_SUSPEND || testimony.protocol == PROTOCOL_PREPARE) {
            cast_at(found, code, HINT_PREPARE, testimony.site);
            return;
        }
        if (!has_nearby && testimony.site.in_body) {
            has_nearby = true;
            cast_at(found, code, HINT_NEARBY, testimony.site);
        } else if (found->count == 0) {
            cast_at(found, code, HINT_FARTHER, testimony.site);
        }
        NodeList before = flow->nodes[node].predecessors;
        if (before.count != 1) {
            return;
        }
        node = before.nodes[0];
    }
}

void candidates_from_store(Candidates *found, const ResumeCode *code, const Flow *flow,
                           const IndexStore *store) {
    const Node *node = &flow->nodes[store->node];
    if (store->node == store->last_own) {
        Site site = outline_site(code->outline, code->program, node->op.address);
        if (code->compiler == COMPILER_CLANG && node->in_ramp && store->index == 0 &&
            site.position.line != 0 && !site.in_body) {
            found->before_body = true;
            return;
        }
        if (code->compiler == COMPILER_CLANG && site.depth == 0) {
            cast_at(found, code, HINT_CLANG_STORE, site);
        }
        hear_after(found, code, flow, store->node);
    }
    hear_before(found, code, flow, store->last_own);
}

void candidates_from_resumption(Candidates *found, const ResumeCode *code, const Flow *flow,
                                uint32_t node) {
    for (int reach = 0; reach < HEARING_REACH && node != NO_NODE; reach++) {
        Testimony testimony = hear(code, &flow->nodes[node]);
        if (testimony.protocol == PROTOCOL_RESUME) {
            cast_at(found, code, HINT_RESUME, testimony.site);
        }
        if (testimony.protocol != PROTOCOL_NONE) {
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
