#include "coroutine/stack/activation.h"

#include "coroutine/functions/protocol.h"
#include "coroutine/functions/symbols.h"
#include "coroutine/stack/inlined.h"
#include "program/stacks/stack.h"
#include "program/stacks/variables.h"
#include "program/values/access.h"

#include <string.h>

enum {
    INLINING_LIMIT = 256,
    STACK_SEARCH_LIMIT = 64 << 10,
};

/* The native frames that share one machine frame: its inlined calls, then the function. */
typedef struct {
    uint32_t first;
    uint32_t last;
    Address pc;
    bool is_innermost;
} Group;

/* By its code, since the C library exports no symbol for it. */
static bool is_signal_return(Program *program, const NativeFrame *frame) {
    static const uint8_t sigreturn[] = {0x48, 0xc7, 0xc0, 0x0f, 0, 0, 0, /* mov $15,%rax */
                                        0x0f, 0x05};                     /* syscall */
    uint8_t code[sizeof sigreturn];
    return program_read(program, frame->pc, code, sizeof code) == sizeof code &&
           memcmp(code, sigreturn, sizeof code) == 0;
}

static Group group_around(StopContext *context, ThreadId thread, const NativeFrame *frame) {
    const NativeFrame *first = frame;
    const NativeFrame *inner = NULL;
    while (first->index > 0 && (inner = context_frame(context, thread, first->index - 1)) &&
           inner->inlined && frame->index - first->index < INLINING_LIMIT) {
        first = inner;
    }
    const NativeFrame *last = frame;
    for (const NativeFrame *outer; last->inlined && last->index - frame->index < INLINING_LIMIT &&
                                   (outer = context_frame(context, thread, last->index + 1));) {
        last = outer;
    }
    bool is_innermost =
        first->index == 0 || (inner && is_signal_return(context_program(context), inner));
    return (Group){first->index, last->index, first->pc - !is_innermost, is_innermost};
}

/* A call from there is the ramp's or the destroy function's, of the resume function. */
static bool is_added_code(const Outline *outline, Position position) {
    return outline_in_text(outline, position) && !outline_in_body(outline, position);
}

static bool stands_for_line(Catalog *catalog, const Coroutine *coroutine, Address pc) {
    const Body *body = body_at(catalog, coroutine, pc);
    return body && body->steps[flow_node_at(body->flow, pc)].stands_for_line;
}

/* The coroutine that was inlined as this native frame of the group, or NULL. */
static const Coroutine *inlined_at(Catalog *catalog, Group group, uint32_t index, CodeRole *role) {
    uint32_t outward = group.last - index;
    uint32_t count = 0;
    const Scope *scopes = program_scopes_at(catalog_program(catalog), group.pc, &count);
    const Scope *scope = outward < count ? &scopes[count - 1 - outward] : NULL;
    const Coroutine *coroutine = scope ? inlined_coroutine(catalog, scope) : NULL;
    if (!coroutine || is_added_code(outline_of(catalog, coroutine), scope[1].position)) {
        return NULL;
    }
    bool in_body = outline_in_body(outline_of(catalog, coroutine), scope->position);
    *role = in_body && points_start_lazily(catalog, coroutine) ? ROLE_RESUME : ROLE_RAMP;
    return coroutine;
}

/* Of the group's frames from `index` on that are a coroutine's function, the one for whose line
 * ltui has stopped here, or else the innermost. */
static bool find_owner(Catalog *catalog, Group group, uint32_t index, Activation *activation,
                       uint32_t *scope_count) {
    uint32_t count = 0;
    if (group.first < group.last) {
        program_scopes_at(catalog_program(catalog), group.pc, &count);
    }
    *scope_count = MAX(count, 1);
    const CodePart *part = catalog_part_at(catalog, group.pc);
    for (uint32_t at = index; at <= group.last; at++) {
        CodeRole role = part ? part->role : ROLE_RAMP;
        const Coroutine *coroutine = at < group.last ? inlined_at(catalog, group, at, &role)
                                     : part          ? part->coroutine
                                                     : NULL;
        if (coroutine && (!activation->coroutine ||
                          (group.first == 0 && stands_for_line(catalog, coroutine, group.pc)))) {
            activation->coroutine = coroutine;
            activation->role = role;
            activation->last = at;
        }
    }
    return activation->coroutine != NULL;
}

static bool read_activation(Catalog *catalog, ThreadId thread, uint32_t index,
                            Activation *activation) {
    StopContext *context = catalog_context(catalog);
    const NativeFrame *frame = context_frame(context, thread, index);
    if (!frame || frame->in_system_module) {
        return false;
    }
    Group group = group_around(context, thread, frame);
    uint32_t scope_count;
    *activation = (Activation){
        .thread = thread, .first = index, .pc = group.pc, .is_innermost = group.is_innermost};
    if (!find_owner(catalog, group, index, activation, &scope_count)) {
        return false;
    }
    if ((activation->body = body_at(catalog, activation->coroutine, group.pc))) {
        activation->node = flow_node_at(activation->body->flow, group.pc);
    }
    /* Inlined into itself, it is another instance than the one whose frame its code follows. */
    if (activation->body && !activation->body->proper && activation->last != group.last) {
        activation->body = NULL;
    }
    activation->has_ramp = activation->role == ROLE_RAMP;
    activation->site = activation->body ? *body_site(activation->body, activation->node)
                                        : outline_site(outline_of(catalog, activation->coroutine),
                                                       catalog_program(catalog), group.pc);
    uint32_t levels_outside = scope_count - 1 - MIN(activation->site.depth, scope_count - 1);
    return index == activation->last || index + levels_outside >= group.last ||
           (group.first == 0 && stands_for_line(catalog, activation->coroutine, group.pc));
}

bool activation_at(Catalog *catalog, ThreadId thread, uint32_t index, Activation *activation) {
    if (!read_activation(catalog, thread, index, activation)) {
        return false;
    }
    Activation caller;
    if (activation->coroutine->compiler == COMPILER_GCC && activation->role == ROLE_RESUME &&
        read_activation(catalog, thread, activation->last + 1, &caller) &&
        caller.coroutine == activation->coroutine && caller.role != ROLE_RESUME &&
        !caller.site.in_body) {
        activation->last = caller.last;
        activation->has_ramp = caller.has_ramp;
        activation->role = caller.role == ROLE_DESTROY ? ROLE_DESTROY : ROLE_RESUME;
    }
    return true;
}

bool activation_is_suspended(Catalog *catalog, const Activation *activation) {
    if (activation->is_innermost || activation->role == ROLE_DESTROY) {
        return false;
    }
    const NativeFrame *callee =
        context_frame(catalog_context(catalog), activation->thread, activation->first - 1);
    if (callee && (protocol_of(callee->name) == PROTOCOL_SUSPEND ||
                   (!callee->inlined && symbol_is_await_wrapper(callee->symbol)))) {
        return true;
    }
    if (activation->site.depth > 0 &&
        protocol_of(activation->site.inlined.function) == PROTOCOL_SUSPEND) {
        return true;
    }
    bool is_leaving = activation->body
                          ? activation->body->steps[activation->node].phase == PHASE_LEAVING
                          : !activation->site.in_body;
    const CodePart *called =
        callee && !callee->inlined ? catalog_part_at(catalog, callee->pc) : NULL;
    return is_leaving && callee &&
           ((called && called->role == ROLE_RESUME) ||
            (callee->name && strstr(callee->name, "coroutine_handle<")));
}

typedef struct {
    Catalog *catalog;
    Program *program;
    const Coroutine *coroutine;
    ThreadId thread;
    uint32_t native;
    Address next_frame; /* the one to which control is about to pass */
} FrameSearch;

static bool is_instance(const FrameSearch *search, Address address, CoroutineFrame *frame) {
    return address != 0 && address != search->next_frame && address % sizeof(Address) == 0 &&
           coroutine_frame_read(search->catalog, address, frame) &&
           frame->coroutine->resume == search->coroutine->resume;
}

static bool read_register(const FrameSearch *search, const char *name, uint64_t *value) {
    return program_frame_register(search->program, search->thread, search->native, name, value);
}

static bool read_word(const FrameSearch *search, Address address, Address *word) {
    return program_read(search->program, address, word, sizeof *word) == sizeof *word;
}

static bool follow_home(const FrameSearch *search, Home home, CoroutineFrame *frame) {
    Address address;
    if (home.base == REGISTER_NONE ||
        !read_register(search, x86_register_name(home.base), &address)) {
        return false;
    }
    address += (Address)home.offset;
    return (!home.in_memory || read_word(search, address, &address)) &&
           is_instance(search, address, frame);
}

static Address read_variable(const FrameSearch *search) {
    static const char *const names[] = {"__coro_frame", "frame_ptr", "_Coro_frameptr"};
    Arena *arena = context_arena(catalog_context(search->catalog));
    for (size_t i = search->coroutine->compiler == COMPILER_GCC; i < G_N_ELEMENTS(names); i++) {
        Value value = program_frame_variable(search->program, arena, search->thread, search->native,
                                             names[i]);
        if (!value.error) {
            ValueReader reader = {search->program, arena};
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
    if ((found->count == 0 || address != found->frame.address) &&
        is_instance(search, address, &frame)) {
        found->frame = found->count == 0 ? frame : found->frame;
        found->count++;
    }
}

/* The frame may be on the stack itself, or a word there may point to it. */
static void search_stack(const FrameSearch *search, Instances *found) {
    uint64_t top, bottom;
    if (!read_register(search, "sp", &top) || !read_register(search, "cfa", &bottom) ||
        bottom < top) {
        return;
    }
    size_t size = MIN(bottom - top, STACK_SEARCH_LIMIT);
    g_autofree Address *words = g_malloc(size);
    size_t count = program_read(search->program, top, words, size) / sizeof *words;
    for (size_t i = 0; i < count; i++) {
        consider(search, words[i], found);
        if (i > 0 && catalog_is_destroy(search->catalog, words[i])) {
            consider(search, top + (i - 1) * sizeof *words, found);
        }
    }
}

static Finding find_address(const FrameSearch *search, CoroutineFrame *frame) {
    Instances found = {0};
    consider(search, read_variable(search), &found);
    for (int number = 0; number < GENERAL_REGISTER_COUNT; number++) {
        uint64_t value;
        if (read_register(search, x86_register_name(number), &value)) {
            consider(search, value, &found);
        }
    }
    search_stack(search, &found);
    *frame = found.frame;
    return found.count == 0 ? FOUND_NOTHING : found.count == 1 ? FOUND_SURELY : FOUND_LIKELY;
}

/* False where the code no longer has the frame's address. */
static bool find_at_home(const FrameSearch *search, const Node *node, bool is_innermost,
                         CoroutineFrame *frame, Finding *finding) {
    Home home = node->home;
    if (home.base == REGISTER_NONE || (!is_innermost && node->op.spoiled >> home.base & 1)) {
        return false;
    }
    /* No unwinder restores a scratch register, but then no callee has changed it. */
    FrameSearch reader = *search;
    reader.native = is_innermost || PRESERVED_REGISTERS >> home.base & 1 ? search->native : 0;
    *finding = follow_home(&reader, home, frame) ? FOUND_SURELY : FOUND_NOTHING;
    return true;
}

static bool ends_in_transfer(const Flow *flow, uint32_t node) {
    while (node + 1 < flow->count && flow->nodes[node].op.kind < OP_CALL) {
        node++;
    }
    return flow->nodes[node].op.kind == OP_JUMP &&
           flow->nodes[node].op.target.kind != OPERAND_NUMBER;
}

static Finding find_by_node(FrameSearch *search, const Body *body, uint32_t at, bool is_innermost,
                            CoroutineFrame *frame) {
    const Node *node = &body->flow->nodes[at];
    Finding finding = FOUND_NOTHING;
    if (find_at_home(search, node, is_innermost, frame, &finding) ||
        body->steps[at].phase == PHASE_SETUP) {
        return finding;
    }
    if (is_innermost && ends_in_transfer(body->flow, at)) {
        read_register(search, x86_register_name(REGISTER_RDI), &search->next_frame);
    }
    /* Where the code has let go of its frame, all that a search can find is a leftover. */
    finding = find_address(search, frame);
    return node->reached && !body->proper ? MIN(finding, FOUND_LIKELY) : finding;
}

static Finding find_in_destroy(const FrameSearch *search, const Activation *activation,
                               CoroutineFrame *frame) {
    g_autoptr(Arena) arena = arena_new();
    const Flow *flow = flow_of_destroy(search->catalog, arena, activation->pc);
    uint32_t node = flow_node_at(flow, activation->pc);
    Finding finding = FOUND_NOTHING;
    if (node == NO_NODE) {
        return find_address(search, frame);
    }
    find_at_home(search, &flow->nodes[node], activation->is_innermost, frame, &finding);
    return finding;
}

Finding activation_frame(Catalog *catalog, const Activation *activation, CoroutineFrame *frame) {
    FrameSearch search = {catalog, catalog_program(catalog), activation->coroutine,
                          activation->thread, activation->first};
    bool is_setup = activation->role == ROLE_RAMP && !activation->site.in_body;
    if (activation->body && !(activation->body->proper && is_setup)) {
        return find_by_node(&search, activation->body, activation->node, activation->is_innermost,
                            frame);
    }
    if (activation->role == ROLE_DESTROY) {
        return find_in_destroy(&search, activation, frame);
    }
    return is_setup ? FOUND_NOTHING : find_address(&search, frame);
}

Finding activation_frame_at_node(Body *body, ThreadId thread, uint32_t node,
                                 CoroutineFrame *frame) {
    FrameSearch search = {body->catalog, catalog_program(body->catalog), body->coroutine, thread,
                          0};
    return find_by_node(&search, body, node, true, frame);
}
