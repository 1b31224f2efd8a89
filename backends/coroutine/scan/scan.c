/* The second half of a scan: links the headers, settles the doubtful ones, fills the task list. */
#include "coroutine/scan/scan.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/libraries.h"
#include "coroutine/links/links.h"
#include "coroutine/points/points.h"
#include "coroutine/scan/headers.h"
#include "coroutine/stack/stack.h"
#include "source/source.h"

#include <inttypes.h>
#include <string.h>

enum {
    PROGRESS_INTERVAL = 4096,
    NESTING_LIMIT = 256, /* of frames within frames */
    STATEMENT_TOKEN_LIMIT = 200,
    NOTE_LIMIT = 16, /* links.c has fewer */
};

static const char NOTE_FREED[] = "the frame that awaited it has been freed";

/* How the frames of one kind are shown. */
typedef struct Appearance {
    bool at_yield;
    LogicalFrame model;
    const LogicalFrame *judged_under; /* the last awaiter for which the source gave a verdict */
    Trust verdict;
    TaskSiteId sites[NOTE_LIMIT]; /* by note; 1 + the id */
} Appearance;

typedef struct {
    uint32_t awaited;
    uint32_t awaiter;
} Edge;

typedef struct {
    struct Decoder *decoder;
    StopContext *context;
    Headers headers;
    GArray *more_edges; /* Edge: those after each header's first */
    GArray *awaiters;   /* CoroutineFrame: those of the header in hand */
    GArray *unlisted;   /* uint32_t: those headers, in order */
    const char *notes[NOTE_LIMIT];
    uint32_t damaged_count;
    Address first_damaged;
} Scan;

static Header *header_at(const Scan *scan, uint32_t index) {
    return &scan->headers.all[index];
}

static FrameKind *frame_kind_at(const Scan *scan, const Header *header) {
    return &g_array_index(scan->headers.frame_kinds, FrameKind, header->frame_kind);
}

static FrameState state_of(const Scan *scan, const Header *header) {
    return frame_kind_at(scan, header)->sample.state;
}

static bool is_listed(const Header *header) {
    return header->trust >= TRUST_UNVERIFIED;
}

static Appearance *make_appearance(const Scan *scan, const CoroutineFrame *sample) {
    Appearance *shown = arena_array(context_arena(scan->context), Appearance, 1);
    LogicalFrame *model = &shown->model;
    *model = coroutine_frame_logical(sample);
    model->decoder = scan->decoder;
    model->waits_on =
        model->machinery ? library_operation(model->function) : awaited_by(sample).type_name;
    shown->at_yield =
        !model->machinery && points_at(points_of(sample->coroutine), sample->index)->is_yield;
    return shown;
}

static inline Appearance *appearance_of(const Scan *scan, const Header *header) {
    FrameKind *kind = frame_kind_at(scan, header);
    if (!kind->appearance) {
        kind->appearance = make_appearance(scan, &kind->sample);
    }
    return kind->appearance;
}

/* Memory alone cannot tell a running frame from a waiting one. Each gets a kind of its own, with
 * the position that its thread shows. */
static void mark_running(Scan *scan, const GArray *running) {
    for (uint32_t i = 0; i < running->len; i++) {
        Appearance shown = {.model = g_array_index(running, LogicalFrame, i)};
        uint32_t index = headers_find(&scan->headers, shown.model.address, 0);
        if (index == NO_HEADER) {
            continue;
        }
        shown.model.on_thread = false;
        Header *header = header_at(scan, index);
        FrameKind kind = *frame_kind_at(scan, header);
        kind.sample.state = FRAME_RUNNING;
        kind.appearance = arena_copy(context_arena(scan->context), &shown, sizeof shown);
        header->frame_kind = g_array_append_val(scan->headers.frame_kinds, kind)->len - 1;
        header->trust = TRUST_VERIFIED;
    }
}

static uint8_t note_number(Scan *scan, const char *note) {
    for (uint8_t i = 1; note && i < NOTE_LIMIT; i++) {
        if (!scan->notes[i] || scan->notes[i] == note) {
            scan->notes[i] = note;
            return i;
        }
    }
    return 0;
}

static void ask_links(Scan *scan, uint32_t index) {
    Header *header = header_at(scan, index);
    CoroutineFrame frame = frame_kind_at(scan, header)->sample;
    frame.address = header->address;
    g_array_set_size(scan->awaiters, 0);
    LinkResult result = links_awaiters(&frame, scan->awaiters);
    for (guint i = 0; i < scan->awaiters->len; i++) {
        Address address = g_array_index(scan->awaiters, CoroutineFrame, i).address;
        Edge edge = {index, headers_find(&scan->headers, address, index)};
        if (header->awaiter == NO_HEADER) {
            header->awaiter = edge.awaiter;
        } else if (edge.awaiter != NO_HEADER) {
            g_array_append_val(scan->more_edges, edge);
        }
    }
    bool is_orphan = result.status == LINK_FOUND && header->awaiter == NO_HEADER;
    header->note = note_number(scan, is_orphan ? NOTE_FREED : result.note);
    if (result.status == LINK_DAMAGED && header->trust == TRUST_VERIFIED &&
        scan->damaged_count++ == 0) {
        scan->first_damaged = header->address;
    }
}

static void link_header(Scan *scan, uint32_t index) {
    Header *header = header_at(scan, index);
    int32_t words = header->quick_link;
    Address quick_link = header->address + (Address)words * sizeof(Address);
    header->awaiter = NO_HEADER;
    if (header->has_quick_link && words == 0) {
        return;
    }
    uint32_t found =
        header->has_quick_link ? headers_find(&scan->headers, quick_link, index) : NO_HEADER;
    if (found != NO_HEADER && state_of(scan, header_at(scan, found)) == FRAME_WAITING) {
        header->awaiter = found;
    } else {
        ask_links(scan, index);
    }
}

static void mark_awaiting(const Scan *scan, const Header *awaited) {
    if (is_listed(awaited) && awaited->awaiter != NO_HEADER) {
        header_at(scan, awaited->awaiter)->is_awaiting = true;
    }
}

static bool link_all(Scan *scan) {
    uint32_t count = scan->headers.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i % PROGRESS_INTERVAL == 0 &&
            !progress_report(context_progress(scan->context), "linking tasks", i, count)) {
            return false;
        }
        link_header(scan, i);
        mark_awaiting(scan, header_at(scan, i));
    }
    return true;
}

/* Whatever awaits a listed frame is as alive as that frame. */
static void trust_upward(const Scan *scan, uint32_t index, uint8_t trust) {
    while (index != NO_HEADER && !is_listed(header_at(scan, index))) {
        header_at(scan, index)->trust = trust;
        index = header_at(scan, index)->awaiter;
    }
}

static void trust_awaiters(const Scan *scan) {
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        const Header *header = header_at(scan, i);
        if (is_listed(header)) {
            trust_upward(scan, header->awaiter, header->trust);
        }
    }
    for (guint i = 0; i < scan->more_edges->len; i++) {
        Edge edge = g_array_index(scan->more_edges, Edge, i);
        if (is_listed(header_at(scan, edge.awaited))) {
            trust_upward(scan, edge.awaiter, header_at(scan, edge.awaited)->trust);
        }
    }
}

/* Whether the function's own name stands in the statement from that place on. */
static bool is_called_at(const Source *source, SuspensionPoint place, const char *function) {
    g_autofree char *plain = g_strndup(function, strcspn(function, "<"));
    const char *name = strrchr(plain, ':') ? strrchr(plain, ':') + 1 : plain;
    uint32_t count = 0;
    const Token *tokens = source_tokens(source, &count);
    uint32_t first = source_token_index(source, place.line, place.column);
    for (uint32_t i = first; i < MIN(count, first + STATEMENT_TOKEN_LIMIT); i++) {
        if (source_token_is(source, &tokens[i], name)) {
            return true;
        }
        if (source_token_is(source, &tokens[i], ";")) {
            break;
        }
    }
    return false;
}

/* Clang leaves no mark on a frame that it destroys. A child that lay within a cancelled parent
 * therefore looks alive again once a new parent gets the same block. The source can tell: it is
 * alive if the parent waits at a call of it, and dead if such a call is only awaited elsewhere. */
static Trust trust_by_source(const Scan *scan, const LogicalFrame *awaiter, const char *function) {
    Position here = awaiter->position;
    const Source *source =
        here.file && !awaiter->inferred ? context_source(scan->context, here.file) : NULL;
    if (!source) {
        return TRUST_UNVERIFIED;
    }
    if (is_called_at(source, (SuspensionPoint){here.line, here.column}, function)) {
        return TRUST_VERIFIED;
    }
    for (uint32_t i = 0; i < awaiter->suspension_point_count; i++) {
        if (is_called_at(source, awaiter->suspension_points[i], function)) {
            return TRUST_DEAD;
        }
    }
    return TRUST_UNVERIFIED;
}

static Trust trust_from_awaiter(const Scan *scan, const Header *header) {
    const Header *awaiter = header_at(scan, header->awaiter);
    Appearance *shown = appearance_of(scan, header);
    const LogicalFrame *above = &appearance_of(scan, awaiter)->model;
    if (state_of(scan, awaiter) != FRAME_WAITING) {
        return TRUST_DEAD;
    }
    if (shown->model.machinery || above->machinery) {
        return awaiter->trust;
    }
    if (shown->judged_under != above) {
        shown->judged_under = above;
        shown->verdict = trust_by_source(scan, above, shown->model.function);
    }
    return MIN(shown->verdict, (Trust)awaiter->trust);
}

static bool may_hang_from_awaiter(const Scan *scan, const Header *header) {
    return !is_listed(header) && header->trust != TRUST_DEAD &&
           frame_kind_at(scan, header)->sample.embedded &&
           state_of(scan, header) == FRAME_WAITING && header->awaiter != NO_HEADER;
}

static bool contains(const Scan *scan, const Header *outer, const Header *inner) {
    return inner->address - outer->address < frame_kind_at(scan, outer)->frame_size;
}

/* A frame that clang placed within another counts while it waits for an awaiter that counts. On a
 * stack, a frame that holds such a child is no stray copy of a header. */
static void trust_nested(const Scan *scan, uint32_t index) {
    Header *path[NESTING_LIMIT];
    uint32_t depth = 0;
    Header *top = header_at(scan, index);
    while (depth < NESTING_LIMIT && may_hang_from_awaiter(scan, top)) {
        path[depth++] = top;
        top = header_at(scan, top->awaiter);
    }
    if (depth > 0 && top->trust == TRUST_ON_STACK && state_of(scan, top) == FRAME_WAITING &&
        contains(scan, top, path[depth - 1])) {
        top->trust = TRUST_UNVERIFIED;
    }
    while (depth > 0 && is_listed(top)) {
        Header *below = path[--depth];
        below->trust = trust_from_awaiter(scan, below);
        top = below;
    }
}

static void settle_doubts(const Scan *scan) {
    trust_awaiters(scan);
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        trust_nested(scan, i);
    }
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        mark_awaiting(scan, header_at(scan, i));
        if (!is_listed(header_at(scan, i))) {
            g_array_append_val(scan->unlisted, i);
        }
    }
}

/* A header's place among those that are listed, or NO_TASK_FRAME. */
static inline TaskFrameId rank_of(const Scan *scan, uint32_t index) {
    const uint32_t *unlisted = (const uint32_t *)scan->unlisted->data;
    uint32_t low = 0;
    for (uint32_t high = scan->unlisted->len; low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (unlisted[middle] < index) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    bool is_unlisted = low < scan->unlisted->len && unlisted[low] == index;
    return index == NO_HEADER || is_unlisted ? NO_TASK_FRAME : index - low;
}

static TaskFrame frame_of(const Scan *scan, TaskList *task_list, const Header *header) {
    Appearance *shown = appearance_of(scan, header);
    const FrameKind *frame_kind = frame_kind_at(scan, header);
    TaskSiteId *site = &shown->sites[header->note];
    if (*site == 0) {
        LogicalFrame model = shown->model;
        model.note = model.note ? model.note : scan->notes[header->note];
        *site = 1 + task_list_add_site(task_list, &model,
                                       frame_kind->sample.embedded ? 0 : frame_kind->frame_size);
    }
    /* A generator that has yielded still names its last consumer. */
    uint32_t awaiter = shown->at_yield && !header->is_awaiting ? NO_HEADER : header->awaiter;
    /* Asio spoils one byte of a frame that it keeps for reuse, and may write the same value. */
    bool is_lone_helper = shown->model.machinery && !header->is_awaiting && awaiter == NO_HEADER &&
                          frame_kind->sample.coroutine->compiler == COMPILER_CLANG;
    return (TaskFrame){.address = header->address,
                       .awaiter = rank_of(scan, awaiter),
                       .site = *site - 1,
                       .verified = header->trust == TRUST_VERIFIED && !is_lone_helper};
}

/* The frames take the headers' memory. */
static void fill_task_list(Scan *scan, TaskList *task_list) {
    G_STATIC_ASSERT(sizeof(TaskFrame) == sizeof(Header));
    uint32_t count = 0;
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        if (is_listed(header_at(scan, i))) {
            TaskFrame frame = frame_of(scan, task_list, header_at(scan, i));
            memcpy(header_at(scan, count++), &frame, sizeof frame);
        }
    }
    TaskFrameId first =
        task_list_take_frames(task_list, (TaskFrame *)g_steal_pointer(&scan->headers.all), count);
    for (guint i = 0; i < scan->more_edges->len; i++) {
        Edge edge = g_array_index(scan->more_edges, Edge, i);
        TaskFrameId awaited = rank_of(scan, edge.awaited);
        TaskFrameId awaiter = rank_of(scan, edge.awaiter);
        if (awaited != NO_TASK_FRAME && awaiter != NO_TASK_FRAME) {
            task_list_add_await(task_list, first + awaited, first + awaiter);
        }
    }
}

static bool link_and_list(Scan *scan, const GArray *running, TaskList *task_list) {
    mark_running(scan, running);
    if (!link_all(scan)) {
        return false;
    }
    if (scan->headers.has_doubtful) {
        settle_doubts(scan);
    }
    fill_task_list(scan, task_list);
    if (scan->damaged_count > 0) {
        context_warn(scan->context,
                     "the link to the awaiter is damaged in %" PRIu32
                     " of the coroutine frames, the first at 0x%" PRIx64,
                     scan->damaged_count, scan->first_damaged);
    }
    return true;
}

bool scan_tasks(Catalog *catalog, struct Decoder *decoder, TaskList *task_list) {
    g_autoptr(GArray) running = stack_list_running(catalog);
    g_autoptr(GArray) more_edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) awaiters = g_array_new(false, false, sizeof(CoroutineFrame));
    g_autoptr(GArray) unlisted = g_array_new(false, false, sizeof(uint32_t));
    Scan scan = {decoder, catalog->context, {0}, more_edges, awaiters, unlisted};
    bool finished =
        headers_collect(&scan.headers, catalog) && link_and_list(&scan, running, task_list);
    headers_clear(&scan.headers);
    return finished;
}
