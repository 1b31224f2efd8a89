#include "coroutine/points/ballot.h"

#include "coroutine/functions/protocol.h"

enum {
    SURE_SCORE = 6,
    SURE_LEAD = 4,
    /* How many instructions are heard on each side. */
    HEARING_REACH = 48,
};

static const unsigned weights[WITNESS_COUNT] = {
    [WITNESS_LABEL] = 18,  [WITNESS_CLANG_STORE] = 6, [WITNESS_SUSPEND] = 6,
    [WITNESS_PREPARE] = 4, [WITNESS_RESUME] = 4,      [WITNESS_NEARBY] = 2,
    [WITNESS_FARTHER] = 1, [WITNESS_SURE_ORDER] = 6,  [WITNESS_LIKELY_ORDER] = 3,
};

static void add_vote(Ballot *ballot, Witness witness, Candidate vote) {
    uint32_t i = 0;
    while (i < ballot->count && (ballot->candidates[i].line != vote.line ||
                                 ballot->candidates[i].column != vote.column)) {
        i++;
    }
    if (i == ballot->count && i < CANDIDATE_LIMIT) {
        ballot->candidates[ballot->count++] = vote;
    }
    if (i < ballot->count) {
        ballot->candidates[i].witnesses |= 1U << witness;
    }
}

/* These name the keyword itself. The others may name any part of its operand. */
static bool names_keyword(const Jury *jury, Witness witness) {
    return witness == WITNESS_LABEL || witness == WITNESS_CLANG_STORE ||
           witness >= WITNESS_SURE_ORDER ||
           (witness == WITNESS_SUSPEND && jury->compiler == COMPILER_CLANG);
}

static bool is_credible(const Jury *jury, Witness witness, Match match) {
    if (match.kind == MATCH_KEYWORD && names_keyword(jury, witness)) {
        return true;
    }
    if (match.is_nested) {
        return false;
    }
    if (match.kind == MATCH_KEYWORD || match.kind == MATCH_OPERAND) {
        return witness != WITNESS_CLANG_STORE;
    }
    return match.is_capitals || witness == WITNESS_LABEL || witness == WITNESS_SUSPEND;
}

void ballot_cast(Ballot *ballot, const Jury *jury, Witness witness, uint32_t line,
                 uint32_t column) {
    const Keywords *keywords = jury->outline->keywords;
    Match match = keywords ? keywords_match(keywords, line, column) : (Match){MATCH_NONE};
    /* Without a source that agrees, a strong witness's own position is the best there is. */
    bool stands_alone =
        keywords ? witness == WITNESS_LABEL || witness == WITNESS_SUSPEND
                 : witness <= WITNESS_SUSPEND || (witness == WITNESS_PREPARE && ballot->count == 0);
    if (match.token && is_credible(jury, witness, match)) {
        add_vote(ballot, witness, (Candidate){match.token->line, match.token->column, 0, true});
    } else if (!match.token && stands_alone) {
        add_vote(ballot, witness, (Candidate){line, column, 0, false});
    }
}

typedef struct {
    Site site;
    Protocol protocol;
} Testimony;

static Testimony hear(const Jury *jury, const Node *node) {
    Site site = outline_site(jury->outline, jury->program, node->op.address);
    Protocol protocol = site.depth > 0 ? protocol_of(site.inlined.function)
                                       : protocol_of(flow_callee(jury->program, node));
    return (Testimony){site, site.in_body ? protocol : PROTOCOL_NONE};
}

static void cast_at(Ballot *ballot, const Jury *jury, Witness witness, Site site) {
    if (site.in_body) {
        ballot_cast(ballot, jury, witness, site.position.line, site.position.column);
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
static void hear_after(Ballot *ballot, const Jury *jury, const Flow *flow, uint32_t store) {
    uint32_t queue[HEARING_REACH] = {store};
    uint32_t length = 1;
    bool has_branched = false;
    for (uint32_t i = 0; i < length; i++) {
        const Node *node = &flow->nodes[queue[i]];
        Testimony testimony = hear(jury, node);
        if (testimony.protocol == PROTOCOL_SUSPEND) {
            cast_at(ballot, jury, WITNESS_SUSPEND, testimony.site);
            return;
        }
        bool is_over = i > 0 && (stores_alike(&node->op, &flow->nodes[store].op) ||
                                 (has_branched && testimony.protocol != PROTOCOL_NONE));
        if (node->successors.count > 1) {
            is_over |= has_branched || jury->compiler == COMPILER_CLANG;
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

static void hear_before(Ballot *ballot, const Jury *jury, const Flow *flow, uint32_t node) {
    bool has_nearby = false;
    for (int reach = 0; reach < HEARING_REACH; reach++) {
        Testimony testimony = hear(jury, &flow->nodes[node]);
        if (testimony.protocol == PROTOCOL_RESUME) {
            return;
        }
        if (testimony.protocol == PROTOCOL_SUSPEND || testimony.protocol == PROTOCOL_PREPARE) {
            cast_at(ballot, jury, WITNESS_PREPARE, testimony.site);
            return;
        }
        if (!has_nearby && testimony.site.in_body) {
            has_nearby = true;
            cast_at(ballot, jury, WITNESS_NEARBY, testimony.site);
        } else if (ballot->count == 0) {
            cast_at(ballot, jury, WITNESS_FARTHER, testimony.site);
        }
        NodeList before = flow->nodes[node].predecessors;
        if (before.count != 1) {
            return;
        }
        node = before.nodes[0];
    }
}

void ballot_hear_store(Ballot *ballot, const Jury *jury, const Flow *flow,
                       const IndexStore *store) {
    const Node *node = &flow->nodes[store->node];
    if (store->node == store->last_own) {
        Site site = outline_site(jury->outline, jury->program, node->op.address);
        if (jury->compiler == COMPILER_CLANG && node->in_ramp && store->index == 0 &&
            site.position.line != 0 && !site.in_body) {
            ballot->before_body = true;
            return;
        }
        if (jury->compiler == COMPILER_CLANG && site.depth == 0) {
            cast_at(ballot, jury, WITNESS_CLANG_STORE, site);
        }
        hear_after(ballot, jury, flow, store->node);
    }
    hear_before(ballot, jury, flow, store->last_own);
}

void ballot_hear_resumption(Ballot *ballot, const Jury *jury, const Flow *flow, uint32_t node) {
    for (int reach = 0; reach < HEARING_REACH && node != NO_NODE; reach++) {
        Testimony testimony = hear(jury, &flow->nodes[node]);
        if (testimony.protocol == PROTOCOL_RESUME) {
            cast_at(ballot, jury, WITNESS_RESUME, testimony.site);
        }
        if (testimony.protocol != PROTOCOL_NONE) {
            return;
        }
        node = own_successor(flow, node);
    }
}

static unsigned score_of(const Candidate *candidate) {
    unsigned score = 0;
    for (unsigned witness = 0; witness < WITNESS_COUNT; witness++) {
        score += candidate->witnesses >> witness & 1 ? weights[witness] : 0;
    }
    return score;
}

const Candidate *ballot_winner(const Ballot *ballot, bool *sure) {
    const Candidate *best = NULL;
    unsigned best_score = 0;
    unsigned second_score = 0;
    for (uint32_t i = 0; i < ballot->count; i++) {
        unsigned score = score_of(&ballot->candidates[i]);
        second_score = MAX(second_score, MIN(score, best_score));
        if (score > best_score) {
            best = &ballot->candidates[i];
            best_score = score;
        }
    }
    *sure = best_score >= SURE_SCORE && best_score >= second_score + SURE_LEAD;
    return best;
}
