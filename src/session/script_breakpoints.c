#include "session/script_breakpoints.h"

#include "session/traps.h"

bool script_breakpoint_place(Session *session, ScriptBreakpoint *script,
                             const BreakpointSpec *spec) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && !script->plan; at++) {
        if ((*at)->class->plan_breakpoint) {
            script->plan = (*at)->class->plan_breakpoint(*at, spec, &script->place);
        }
    }
    if (!script->plan) {
        return false;
    }
    script->traps = script->traps ?: traps_new(session->target);
    if (!script_breakpoints_must_wait(session)) {
        script->plan->start(script->plan, script->traps);
    } else if (!session->pause_wanted) {
        session->pause_wanted = true;
        session->target->ops->interrupt(session->target);
    }
    return true;
}

void script_breakpoint_remove(ScriptBreakpoint *script) {
    if (script->traps) {
        traps_clear(script->traps);
    }
    script_breakpoint_forget(script);
}

void script_breakpoint_forget(ScriptBreakpoint *script) {
    if (script->plan) {
        script->plan->free(script->plan);
        traps_free(script->traps);
    }
    *script = (ScriptBreakpoint){0};
}

bool script_breakpoint_owns(const ScriptBreakpoint *script, TargetBreakpointId id) {
    return script->traps && traps_address_of(script->traps, id);
}

bool script_breakpoint_judge(ScriptBreakpoint *script, const Hit *hit) {
    StepEvent event = {hit->thread, traps_address_of(script->traps, hit->breakpoint)};
    return script->plan->judge(script->plan, script->traps, &event).arrived;
}
