#include "session/guides.h"

#include "session/traps.h"

typedef struct {
    Guide *guide;
    Traps *traps;
} Running;

struct Guides {
    Target *target;
    GArray *running;
    Guide *mover; /* whose native step is under way */
};

Guides *guides_new(Target *target) {
    Guides *guides = g_new(Guides, 1);
    *guides = (Guides){target, g_array_new(FALSE, FALSE, sizeof(Running))};
    return guides;
}

static Running *running_at(const Guides *guides, guint index) {
    return &g_array_index(guides->running, Running, index);
}

static void drop_running(Guides *guides) {
    for (guint i = 0; i < guides->running->len; i++) {
        running_at(guides, i)->guide->free(running_at(guides, i)->guide);
        traps_free(running_at(guides, i)->traps);
    }
    g_array_set_size(guides->running, 0);
    guides->mover = NULL;
}

void guides_free(Guides *guides) {
    drop_running(guides);
    g_array_unref(guides->running);
    g_free(guides);
}

void guides_clear(Guides *guides) {
    for (guint i = 0; i < guides->running->len; i++) {
        traps_clear(running_at(guides, i)->traps);
    }
    drop_running(guides);
}

bool guides_are_empty(const Guides *guides) {
    return guides->running->len == 0;
}

static bool is_native_step(MotionKind kind) {
    return kind != MOTION_PROCEED && kind != MOTION_CONTINUE;
}

/* An arrival goes before a native step, and that before running on. */
static void take_order(Guides *guides, Guide *guide, GuideOrder own, GuideOrder *order) {
    bool yields = own.motion.kind == MOTION_PROCEED ||
                  (is_native_step(order->motion.kind) && guides->mover && guides->mover != guide);
    if (!order->arrived && (own.arrived || !yields)) {
        *order = own;
        guides->mover = is_native_step(own.motion.kind) ? guide : NULL;
    }
}

void guides_add(Guides *guides, Guide *guide, GuideOrder *order) {
    Running each = {guide, traps_new(guides->target)};
    g_array_append_val(guides->running, each);
    take_order(guides, guide, guide->start(guide, each.traps), order);
}

GuideOrder guides_judge(Guides *guides, const TargetEvent *event, ThreadId *thread) {
    const Stop *stop = &event->stop;
    Guide *mover = event->step_ended || stop->reason == STOP_STEP ? guides->mover : NULL;
    GuideOrder order = {.motion = {MOTION_PROCEED, stop->thread}};
    for (guint i = 0; i < guides->running->len && !order.arrived; i++) {
        Running each = *running_at(guides, i);
        /* A guide may remove its traps as it judges, so look them all up first. */
        g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(GuideStop));
        bool step_ended = mover && each.guide == mover;
        for (const Hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
            GuideStop at = {hit->thread, traps_address_of(each.traps, hit->breakpoint),
                            step_ended && hit->thread == stop->thread};
            step_ended &= !(at.trap && at.step_ended);
            g_array_append_vals(reached, &at, at.trap != 0);
        }
        g_array_append_vals(reached, &(GuideStop){stop->thread, .step_ended = true}, step_ended);
        for (guint j = 0; j < reached->len && !order.arrived; j++) {
            const GuideStop *at = &g_array_index(reached, GuideStop, j);
            take_order(guides, each.guide, each.guide->judge(each.guide, each.traps, at), &order);
            *thread = at->thread;
        }
    }
    return order;
}

bool guides_own_breakpoint(const Guides *guides, TargetBreakpointId id) {
    for (guint i = 0; i < guides->running->len; i++) {
        if (traps_address_of(running_at(guides, i)->traps, id)) {
            return true;
        }
    }
    return false;
}
