/* The second half of a scan: links the headers, settles the doubtful ones, fills the task list. */
#include "coroutine/scan/scan.h"

#include "coroutine/frames/operand.h"
#include "coroutine/links/roots.h"
#include "coroutine/points/points.h"
#include "coroutine/scan/calls.h"
#include "coroutine/scan/owners.h"
#include "coroutine/stack/threads.h"

#include <inttypes.h>
#include <string.h>

enum {
    PROGRESS_INTERVAL = 4096,
    NESTING_LIMIT = 256, /* of frames within frames */
};

static const char ROOT_YIELDED[] = "resumed by its consumer";
static const char NOTE_FREED[] = "the frame that awaited it has been freed";

/* What is said of a frame's links. */
typedef struct {
    const char *root;
    const char *note;
} Remark;

/* How the frames of one kind are shown. */
typedef struct Appearance {
    bool at_yield;
    LogicalFrame model;
    const LogicalFrame *judged_under; /* the last awaiter for which the source gave a verdict */
    Trust verdict;
    TaskSiteId site; /* 1 + the id */
    /* A kind has a variant for each remark that is made of its frames. */
    Remark remark;
    uint32_t first_variant; /* 1 + its number; or 0 */
    uint32_t next_variant;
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
    GArray *guessed;    /* uint32_t: the headers whose links are only inferred */
    GArray *lost;       /* uint32_t: those whose awaiters were not found */
    uint32_t damaged_count;
    Address first_damaged;
} Scan;

static Header *header_at(const Scan *scan, uint32_t index) {
    return &scan->headers.all[index];
}

static FrameState state_of(const Scan *scan, const Header *header) {
    return headers_kind(&scan->headers, header)->sample.state;
}

static Appearance *make_appearance(const Scan *scan, const CoroutineFrame *sample) {
    Appearance *shown = arena_array(context_arena(scan->context), Appearance, 1);
    LogicalFrame *model = &shown->model;
    *model = coroutine_frame_logical(sample);
    model->decoder = scan->decoder;
    operand_describe(sample, model);
    shown->at_yield = !layout_of(sample->coroutine)->is_library &&
                      points_at(points_of(sample->coroutine), sample->index)->is_yield;
    return shown;
}

static inline Appearance *appearance_of(const Scan *scan, const Header *header) {
    FrameKind *kind = headers_kind(&scan->headers, header);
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
        FrameKind kind = *headers_kind(&scan->headers, header);
        kind.sample.state = FRAME_RUNNING;
        kind.appearance = arena_copy(context_arena(scan->context), &shown, sizeof shown);
        header->frame_kind = g_array_append_val(scan->headers.frame_kinds, kind)->len - 1;
        header->trust = TRUST_VERIFIED;
    }
}

static void remark_on(const Scan *scan, Header *header, Remark remark) {
    Appearance *plain = appearance_of(scan, header);
    GArray *kinds = scan->headers.frame_kinds;
    for (uint32_t variant = plain->first_variant; variant;) {
        const Appearance *known = g_array_index(kinds, FrameKind, variant - 1).appearance;
        if (known->remark.root == remark.root && known->remark.note == remark.note) {
            header->frame_kind = variant - 1;
            return;
        }
        variant = known->next_variant;
    }
    Appearance shown = {plain->at_yield, plain->model, .remark = remark,
                        .next_variant = plain->first_variant};
    shown.model.root = remark.root ? remark.root : shown.model.root;
    shown.model.inferred |= remark.note == NOTE_INFERRED_AWAIT;
    logical_add_link_note(scan->context, &shown.model, remark.note);
    FrameKind kind = *headers_kind(&scan->headers, header);
    kind.appearance = arena_copy(context_arena(scan->context), &shown, sizeof shown);
    plain->first_variant = g_array_append_val(kinds, kind)->len;
    header->frame_kind = plain->first_variant - 1;
}

static void end_chain(Scan *scan, uint32_t index, const LinkResult *link) {
    Header *header = header_at(scan, index);
    CoroutineFrame frame = headers_frame(&scan->headers, header);
    ChainEnd end = frame.state == FRAME_FINISHED ? (ChainEnd){0} : chain_end(&frame, link);
    if (end.note == NOTE_NOT_FOUND) {
        g_array_append_val(scan->lost, index);
    } else if (end.root || end.note) {
        remark_on(scan, header, (Remark){end.root, end.note});
    }
}

static void ask_links(Scan *scan, uint32_t index) {
    Header *header = header_at(scan, index);
    CoroutineFrame frame = headers_frame(&scan->headers, header);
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
    header->has_quick_link = result.is_direct;
    header->has_mutual_link = result.is_mutual;
    if (result.status != LINK_FOUND) {
        end_chain(scan, index, &result);
    } else if (header->awaiter == NO_HEADER) {
        remark_on(scan, header, (Remark){.note = NOTE_FREED});
    } else if (result.is_inferred) {
        g_array_append_val(scan->guessed, index);
    }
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
        end_chain(scan, index, &(LinkResult){LINK_ROOT});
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

/* Appends the words that may name what a frame awaits. False if they are all of its body's. */
static bool words_awaited(const CoroutineFrame *frame, GArray *words) {
    bool is_known = frame_awaited_words(frame, words);
    if (!is_known) {
        frame_body_words(frame, words);
    }
    return is_known;
}

static bool is_ancestor(const Scan *scan, uint32_t ancestor, uint32_t index) {
    for (uint32_t step = 0; index != NO_HEADER && index != ancestor && step < scan->headers.count;
         step++) {
        index = header_at(scan, index)->awaiter;
    }
    return index != NO_HEADER;
}

/* The other direction, for frames that keep no way back: an idle frame awaits what owns one. */
static void adopt_lost(Scan *scan) {
    g_autoptr(GHashTable) lost = g_hash_table_new(NULL, NULL); /* by handle and by promise */
    for (guint i = 0; i < scan->lost->len; i++) {
        Header *header = header_at(scan, g_array_index(scan->lost, uint32_t, i));
        uint64_t offset =
            layout_of(headers_kind(&scan->headers, header)->sample.coroutine)->promise_offset;
        g_hash_table_insert(lost, GSIZE_TO_POINTER(header->address), header);
        g_hash_table_insert(lost, GSIZE_TO_POINTER(header->address + offset), header);
    }
    g_autoptr(GArray) words = g_array_new(false, false, sizeof(Address));
    for (uint32_t i = 0; i < scan->headers.count && scan->lost->len > 0; i++) {
        const Header *owner = header_at(scan, i);
        CoroutineFrame frame = headers_frame(&scan->headers, owner);
        if (owner->is_awaiting || frame.state != FRAME_WAITING ||
            appearance_of(scan, owner)->at_yield) {
            continue;
        }
        bool is_known = words_awaited(&frame, g_array_set_size(words, 0));
        for (guint j = 0; j < words->len; j++) {
            Header *child =
                g_hash_table_lookup(lost, GSIZE_TO_POINTER(g_array_index(words, Address, j)));
            uint32_t index = child ? (uint32_t)(child - scan->headers.all) : NO_HEADER;
            if (child && child->awaiter == NO_HEADER && !is_ancestor(scan, index, i) &&
                (is_known ||
                 trust_by_source(scan->context, &appearance_of(scan, owner)->model,
                                 appearance_of(scan, child)->model.function) == TRUST_VERIFIED)) {
                child->awaiter = i;
                g_array_append_val(scan->guessed, index);
            }
        }
    }
    for (guint i = 0; i < scan->lost->len; i++) {
        Header *header = header_at(scan, g_array_index(scan->lost, uint32_t, i));
        mark_awaiting(scan, header);
        if (header->awaiter == NO_HEADER) {
            remark_on(scan, header, (Remark){.note = NOTE_NOT_FOUND});
        }
    }
}

static void mark_guesses(const Scan *scan) {
    for (guint i = 0; i < scan->guessed->len; i++) {
        const Header *awaited = header_at(scan, g_array_index(scan->guessed, uint32_t, i));
        Header *awaiter = header_at(scan, awaited->awaiter);
        if (is_listed(awaited) &&
            appearance_of(scan, awaiter)->remark.note != NOTE_INFERRED_AWAIT) {
            remark_on(scan, awaiter, (Remark){.note = NOTE_INFERRED_AWAIT});
        }
    }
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
        shown->verdict = trust_by_source(scan->context, above, shown->model.function);
        if (shown->verdict == TRUST_UNVOUCHED &&
            creates_nested(above->decoder_data, shown->model.decoder_data)) {
            shown->verdict = TRUST_UNVERIFIED;
        }
    }
    return MIN(shown->verdict, (Trust)awaiter->trust);
}

static bool may_hang_from_awaiter(const Scan *scan, const Header *header) {
    return !is_listed(header) && header->trust != TRUST_DEAD &&
           headers_kind(&scan->headers, header)->sample.embedded &&
           state_of(scan, header) == FRAME_WAITING && header->awaiter != NO_HEADER;
}

static bool contains(const Scan *scan, const Header *outer, const Header *inner) {
    return inner->address - outer->address < headers_kind(&scan->headers, outer)->frame_size;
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

static void settle_doubts(Scan *scan, Catalog *catalog) {
    if (scan->headers.has_unvouched) {
        owners_vouch(&scan->headers, catalog);
    }
    trust_awaiters(scan);
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        trust_nested(scan, i);
    }
}

/* Settles which are listed. Returns how many are left out for want of anyone to vouch for them. */
static uint32_t choose_listed(const Scan *scan) {
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        header_at(scan, i)->is_awaiting = false;
    }
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        mark_awaiting(scan, header_at(scan, i));
    }
    uint32_t unvouched = 0;
    for (uint32_t i = 0; i < scan->headers.count; i++) {
        Header *header = header_at(scan, i);
        const CoroutineFrame *sample = &headers_kind(&scan->headers, header)->sample;
        const Layout *layout = layout_of(sample->coroutine);
        bool is_idle_helper = layout->is_library && layout->is_machinery && !header->is_awaiting;
        if (is_idle_helper && sample->state == FRAME_NOT_STARTED) {
            /* It stands by to finish an await, and is no task of its own. */
            header->trust = TRUST_DEAD;
        } else if (is_idle_helper && is_listed(header) && header->awaiter == NO_HEADER &&
                   sample->state != FRAME_RUNNING &&
                   sample->coroutine->compiler == COMPILER_CLANG) {
            /* Asio spoils one byte of a frame that it keeps for reuse, and may write the same
             * value. */
            header->trust = TRUST_UNVOUCHED;
        }
        unvouched += header->trust == TRUST_UNVOUCHED;
        if (header->trust == TRUST_UNVOUCHED && context_detail(scan->context)) {
            header->trust = TRUST_UNVERIFIED;
        }
        if (!is_listed(header)) {
            g_array_append_val(scan->unlisted, i);
        } else if (appearance_of(scan, header)->at_yield && !header->is_awaiting &&
                   header->awaiter != NO_HEADER) {
            /* A generator that has yielded still names its last consumer. */
            header->awaiter = NO_HEADER;
            remark_on(scan, header, (Remark){ROOT_YIELDED});
        }
    }
    return context_detail(scan->context) ? 0 : unvouched;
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
    const FrameKind *frame_kind = headers_kind(&scan->headers, header);
    if (shown->site == 0) {
        shown->site =
            1 + task_list_add_site(task_list, &shown->model,
                                   frame_kind->sample.embedded ? 0 : frame_kind->frame_size);
    }
    return (TaskFrame){.address = header->address,
                       .awaiter = rank_of(scan, header->awaiter),
                       .site = shown->site - 1,
                       .verified = header->trust == TRUST_VERIFIED};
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

static bool link_and_list(Scan *scan, Catalog *catalog, const GArray *running,
                          TaskList *task_list) {
    mark_running(scan, running);
    if (!link_all(scan)) {
        return false;
    }
    adopt_lost(scan);
    if (scan->headers.has_doubtful) {
        settle_doubts(scan, catalog);
    }
    task_list->hidden_count += choose_listed(scan);
    mark_guesses(scan);
    fill_task_list(scan, task_list);
    if (scan->damaged_count > 0) {
        context_warn(scan->context,
                     "the link to the awaiter is damaged in %" PRIu32
                     " of the coroutine frames, the first at 0x%" PRIx64,
                     scan->damaged_count, scan->first_damaged);
    }
    return !progress_cancelled(context_progress(scan->context));
}

bool scan_tasks(Catalog *catalog, struct Decoder *decoder, TaskList *task_list) {
    g_autoptr(GArray) running = threads_list_running(catalog);
    g_autoptr(GArray) more_edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) awaiters = g_array_new(false, false, sizeof(CoroutineFrame));
    g_autoptr(GArray) unlisted = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) guessed = g_array_new(false, false, sizeof(uint32_t));
    g_autoptr(GArray) lost = g_array_new(false, false, sizeof(uint32_t));
    Scan scan = {decoder, catalog->context, {0}, more_edges, awaiters, unlisted, guessed, lost};
    bool finished = headers_collect(&scan.headers, catalog) &&
                    link_and_list(&scan, catalog, running, task_list);
    headers_clear(&scan.headers);
    return finished;
}
