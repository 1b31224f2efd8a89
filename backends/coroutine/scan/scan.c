/* The second half of a scan: links the sightings, settles the doubtful ones, fills the census. */
#include "coroutine/scan/scan.h"

#include "coroutine/frames/awaited.h"
#include "coroutine/libraries.h"
#include "coroutine/points/points.h"
#include "coroutine/scan/sightings.h"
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

/* How the frames of one stand are shown. */
typedef struct {
    bool ready;
    bool at_yield;
    LogicalFrame model;
    const LogicalFrame *judged_under; /* the last awaiter for which the source gave a verdict */
    Trust verdict;
    TaskSiteId sites[NOTE_LIMIT]; /* by note; 1 + the id */
} Look;

typedef struct {
    uint32_t awaited;
    uint32_t awaiter;
} Edge;

typedef struct {
    const ScanSetup *setup;
    Scene *scene;
    Sightings sightings;
    GArray *looks;      /* Look, by stand */
    GArray *more_edges; /* Edge: those after each sighting's first */
    GArray *awaiters;   /* CoroutineFrame: those of the sighting in hand */
    GArray *unlisted;   /* uint32_t: those sightings, in order */
    const char *notes[NOTE_LIMIT];
    uint32_t damaged_count;
    Address first_damaged;
} Scan;

static Sighting *sighting_at(const Scan *scan, uint32_t index) {
    return &scan->sightings.all[index];
}

static const Stand *stand_at(const Scan *scan, const Sighting *sighting) {
    return &g_array_index(scan->sightings.stands, Stand, sighting->stand);
}

static FrameState state_of(const Scan *scan, const Sighting *sighting) {
    return stand_at(scan, sighting)->sample.state;
}

static bool is_listed(const Sighting *sighting) {
    return sighting->trust >= TRUST_UNVERIFIED;
}

static void make_look(const Scan *scan, const Sighting *sighting, Look *look) {
    const CoroutineFrame *sample = &stand_at(scan, sighting)->sample;
    LogicalFrame *model = &look->model;
    *model = coroutine_frame_logical(scan->setup->catalog, sample);
    model->decoder = scan->setup->decoder;
    model->waits_on = model->machinery ? library_operation(model->function)
                                       : awaited_by(scan->setup->catalog, sample).type_name;
    look->at_yield =
        !model->machinery &&
        points_at(points_of(scan->setup->catalog, sample->coroutine), sample->index)->is_yield;
    look->ready = true;
}

static inline Look *look_of(const Scan *scan, const Sighting *sighting) {
    Look *look = &g_array_index(scan->looks, Look, sighting->stand);
    if (!look->ready) {
        make_look(scan, sighting, look);
    }
    return look;
}

/* Each running frame gets a stand of its own, with the position that its thread shows. */
static void mark_running(Scan *scan) {
    g_array_set_size(scan->looks, scan->sightings.stands->len);
    for (uint32_t i = 0; i < scan->setup->running_count; i++) {
        const LogicalFrame *frame = &scan->setup->running[i];
        uint32_t index = sightings_find(&scan->sightings, frame->address, 0);
        if (index == NO_SIGHTING) {
            continue;
        }
        Sighting *sighting = sighting_at(scan, index);
        Stand stand = *stand_at(scan, sighting);
        stand.sample.state = FRAME_RUNNING;
        sighting->stand = g_array_append_val(scan->sightings.stands, stand)->len - 1;
        sighting->trust = TRUST_VERIFIED;

        Look look = {.ready = true, .model = *frame};
        look.model.on_thread = false;
        g_array_append_val(scan->looks, look);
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
    Sighting *sighting = sighting_at(scan, index);
    CoroutineFrame frame = stand_at(scan, sighting)->sample;
    frame.address = sighting->address;
    g_array_set_size(scan->awaiters, 0);
    LinkResult result = links_awaiters(scan->setup->links, &frame, scan->awaiters);
    for (guint i = 0; i < scan->awaiters->len; i++) {
        Address address = g_array_index(scan->awaiters, CoroutineFrame, i).address;
        Edge edge = {index, sightings_find(&scan->sightings, address, index)};
        if (sighting->awaiter == NO_SIGHTING) {
            sighting->awaiter = edge.awaiter;
        } else if (edge.awaiter != NO_SIGHTING) {
            g_array_append_val(scan->more_edges, edge);
        }
    }
    bool is_orphan = result.status == LINK_FOUND && sighting->awaiter == NO_SIGHTING;
    sighting->note = note_number(scan, is_orphan ? NOTE_FREED : result.note);
    if (result.status == LINK_DAMAGED && sighting->trust == TRUST_VERIFIED &&
        scan->damaged_count++ == 0) {
        scan->first_damaged = sighting->address;
    }
}

static void link_sighting(Scan *scan, uint32_t index) {
    Sighting *sighting = sighting_at(scan, index);
    int32_t words = sighting->glance;
    Address glance = sighting->address + (Address)words * sizeof(Address);
    sighting->awaiter = NO_SIGHTING;
    if (sighting->glanced && words == 0) {
        return;
    }
    uint32_t found =
        sighting->glanced ? sightings_find(&scan->sightings, glance, index) : NO_SIGHTING;
    if (found != NO_SIGHTING && state_of(scan, sighting_at(scan, found)) == FRAME_WAITING) {
        sighting->awaiter = found;
    } else {
        ask_links(scan, index);
    }
}

static void mark_awaiting(const Scan *scan, const Sighting *awaited) {
    if (is_listed(awaited) && awaited->awaiter != NO_SIGHTING) {
        sighting_at(scan, awaited->awaiter)->is_awaiting = true;
    }
}

static bool link_all(Scan *scan) {
    uint32_t count = scan->sightings.count;
    for (uint32_t i = 0; i < count; i++) {
        if (i % PROGRESS_INTERVAL == 0 &&
            !progress_report(scene_progress(scan->scene), "linking tasks", i, count)) {
            return false;
        }
        link_sighting(scan, i);
        mark_awaiting(scan, sighting_at(scan, i));
    }
    return true;
}

/* Whatever awaits a listed frame is as alive as that frame. */
static void trust_upward(const Scan *scan, uint32_t index, uint8_t trust) {
    while (index != NO_SIGHTING && !is_listed(sighting_at(scan, index))) {
        sighting_at(scan, index)->trust = trust;
        index = sighting_at(scan, index)->awaiter;
    }
}

static void trust_awaiters(const Scan *scan) {
    for (uint32_t i = 0; i < scan->sightings.count; i++) {
        const Sighting *sighting = sighting_at(scan, i);
        if (is_listed(sighting)) {
            trust_upward(scan, sighting->awaiter, sighting->trust);
        }
    }
    for (guint i = 0; i < scan->more_edges->len; i++) {
        Edge edge = g_array_index(scan->more_edges, Edge, i);
        if (is_listed(sighting_at(scan, edge.awaited))) {
            trust_upward(scan, edge.awaiter, sighting_at(scan, edge.awaited)->trust);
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
        here.file && !awaiter->inferred ? scene_source(scan->scene, here.file) : NULL;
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

static Trust trust_from_awaiter(const Scan *scan, const Sighting *sighting) {
    const Sighting *awaiter = sighting_at(scan, sighting->awaiter);
    Look *look = look_of(scan, sighting);
    const LogicalFrame *above = &look_of(scan, awaiter)->model;
    if (state_of(scan, awaiter) != FRAME_WAITING) {
        return TRUST_DEAD;
    }
    if (look->model.machinery || above->machinery) {
        return awaiter->trust;
    }
    if (look->judged_under != above) {
        look->judged_under = above;
        look->verdict = trust_by_source(scan, above, look->model.function);
    }
    return MIN(look->verdict, (Trust)awaiter->trust);
}

static bool may_hang_from_awaiter(const Scan *scan, const Sighting *sighting) {
    return !is_listed(sighting) && sighting->trust != TRUST_DEAD &&
           stand_at(scan, sighting)->sample.embedded && state_of(scan, sighting) == FRAME_WAITING &&
           sighting->awaiter != NO_SIGHTING;
}

static bool contains(const Scan *scan, const Sighting *outer, const Sighting *inner) {
    return inner->address - outer->address < stand_at(scan, outer)->frame_size;
}

/* A frame that clang placed within another counts while it waits for an awaiter that counts. On a
 * stack, a frame that holds such a child is no stray copy of a header. */
static void trust_nested(const Scan *scan, uint32_t index) {
    Sighting *path[NESTING_LIMIT];
    uint32_t depth = 0;
    Sighting *top = sighting_at(scan, index);
    while (depth < NESTING_LIMIT && may_hang_from_awaiter(scan, top)) {
        path[depth++] = top;
        top = sighting_at(scan, top->awaiter);
    }
    if (depth > 0 && top->trust == TRUST_ON_STACK && state_of(scan, top) == FRAME_WAITING &&
        contains(scan, top, path[depth - 1])) {
        top->trust = TRUST_UNVERIFIED;
    }
    while (depth > 0 && is_listed(top)) {
        Sighting *below = path[--depth];
        below->trust = trust_from_awaiter(scan, below);
        top = below;
    }
}

static void settle_doubts(const Scan *scan) {
    trust_awaiters(scan);
    for (uint32_t i = 0; i < scan->sightings.count; i++) {
        trust_nested(scan, i);
    }
    for (uint32_t i = 0; i < scan->sightings.count; i++) {
        mark_awaiting(scan, sighting_at(scan, i));
        if (!is_listed(sighting_at(scan, i))) {
            g_array_append_val(scan->unlisted, i);
        }
    }
}

/* A sighting's place among those that are listed, or NO_TASK_FRAME. */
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
    return index == NO_SIGHTING || is_unlisted ? NO_TASK_FRAME : index - low;
}

static TaskFrame frame_of(const Scan *scan, TaskCensus *census, const Sighting *sighting) {
    Look *look = look_of(scan, sighting);
    const Stand *stand = stand_at(scan, sighting);
    TaskSiteId *site = &look->sites[sighting->note];
    if (*site == 0) {
        LogicalFrame model = look->model;
        model.note = model.note ? model.note : scan->notes[sighting->note];
        *site = 1 + task_census_add_site(census, &model,
                                         stand->sample.embedded ? 0 : stand->frame_size);
    }
    /* A generator that has yielded still names its last consumer. */
    uint32_t awaiter = look->at_yield && !sighting->is_awaiting ? NO_SIGHTING : sighting->awaiter;
    /* Asio spoils one byte of a frame that it keeps for reuse, and may write the same value. */
    bool is_lone_helper = look->model.machinery && !sighting->is_awaiting &&
                          awaiter == NO_SIGHTING &&
                          stand->sample.coroutine->compiler == COMPILER_CLANG;
    return (TaskFrame){.address = sighting->address,
                       .awaiter = rank_of(scan, awaiter),
                       .site = *site - 1,
                       .verified = sighting->trust == TRUST_VERIFIED && !is_lone_helper};
}

/* The frames take the sightings' memory. */
static void fill_census(Scan *scan, TaskCensus *census) {
    G_STATIC_ASSERT(sizeof(TaskFrame) == sizeof(Sighting));
    uint32_t count = 0;
    for (uint32_t i = 0; i < scan->sightings.count; i++) {
        if (is_listed(sighting_at(scan, i))) {
            TaskFrame frame = frame_of(scan, census, sighting_at(scan, i));
            memcpy(sighting_at(scan, count++), &frame, sizeof frame);
        }
    }
    TaskFrameId first =
        task_census_take_frames(census, (TaskFrame *)g_steal_pointer(&scan->sightings.all), count);
    for (guint i = 0; i < scan->more_edges->len; i++) {
        Edge edge = g_array_index(scan->more_edges, Edge, i);
        TaskFrameId awaited = rank_of(scan, edge.awaited);
        TaskFrameId awaiter = rank_of(scan, edge.awaiter);
        if (awaited != NO_TASK_FRAME && awaiter != NO_TASK_FRAME) {
            task_census_add_await(census, first + awaited, first + awaiter);
        }
    }
}

bool scan_tasks(const ScanSetup *setup, TaskCensus *census) {
    g_autoptr(GArray) looks = g_array_new(false, true, sizeof(Look));
    g_autoptr(GArray) more_edges = g_array_new(false, false, sizeof(Edge));
    g_autoptr(GArray) awaiters = g_array_new(false, false, sizeof(CoroutineFrame));
    g_autoptr(GArray) unlisted = g_array_new(false, false, sizeof(uint32_t));
    Scan scan = {.setup = setup,
                 .scene = catalog_scene(setup->catalog),
                 .looks = looks,
                 .more_edges = more_edges,
                 .awaiters = awaiters,
                 .unlisted = unlisted};
    bool finished = sightings_collect(&scan.sightings, setup->catalog, setup->links);
    if (finished) {
        mark_running(&scan);
        finished = link_all(&scan);
    }
    if (finished && scan.sightings.has_doubtful) {
        settle_doubts(&scan);
    }
    if (finished) {
        fill_census(&scan, census);
    }
    if (finished && scan.damaged_count > 0) {
        scene_warn(scan.scene,
                   "the link to the awaiter is damaged in %" PRIu32
                   " of the coroutine frames, the first at 0x%" PRIx64,
                   scan.damaged_count, scan.first_damaged);
    }
    sightings_clear(&scan.sightings);
    return finished;
}
