/* The second half of a scan: links the headers, settles the doubtful ones, fills the task list. */
#include "coroutine/scan/scan.h"

#include "coroutine/links/roots.h"
#include "coroutine/points/points.h"
#include "coroutine/scan/adoption.h"
#include "coroutine/scan/doubts.h"
#include "coroutine/stack/threads.h"

#include <inttypes.h>
#include <string.h>

enum {
    PROGRESS_INTERVAL = 4096,
};

static const char ROOT_YIELDED[] = "resumed by its consumer";
static const char NOTE_FREED[] = "the frame that awaited it has been freed";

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
        shown.promise_offset = layout_of(shown.model.decoder_data)->promise_offset;
        Header *header = header_at(scan, index);
        FrameKind kind = *headers_kind(&scan->headers, header);
        kind.sample.state = FRAME_RUNNING;
        kind.appearance = arena_copy(context_arena(scan->context), &shown, sizeof shown);
        header->frame_kind = g_array_append_val(scan->headers.frame_kinds, kind)->len - 1;
        header->trust = TRUST_VERIFIED;
    }
}

static bool has_timeout(const Scan *scan, const Holder *holder) {
    const NativeFrame *wait = context_frame(scan->context, holder->thread, holder->outermost);
    g_autofree char *name = name_without_arguments(wait && wait->name ? wait->name : "");
    return g_str_has_suffix(name, "_for") || g_str_has_suffix(name, "_until");
}

static void end_chain(Scan *scan, uint32_t index, const LinkResult *link) {
    Header *header = header_at(scan, index);
    CoroutineFrame frame = headers_frame(&scan->headers, header);
    ChainEnd end = frame.state == FRAME_FINISHED ? (ChainEnd){0} : chain_end(&frame, link);
    if (end.holder && end.holder->blocks && !has_timeout(scan, end.holder)) {
        g_array_append_vals(scan->blocked_on, &(TaskRoot){index, .thread = end.holder->thread}, 1);
    }
    if (end.note == NOTE_NOT_FOUND) {
        g_array_append_val(scan->lost, index);
    } else if (end.root || end.note) {
        remark_on(scan, header, (Remark){end.root, end.note});
    }
}

/* Roots of one kind that point nowhere end alike, unless a thread's variable holds one. */
static void end_plain_chain(Scan *scan, uint32_t index) {
    Header *header = header_at(scan, index);
    const FrameKind *kind = headers_kind(&scan->headers, header);
    Appearance *plain = appearance_of(scan, header);
    Address promise = header->address + plain->promise_offset;
    bool is_held = holders_name(kind->sample.coroutine->catalog, header->address, promise);
    if (plain->root_variant && !is_held) {
        header->frame_kind = plain->root_variant - 1;
        return;
    }
    end_chain(scan, index, &(LinkResult){LINK_ROOT});
    if (!is_held && appearance_of(scan, header)->remark.root) {
        plain->root_variant = header->frame_kind + 1;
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
        end_plain_chain(scan, index);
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

static void mark_guesses(const Scan *scan) {
    for (guint i = 0; i < scan->guessed->len; i++) {
        const Header *awaited = header_at(scan, g_array_index(scan->guessed, uint32_t, i));
        /* A link may have been dropped since it was guessed. */
        if (!is_listed(awaited) || awaited->awaiter == NO_HEADER) {
            continue;
        }
        Header *awaiter = header_at(scan, awaited->awaiter);
        if (appearance_of(scan, awaiter)->remark.note != NOTE_INFERRED_AWAIT) {
            remark_on(scan, awaiter, (Remark){.note = NOTE_INFERRED_AWAIT});
        }
    }
}

/* Most large listings need no further pass. */
static bool lists_all_as_they_are(const Scan *scan) {
    const GArray *kinds = scan->headers.frame_kinds;
    for (guint i = 0; i < kinds->len; i++) {
        const CoroutineFrame *sample = &g_array_index(kinds, FrameKind, i).sample;
        if (layout_of(sample->coroutine)->is_library ||
            points_at(points_of(sample->coroutine), sample->index)->is_yield) {
            return false;
        }
    }
    return !scan->headers.has_doubtful;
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
    for (guint i = 0; i < scan->blocked_on->len; i++) {
        TaskRoot root = g_array_index(scan->blocked_on, TaskRoot, i);
        if (rank_of(scan, root.frame) != NO_TASK_FRAME) {
            task_list_add_root(
                task_list, (TaskRoot){first + rank_of(scan, root.frame), .thread = root.thread});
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
    task_list->hidden_count += lists_all_as_they_are(scan) ? 0 : choose_listed(scan);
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
    g_autoptr(GArray) blocked_on = g_array_new(false, false, sizeof(TaskRoot));
    Scan scan = {decoder,  catalog->context, {0},  more_edges, awaiters,
                 unlisted, guessed,          lost, blocked_on};
    bool finished = headers_collect(&scan.headers, catalog) &&
                    link_and_list(&scan, catalog, running, task_list);
    headers_clear(&scan.headers);
    return finished;
}
