#include "coroutine/links/roots.h"

#include "base/intern.h"
#include "coroutine/libraries.h"
#include "coroutine/links/slots.h"

enum {
    BASE_LIMIT = 8,
};

static const char ROOT_DETACHED[] = "detached";
static const char ROOT_SPAWNED[] = "spawned without an awaiter";
static const char ROOT_CALLBACK[] = "spawned with a completion handler";
static const char ROOT_UNSTARTED[] = "not awaited yet";
static const char ROOT_BY_HAND[] = "resumed by whoever holds it";

/* What the frames of one function have in common, when no link is seen. */
typedef struct RootPlan {
    const char *root; /* NULL where that proves nothing */
    bool is_certain;  /* whatever else the frame points to */
} RootPlan;

static const Type *final_awaiter(const Type *promise, int depth) {
    Dwarf_Die class = promise->die;
    FOR_EACH_CHILD(child, class.addr ? &class : NULL) {
        if (g_strcmp0(dwarf_diename(&child), "final_suspend") == 0) {
            return type_of_entry(promise->info, &child);
        }
    }
    uint32_t count = 0;
    const Member *members = depth < BASE_LIMIT ? type_members(promise, &count) : NULL;
    const Type *found = NULL;
    for (uint32_t i = 0; i < count && !found; i++) {
        found = members[i].is_base ? final_awaiter(members[i].type, depth + 1) : NULL;
    }
    return found;
}

static bool has_shared_result(const Slots *slots) {
    for (uint32_t i = 0; i < slots->count; i++) {
        if (slots->slots[i].kind == SLOT_OBJECT && slots->slots[i].type) {
            return true;
        }
    }
    return false;
}

static RootPlan make_plan(const Coroutine *coroutine) {
    const Layout *layout = layout_of(coroutine);
    if (library_is_detached(coroutine->symbol)) {
        return (RootPlan){ROOT_DETACHED, true};
    }
    if (library_calls_back(coroutine->symbol)) {
        return (RootPlan){ROOT_CALLBACK, true};
    }
    const Slots *slots = slots_of(coroutine->catalog, layout->promise_type);
    const Type *final = final_awaiter(layout->promise_type, 0);
    bool frees_itself = final && type_is_std(final, "suspend_never");
    /* A place that is made for an awaiter, and is empty. */
    bool has_place = slots_have(slots, SLOT_HANDLE) || slots_have(slots, SLOT_PROMISE) ||
                     slots_have(slots, SLOT_CONTAINER);
    bool is_certain = has_shared_result(slots) || (has_place && !is_helper(coroutine));
    if (frees_itself) {
        return (RootPlan){ROOT_DETACHED, is_certain};
    }
    if (slots->count > 0 || layout->is_library) {
        return (RootPlan){ROOT_SPAWNED, is_certain};
    }
    return (RootPlan){final && type_is_std(final, "suspend_always") ? ROOT_BY_HAND : NULL};
}

static const RootPlan *plan_of(const Coroutine *coroutine) {
    if (!coroutine->cache->root_plan) {
        RootPlan plan = make_plan(coroutine);
        coroutine->cache->root_plan = arena_copy(coroutine->catalog->arena, &plan, sizeof plan);
    }
    return coroutine->cache->root_plan;
}

ChainEnd chain_end(const CoroutineFrame *frame, const LinkResult *link) {
    const Trace *trace = link->trace;
    const Holder *holder = link->status == LINK_DAMAGED ? NULL : holder_of(frame, trace);
    if (holder && holder->blocks) {
        return (ChainEnd){holder->sentence, .holder = holder};
    }
    if (link->note || !layout_of(frame->coroutine)->promise_type) {
        return (ChainEnd){.note = link->note};
    }
    if (trace && trace->spawner) {
        return (ChainEnd){intern_taken(
            g_strdup_printf("spawned; %s does not await it now", coroutine_name(trace->spawner)))};
    }
    const RootPlan *plan = plan_of(frame->coroutine);
    bool leads_on = !plan->is_certain && trace && trace->object_count > 0;
    if (holder && !leads_on) {
        return (ChainEnd){holder->sentence, .holder = holder};
    }
    if (!plan->root || leads_on) {
        return (ChainEnd){.note = NOTE_NOT_FOUND};
    }
    bool is_unstarted = frame->state == FRAME_NOT_STARTED && plan->root == ROOT_SPAWNED;
    return (ChainEnd){is_unstarted ? ROOT_UNSTARTED : plan->root};
}
