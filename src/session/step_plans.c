#include "session/step_plans.h"

#include "session/traps.h"

typedef struct {
    StepPlan *plan;
    Traps *traps;
} Running;

struct StepPlans {
    Target *target;
    GArray *running;
    StepPlan *mover; /* whose native step is under way */
};

StepPlans *plans_new(Target *target) {
    StepPlans *plans = g_new(StepPlans, 1);
    *plans = (StepPlans){target, g_array_new(FALSE, FALSE, sizeof(Running))};
    return plans;
}

static Running *running_at(const StepPlans *plans, guint index) {
    return &g_array_index(plans->running, Running, index);
}

static void drop_running(StepPlans *plans) {
    for (guint i = 0; i < plans->running->len; i++) {
        running_at(plans, i)->plan->free(running_at(plans, i)->plan);
        traps_free(running_at(plans, i)->traps);
    }
    g_array_set_size(plans->running, 0);
    plans->mover = NULL;
}

void plans_free(StepPlans *plans) {
    drop_running(plans);
    g_array_unref(plans->running);
    g_free(plans);
}

void plans_clear(StepPlans *plans) {
    for (guint i = 0; i < plans->running->len; i++) {
        traps_clear(running_at(plans, i)->traps);
    }
    drop_running(plans);
}

bool plans_are_empty(const StepPlans *plans) {
    return plans->running->len == 0;
}

static bool is_native_step(MotionKind kind) {
    return kind != MOTION_PROCEED && kind != MOTION_CONTINUE;
}

/* An arrival goes before a native step, and that before running on. */
static void take_order(StepPlans *plans, StepPlan *plan, StepOrder own, StepOrder *order) {
    bool yields = own.motion.kind == MOTION_PROCEED ||
                  (is_native_step(order->motion.kind) && plans->mover && plans->mover != plan);
    if (!order->arrived && (own.arrived || !yields)) {
        *order = own;
        plans->mover = is_native_step(own.motion.kind) ? plan : NULL;
    }
}

void plans_add(StepPlans *plans, StepPlan *plan, StepOrder *order) {
    Running each = {plan, traps_new(plans->target)};
    g_array_append_val(plans->running, each);
    take_order(plans, plan, plan->start(plan, each.traps), order);
}

StepOrder plans_judge(StepPlans *plans, const TargetEvent *event, ThreadId *thread) {
    const Stop *stop = &event->stop;
    StepPlan *mover = event->step_ended || stop->reason == STOP_STEP ? plans->mover : NULL;
    StepOrder order = {.motion = {MOTION_PROCEED, stop->thread}};
    for (guint i = 0; i < plans->running->len && !order.arrived; i++) {
        Running each = *running_at(plans, i);
        /* A plan may remove its traps as it judges, so look them all up first. */
        g_autoptr(GArray) reached = g_array_new(FALSE, FALSE, sizeof(StepEvent));
        bool step_ended = mover && each.plan == mover;
        for (const Hit *hit = event->hits; hit < event->hits + event->hit_count; hit++) {
            StepEvent at = {hit->thread, traps_address_of(each.traps, hit->breakpoint),
                            step_ended && hit->thread == stop->thread};
            step_ended &= !(at.trap && at.step_ended);
            g_array_append_vals(reached, &at, at.trap != 0);
        }
        g_array_append_vals(reached, &(StepEvent){stop->thread, .step_ended = true}, step_ended);
        for (guint j = 0; j < reached->len && !order.arrived; j++) {
            const StepEvent *at = &g_array_index(reached, StepEvent, j);
            take_order(plans, each.plan, each.plan->judge(each.plan, each.traps, at), &order);
            *thread = at->thread;
        }
    }
    return order;
}

bool plans_own_breakpoint(const StepPlans *plans, TargetBreakpointId id) {
    for (guint i = 0; i < plans->running->len; i++) {
        if (traps_address_of(running_at(plans, i)->traps, id)) {
            return true;
        }
    }
    return false;
}
