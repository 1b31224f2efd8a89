/* Finds the frame on which a running coroutine's code works. */
#include "coroutine/stack/activation.h"

#include "decode/frames.h"
#include "program/stacks/variables.h"

enum {
    STACK_SEARCH_LIMIT = 64 << 10,
};

typedef struct {
    Catalog *catalog;
    const Coroutine *coroutine;
    ThreadId thread;
    uint32_t native;
    bool is_innermost;
    Address next_frame; /* the one to which control is about to pass */
} FrameSearch;

static bool is_instance(const FrameSearch *search, Address address, CoroutineFrame *frame) {
    return address != 0 && address != search->next_frame && address % sizeof(Address) == 0 &&
           coroutine_frame_read(search->catalog, address, frame) &&
           frame->coroutine->resume == search->coroutine->resume;
}

/* 0 where it is lost. */
static uint64_t read_register(const FrameSearch *search, const char *name) {
    return frames_register(search->catalog->context, search->thread, search->native, name);
}

static const Architecture *architecture_of(const FrameSearch *search) {
    return search->catalog->program->architecture;
}

static uint64_t read_numbered(const FrameSearch *search, uint32_t number) {
    return read_register(search, architecture_of(search)->registers[number]);
}

static Address read_variable(const FrameSearch *search) {
    static const char *const names[] = {"__coro_frame", "frame_ptr", "_Coro_frameptr"};
    Arena *arena = context_arena(search->catalog->context);
    for (size_t i = search->coroutine->compiler == COMPILER_GCC; i < G_N_ELEMENTS(names); i++) {
        Value value = program_frame_variable(search->catalog->program, arena, search->thread,
                                             search->native, names[i]);
        if (!value.error) {
            ValueReader reader = {search->catalog->program, arena};
            return value.type->kind == TYPE_POINTER ? value_integer(&reader, value).value
                   : !value.copy                    ? value.address
                                                    : 0;
        }
    }
    return 0;
}

typedef struct {
    CoroutineFrame frame;
    uint32_t count; /* of different ones: 0, 1, or more */
} Instances;

static void consider(const FrameSearch *search, Address address, Instances *found) {
    CoroutineFrame frame;
    address = program_untag(search->catalog->program, address);
    if ((found->count == 0 || address != found->frame.address) &&
        is_instance(search, address, &frame)) {
        found->frame = found->count == 0 ? frame : found->frame;
        found->count++;
    }
}

/* The frame may be on the stack itself, or a word there may point to it. */
static void search_stack(const FrameSearch *search, Instances *found) {
    Address top = read_register(search, "sp");
    Address bottom = read_register(search, "cfa");
    if (!top || bottom < top) {
        return;
    }
    size_t size = MIN(bottom - top, STACK_SEARCH_LIMIT);
    g_autofree Address *words = g_malloc(size);
    size_t count =
        program_read_pointers(search->catalog->program, top, words, size) / sizeof *words;
    for (size_t i = 0; i < count; i++) {
        consider(search, words[i], found);
        if (i > 0 && catalog_is_destroy(search->catalog, words[i])) {
            consider(search, top + (i - 1) * sizeof *words, found);
        }
    }
}

static Certainty find_address(const FrameSearch *search, CoroutineFrame *frame) {
    Instances found = {0};
    consider(search, read_variable(search), &found);
    for (uint32_t number = 0; number < architecture_of(search)->register_count; number++) {
        consider(search, read_numbered(search, number), &found);
    }
    search_stack(search, &found);
    *frame = found.frame;
    return found.count == 0 ? FOUND_NOTHING : found.count == 1 ? FOUND_SURELY : FOUND_LIKELY;
}

/* False where the code no longer has the frame's address. */
static bool has_home(const Node *node, bool is_innermost) {
    return node->home.base != REGISTER_NONE &&
           (is_innermost || !op_spoils(&node->op, node->home.base));
}

static Certainty find_at_home(FrameSearch search, Home home, CoroutineFrame *frame) {
    /* No unwinder restores a scratch register, but then no callee has changed it. */
    bool is_scratch = scratch_registers(architecture_of(&search)) >> home.base & 1;
    search.native = search.is_innermost || !is_scratch ? search.native : 0;
    Address base = read_numbered(&search, (uint32_t)home.base);
    Address address = base + (Address)home.offset;
    address = home.in_memory ? program_word(search.catalog->program, address) : address;
    return base && is_instance(&search, address, frame) ? FOUND_SURELY : FOUND_NOTHING;
}

static Certainty find_by_node(FrameSearch *search, const Body *body, uint32_t at,
                              CoroutineFrame *frame) {
    const Node *node = &body->flow->nodes[at];
    if (has_home(node, search->is_innermost)) {
        return find_at_home(*search, node->home, frame);
    }
    if (body->infos[at].phase == PHASE_SETUP) {
        return FOUND_NOTHING;
    }
    const Node *transfer = &body->flow->nodes[flow_next_transfer(body->flow, at)];
    if (search->is_innermost && transfer->op.kind == OP_JUMP && !transfer->destination) {
        search->next_frame = program_untag(search->catalog->program, read_register(search, "arg1"));
    }
    /* Where the code has let go of its frame, all that a search can find is a leftover. */
    Certainty certainty = find_address(search, frame);
    return node->reached && !body->original ? MIN(certainty, FOUND_LIKELY) : certainty;
}

static Certainty find_in_destroy(const FrameSearch *search, Address pc, CoroutineFrame *frame) {
    g_autoptr(Arena) arena = arena_new();
    const Flow *flow = flow_of_destroy(search->catalog, arena, pc);
    uint32_t node = flow_node_at(flow, pc);
    if (node == NO_NODE) {
        return find_address(search, frame);
    }
    return has_home(&flow->nodes[node], search->is_innermost)
               ? find_at_home(*search, flow->nodes[node].home, frame)
               : FOUND_NOTHING;
}

Certainty activation_frame(const Activation *activation, CoroutineFrame *frame) {
    FrameSearch search = {activation->coroutine->catalog, activation->coroutine, activation->thread,
                          activation->first, activation->is_innermost};
    bool is_setup = activation->role == ROLE_RAMP && !activation->site.in_body;
    if (activation->body && !(activation->body->original && is_setup)) {
        return find_by_node(&search, activation->body, activation->node, frame);
    }
    if (activation->role == ROLE_DESTROY) {
        return find_in_destroy(&search, activation->pc, frame);
    }
    return is_setup ? FOUND_NOTHING : find_address(&search, frame);
}

Certainty activation_frame_at_node(Body *body, ThreadId thread, uint32_t node,
                                   CoroutineFrame *frame) {
    FrameSearch search = {body->coroutine->catalog, body->coroutine, thread, 0, true};
    return find_by_node(&search, body, node, frame);
}
