#include "python/breakpoints.h"

#include "decode/frames.h"
#include "python/items.h"
#include "python/sites.h"
#include "python/states.h"
#include "python/watches.h"

#include <string.h>

typedef struct {
    StepPlan base;
    Python *python;
    const BreakpointSpec *spec;
    ScriptPlace *place;
    const Module *searched;
    GArray *sites;  /* CodeSite */
    Address loader; /* the function that runs a module's code */

    /* An instruction is fetched before its frame says so. In between, that frame is watched. */
    Address fetched;
    Address frame;
    int64_t frame_unit;
    bool has_waited; /* a compiler may put the fetch ahead of the last instruction's record, too */
} Plan;

static void set_watches(Plan *plan, Traps *traps) {
    Python *python = plan->python;
    g_autoptr(GArray) accesses = g_array_new(false, false, sizeof(Access));
    plan->place->error = NULL;
    for (guint i = plan->sites->len; i-- > 0;) {
        const CodeSite *site = &g_array_index(plan->sites, CodeSite, i);
        if (!sites_is_alive(python, site)) {
            g_array_remove_index(plan->sites, i);
            continue;
        }
        Access access = watches_fetch(python, site->code, site->unit);
        access =
            access.address == plan->fetched ? watches_instruction(python, plan->frame) : access;
        g_array_append_val(accesses, access);
        plan->place->position = site->position;
        plan->place->error = plan->place->error ?: watches_refusal(python, site->code);
    }
    plan->place->location_count = accesses->len ?: MIN(plan->place->location_count, 1);
    if (!plan->place->error &&
        traps_watch(traps, (Access *)accesses->data, accesses->len) < accesses->len) {
        plan->place->error = WATCHES_ARE_USED_UP;
    }
    /* One that stopped only at times would mislead. */
    if (plan->place->error) {
        traps_watch(traps, NULL, 0);
    }
}

static bool is_script_start(const Plan *plan) {
    return plan->spec->kind == BREAK_AT_FUNCTION && g_str_equal(plan->spec->subject, SCRIPT_START);
}

static StepOrder start(StepPlan *base, Traps *traps) {
    Plan *plan = (Plan *)base;
    Python *python = plan->python;
    if (plan->spec->disabled || plan->searched != python->module) {
        traps_clear(traps);
        g_array_set_size(plan->sites, 0);
        plan->searched = NULL;
        plan->fetched = 0;
    }
    if (plan->spec->disabled || !python->module) {
        return (StepOrder){0};
    }
    if (!plan->searched) {
        const Symbol *loader = symbols_named(module_symbols(python->module), "PyEval_EvalCode");
        plan->searched = python->module;
        plan->loader = loader ? loader->start : 0;
        if (plan->loader) {
            traps_add(traps, plan->loader);
        }
        if (!is_script_start(plan)) {
            sites_find_everywhere(python, plan->spec, plan->sites);
        }
    }
    set_watches(plan, traps);
    return (StepOrder){0};
}

/* True where the script is about to start, and its first line cannot be stopped at. */
static bool take_new_code(Plan *plan, Traps *traps, ThreadId thread) {
    Python *python = plan->python;
    Address code = frames_argument(python->context, thread, 0);
    guint count = plan->sites->len;
    if (!is_script_start(plan)) {
        sites_find_within(python, plan->spec, code, plan->sites);
    } else if (object_is_text(
                   python,
                   dict_find(python, frames_argument(python->context, thread, 1), "__name__"),
                   SCRIPT_START)) {
        sites_add_start(python, code, plan->sites);
    }
    set_watches(plan, traps);
    return is_script_start(plan) && plan->sites->len > count && plan->place->error;
}

/* Bytecode is also read to specialise it, to copy it, and once more after it is specialised. */
static void note_fetch(Plan *plan, ThreadId thread, Address address) {
    Python *python = plan->python;
    const PythonStack *stack = states_stack(python, thread);
    PythonFrame frame = frames_read(python, stack->count ? stack->frames->frame : 0);
    uint64_t unit = frame.code ? (address - frame.code->units) / UNIT : 0;
    if (frame.code && unit < frame.code->unit_count && (int64_t)unit != frame.unit) {
        plan->fetched = address;
        plan->frame = frame.address;
        plan->frame_unit = frame.unit;
        plan->has_waited = false;
    }
}

/* Before 3.13, an instruction may do a load that follows it too, and only the next is recorded. */
static bool has_begun(const Plan *plan) {
    PythonFrame frame = frames_read(plan->python, plan->frame);
    int64_t unit = frame.code ? (int64_t)(plan->fetched - frame.code->units) / UNIT : 0;
    return frame.code &&
           (frame.unit == unit ||
            (plan->python->minor < 13 && frame.unit == unit + 1 && plan->frame_unit == unit - 1));
}

static StepOrder judge(StepPlan *base, Traps *traps, const StepEvent *event) {
    Plan *plan = (Plan *)base;
    if (event->trap == plan->loader) {
        return (StepOrder){take_new_code(plan, traps, event->thread)};
    }
    bool is_hit = false;
    if (plan->fetched && event->trap == watches_instruction(plan->python, plan->frame).address) {
        is_hit = has_begun(plan);
        plan->fetched = is_hit || plan->has_waited ? 0 : plan->fetched;
        plan->frame_unit = frames_read(plan->python, plan->frame).unit;
        plan->has_waited = true;
    } else {
        note_fetch(plan, event->thread, event->trap);
    }
    set_watches(plan, traps);
    return (StepOrder){is_hit};
}

static void free_plan(StepPlan *base) {
    g_array_unref(((Plan *)base)->sites);
    g_free(base);
}

/* A script need have no ending, but a source of another language has. */
static bool may_be_python(const BreakpointSpec *spec) {
    if (spec->kind == BREAK_AT_FUNCTION) {
        return !strpbrk(spec->subject, ":( ");
    }
    const char *dot = spec->kind == BREAK_AT_LINE ? strrchr(spec->subject, '.') : NULL;
    return spec->kind == BREAK_AT_LINE &&
           (!dot || strchr(dot, '/') || g_str_equal(dot, ".py") || g_str_equal(dot, ".pyw"));
}

StepPlan *breakpoints_plan(Python *python, const BreakpointSpec *spec, ScriptPlace *place) {
    if (!may_be_python(spec)) {
        return NULL;
    }
    Plan *plan = g_new(Plan, 1);
    *plan = (Plan){{start, judge, free_plan},
                   python,
                   spec,
                   place,
                   .sites = g_array_new(false, false, sizeof(CodeSite))};
    return &plan->base;
}
