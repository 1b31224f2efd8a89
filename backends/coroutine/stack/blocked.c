#include "coroutine/stack/blocked.h"

#include "coroutine/frames/operand.h"
#include "coroutine/links/children.h"
#include "coroutine/links/roots.h"
#include "coroutine/stack/threads.h"

enum {
    CHAIN_LIMIT = 10000,
};

/* Appends the frames from this one up. False unless they end at what the holder waits for. */
static bool climb_to(const Holder *holder, CoroutineFrame frame, GArray *chain) {
    g_autoptr(GArray) awaiters = g_array_new(false, false, sizeof(CoroutineFrame));
    for (g_array_set_size(chain, 0); chain->len < CHAIN_LIMIT;) {
        g_array_append_val(chain, frame);
        LinkResult link = links_awaiters(&frame, g_array_set_size(awaiters, 0));
        if (link.status != LINK_FOUND) {
            return chain_end(&frame, &link).holder == holder;
        }
        if (link.is_inferred) {
            g_array_set_size(chain, 0);
        }
        frame = g_array_index(awaiters, CoroutineFrame, 0);
    }
    return false;
}

static const LogicalFrame *find_running(const GArray *running, Address address) {
    for (guint i = 0; i < running->len; i++) {
        if (g_array_index(running, LogicalFrame, i).address == address) {
            return &g_array_index(running, LogicalFrame, i);
        }
    }
    return NULL;
}

/* Puts each only child before the chain. Returns how many children the last has. */
static guint descend(const GArray *running, GArray *chain) {
    g_autoptr(GArray) children = g_array_new(false, false, sizeof(CoroutineFrame));
    while (!find_running(running, g_array_index(chain, CoroutineFrame, 0).address)) {
        children_of(&g_array_index(chain, CoroutineFrame, 0), g_array_set_size(children, 0));
        if (children->len != 1 || chain->len == CHAIN_LIMIT) {
            return children->len;
        }
        g_array_prepend_vals(chain, children->data, 1);
    }
    return 0;
}

/* From a branch that runs on some thread, or else from a frame that the wait's variables name. */
static bool find_chain(Catalog *catalog, const Holder *holder, const GArray *running,
                       GArray *chain) {
    CoroutineFrame frame;
    for (guint i = 0; i < running->len; i++) {
        if (coroutine_frame_read(catalog, g_array_index(running, LogicalFrame, i).address,
                                 &frame) &&
            climb_to(holder, frame, chain)) {
            return true;
        }
    }
    for (guint i = 0; i < holder->words->len; i++) {
        if (frame_named_by(catalog, g_array_index(holder->words, Address, i), &frame) &&
            frame.state == FRAME_WAITING && !frame.destroyed && climb_to(holder, frame, chain)) {
            return true;
        }
    }
    return false;
}

static LogicalFrame logical_of(const CoroutineFrame *frame, const GArray *running) {
    const LogicalFrame *elsewhere = find_running(running, frame->address);
    LogicalFrame logical = elsewhere ? *elsewhere : coroutine_frame_logical(frame);
    logical.on_thread = false;
    if (!elsewhere) {
        operand_describe(frame, &logical);
    }
    logical_add_link_note(frame->coroutine->catalog->context, &logical,
                          elsewhere ? "it runs on another thread" : NULL);
    return logical;
}

bool blocked_claim(Catalog *catalog, Walk *walk, const NativeFrame *native) {
    const Holder *holder = holder_blocked_in(catalog, walk_thread(walk), native->index);
    g_autoptr(GArray) running = holder ? threads_list_running(catalog) : NULL;
    g_autoptr(GArray) chain = g_array_new(false, false, sizeof(CoroutineFrame));
    if (!holder || !find_chain(catalog, holder, running, chain)) {
        return false;
    }
    bool branches = descend(running, chain) > 0;
    LogicalFrame wait = logical_from_native(native);
    if (wait.machinery) {
        walk_yield(walk, &wait);
    }
    for (guint i = 0; i < chain->len; i++) {
        LogicalFrame logical = logical_of(&g_array_index(chain, CoroutineFrame, i), running);
        if (i == 0 && branches) {
            logical_add_link_note(catalog->context, &logical,
                                  "it awaits several; the tasks pane has them");
        }
        logical.root = i + 1 == chain->len ? holder->sentence : NULL;
        walk_yield(walk, &logical);
    }
    if (!wait.machinery) {
        walk_yield(walk, &wait);
    }
    return true;
}
