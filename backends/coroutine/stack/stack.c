#include "coroutine/stack/stack.h"

#include "coroutine/frames/operand.h"
#include "coroutine/functions/protocol.h"
#include "coroutine/libraries.h"
#include "coroutine/links/roots.h"
#include "coroutine/stack/blocked.h"

#include <inttypes.h>

enum {
    AWAIT_CHAIN_LIMIT = 1000000,
    /* How many native frames outward an awaiting coroutine is looked for. */
    LOOKAHEAD = 48,
};

/* A coroutine that has called this one, or resumed it by hand, may also be set to await it. It is
 * shown where it runs, and its index is stale. */
static GHashTable *find_running_callers(const Activation *activation) {
    GHashTable *addresses = g_hash_table_new(NULL, NULL);
    for (uint32_t index = activation->last + 1; index <= activation->last + LOOKAHEAD; index++) {
        Activation caller;
        CoroutineFrame frame;
        if (!activation_at(activation->coroutine->catalog, activation->thread, index, &caller)) {
            continue;
        }
        if (!activation_is_suspended(&caller) &&
            activation_frame(&caller, &frame) == FOUND_SURELY) {
            g_hash_table_add(addresses, GSIZE_TO_POINTER(frame.address));
        }
        index = caller.last;
    }
    return addresses;
}

typedef struct {
    StopContext *context;
    GHashTable *shown; /* by this walk: a frame's address, to the number of its chain */
    void *number;
    GHashTable *running; /* addresses */
    GArray *awaiters;
    bool is_inferred; /* the last link */
} Chain;

/* Moves `frame` to the one that awaits it. Where the chain ends, `logical` may be told why. */
static bool climb(Chain *chain, CoroutineFrame *frame, LogicalFrame *logical) {
    g_array_set_size(chain->awaiters, 0);
    LinkResult link = links_awaiters(frame, chain->awaiters);
    chain->is_inferred = link.is_inferred;
    if (link.status != LINK_FOUND) {
        ChainEnd end = chain_end(frame, &link);
        logical->root = end.root;
        logical_add_link_note(chain->context, logical, end.note);
    }
    if (link.status == LINK_DAMAGED) {
        context_warn(chain->context,
                     "damaged await chain: the continuation of %s (frame 0x%" PRIx64
                     ") is 0x%" PRIx64 ", which is no coroutine frame",
                     logical->function, frame->address, link.wild);
    }
    if (chain->awaiters->len == 0) {
        return false;
    }
    const CoroutineFrame *awaiter = &g_array_index(chain->awaiters, CoroutineFrame, 0);
    void *shown_by = g_hash_table_lookup(chain->shown, GSIZE_TO_POINTER(awaiter->address));
    if (shown_by == chain->number) {
        logical_add_link_note(chain->context, logical, "the await chain is a cycle from here");
        context_warn(chain->context,
                     "damaged await chain: a cycle leads from %s (frame 0x%" PRIx64
                     ") back to frame 0x%" PRIx64,
                     logical->function, frame->address, awaiter->address);
    }
    if (shown_by || g_hash_table_contains(chain->running, GSIZE_TO_POINTER(awaiter->address))) {
        return false;
    }
    if (chain->awaiters->len > 1) {
        logical_add_link_note(chain->context, logical,
                              arena_printf(context_arena(chain->context),
                                           "%u coroutines await it; one is shown",
                                           chain->awaiters->len));
    }
    *frame = *awaiter;
    return true;
}

static LogicalFrame waiting_frame(const Chain *chain, const CoroutineFrame *frame) {
    LogicalFrame logical = coroutine_frame_logical(frame);
    operand_describe(frame, &logical);
    if (frame->bad_index) {
        context_warn(chain->context,
                     "damaged await chain: %s (frame 0x%" PRIx64
                     ") has the suspension index %u, which is out of range",
                     logical.function, frame->address, frame->index);
    }
    return logical;
}

static void yield_chain(Chain *chain, Walk *walk, CoroutineFrame frame, LogicalFrame logical,
                        Certainty certainty) {
    for (uint32_t length = 1;; length++) {
        g_hash_table_insert(chain->shown, GSIZE_TO_POINTER(frame.address), chain->number);
        bool goes_on = climb(chain, &frame, &logical);
        walk_yield(walk, &logical);
        if (goes_on && length == AWAIT_CHAIN_LIMIT) {
            context_warn(chain->context, "only the first %d frames of an await chain are shown",
                         AWAIT_CHAIN_LIMIT);
        }
        if (!goes_on || length == AWAIT_CHAIN_LIMIT) {
            return;
        }
        logical = waiting_frame(chain, &frame);
        if (chain->is_inferred) {
            logical.inferred = true;
            logical_add_link_note(chain->context, &logical, NOTE_INFERRED_AWAIT);
        }
        if (certainty == FOUND_LIKELY && !logical.inferred) {
            logical.inferred = true;
            logical_add_link_note(chain->context, &logical,
                                  "it may await another instance of the running function");
        }
    }
}

static uint32_t fold_natives(StopContext *context, Walk *walk, uint32_t first, uint32_t last) {
    for (uint32_t index = first; index <= last; index++) {
        LogicalFrame frame = logical_from_native(context_frame(context, walk_thread(walk), index));
        frame.machinery = true;
        walk_yield(walk, &frame);
    }
    return last - first + 1;
}

/* Without tail calls, each coroutine that has passed control on stays on the stack, even once it
 * is finished and freed. One that is in the midst of an `await_suspend` still has work to do. */
static bool is_leftover(const Activation *activation, GHashTable *shown) {
    if (!shown || !activation_is_suspended(activation)) {
        return false;
    }
    Catalog *catalog = activation->coroutine->catalog;
    const NativeFrame *callee =
        context_frame(catalog->context, activation->thread, activation->first - 1);
    const CodePart *called = catalog_part_at(catalog, callee->pc);
    bool only_transfers = !callee->inlined && (called || callee->is_library);
    CoroutineFrame frame;
    return only_transfers || !activation->site.in_body ||
           activation_frame(activation, &frame) == FOUND_NOTHING ||
           g_hash_table_contains(shown, GSIZE_TO_POINTER(frame.address));
}

uint32_t stack_claim(Catalog *catalog, Walk *walk, const NativeFrame *native) {
    StopContext *context = catalog->context;
    GHashTable **shown = (GHashTable **)walk_notes(walk, (GDestroyNotify)g_hash_table_unref);
    Activation activation;
    if (!activation_at(catalog, walk_thread(walk), native->index, &activation)) {
        bool passed_control = *shown && protocol_of(native->name) == PROTOCOL_SUSPEND;
        if (!*shown && library_is_blocking_wait(native->name) &&
            blocked_claim(catalog, walk, native)) {
            return 1;
        }
        return passed_control ? fold_natives(context, walk, native->index, native->index) : 0;
    }
    if (is_leftover(&activation, *shown)) {
        return fold_natives(context, walk, activation.first, activation.last);
    }
    *shown = *shown ? *shown : g_hash_table_new(NULL, NULL);

    CoroutineFrame frame;
    Certainty certainty = activation_frame(&activation, &frame);
    LogicalFrame logical = activation_logical(&activation, certainty, &frame);
    /* Nothing can await a coroutine that has not returned from its ramp, and its promise may not
     * even be constructed. */
    bool may_be_awaited = certainty != FOUND_NOTHING && activation.role != ROLE_DESTROY &&
                          !frame.destroyed && !activation.has_ramp;
    if (may_be_awaited) {
        g_autoptr(GHashTable) running = find_running_callers(&activation);
        g_autoptr(GArray) awaiters = g_array_new(FALSE, FALSE, sizeof(CoroutineFrame));
        Chain chain = {context, *shown, GUINT_TO_POINTER(native->index + 1), running, awaiters};
        yield_chain(&chain, walk, frame, logical, certainty);
    } else {
        walk_yield(walk, &logical);
    }
    return activation.last - activation.first + 1;
}
