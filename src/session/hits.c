#include "session/hits.h"

#include "session/breakpoint_table.h"
#include "session/breakpoints.h"
#include "session/line_stops.h"
#include "session/logpoints.h"

static bool decoders_accept(Session *session, const BreakpointSpec *spec, ThreadId thread) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && is_in_code(spec); at++) {
        if ((*at)->class->accept_hit && !(*at)->class->accept_hit(*at, spec, thread)) {
            return false;
        }
    }
    return true;
}

static void describe_hit(Arena *arena, const Entry *entry, Stop *stop) {
    const BreakpointSpec *spec = &entry->shown.spec;
    uint32_t number = entry->shown.number;
    if (entry->origin == ORIGIN_PASSING) {
        stop->reason = STOP_STEP;
        stop->description = "the chosen line";
    } else if (spec->kind == BREAK_ON_WRITE) {
        /* The target's words have the old and the new value. */
        stop->description =
            arena_printf(arena, "watchpoint %u: %s", number,
                         stop->reason == STOP_WATCHPOINT && stop->description ? stop->description
                                                                              : spec->subject);
        stop->reason = STOP_WATCHPOINT;
    } else if (spec->kind == BREAK_ON_THROW) {
        stop->reason = STOP_EXCEPTION;
        stop->description = arena_printf(arena, "breakpoint %u: an exception is thrown", number);
    } else {
        stop->reason = STOP_BREAKPOINT;
        stop->description = number ? arena_printf(arena, "breakpoint %u", number)
                            : entry->origin == ORIGIN_TEST ? "the test's first line"
                            : entry->script.plan           ? "the script's first line"
                                                           : "main";
    }
}

static bool a_decoder_rejects(Session *session, const BreakpointSpec *spec, ThreadId thread) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at && is_in_code(spec); at++) {
        if ((*at)->class->rejects_hit && (*at)->class->rejects_hit(*at, spec, thread)) {
            return true;
        }
    }
    return false;
}

bool hit_is_false(void *payload, const Hit *hit) {
    Session *session = payload;
    Entry *entry = entry_with_id(session->breakpoints, hit->breakpoint);
    if (!entry) {
        return false;
    }
    const BreakpointSpec *spec = &entry->shown.spec;
    return a_decoder_rejects(session, spec, hit->thread) ||
           condition_is_false(session, condition_of(&entry->condition, spec, entry->texts),
                              hit->thread);
}

bool hit_judge(Session *session, const Hit *hit, Stop *stop, uint32_t *hidden) {
    Entry *entry = entry_with_id(session->breakpoints, hit->breakpoint);
    Entry *scripted = entry ? NULL : entry_with_trap(session->breakpoints, hit->breakpoint);
    stop->thread = hit->thread;
    if (scripted) {
        bool is_reached = script_breakpoint_judge(&scripted->script, hit);
        breakpoints_note_script(session, entry = scripted);
        if (!is_reached) {
            return false;
        }
    }
    if (!entry) {
        return true; /* a script's, or one that the console made and deleted at once */
    }
    if (entry->origin == ORIGIN_MAIN_UNSEEN) {
        breakpoints_note_stop(session);
        return false;
    }
    const BreakpointSpec *spec = &entry->shown.spec;
    bool has_lines = spec->kind == BREAK_AT_LINE && !scripted;
    IntegerValue truth = condition_test(
        session, condition_of(&entry->condition, spec, entry->texts), hit->thread, scripted);
    /* An interrupt also cuts short a condition that is calling a function. */
    if ((truth.error ? progress_cancelled(context_progress(session->context)) : !truth.value) ||
        !decoders_accept(session, spec, hit->thread) ||
        (spec->task && !thread_runs_task(session, hit->thread, spec->task)) ||
        (has_lines && entry->shown.location_count > 1 &&
         !line_stops_accept(session->context, spec, hit->thread, entry->expected_hits))) {
        return false;
    }
    *hidden = has_lines ? line_stops_frame(session->context, spec, hit->thread) : 0;
    session->breakpoints->changed |= is_listed(entry);
    describe_hit(context_arena(session->context), entry, stop);
    if (truth.error) {
        stop->description =
            arena_printf(context_arena(session->context), "%s: its condition '%s' failed: %s",
                         stop->description, entry->shown.spec.condition, truth.error);
        return true;
    }
    bool counts = ++entry->shown.hits > spec->ignore_count;
    if (counts && spec->message) {
        logpoint_print(session, &entry->shown, hit->thread, *hidden);
    }
    return counts && !spec->message;
}
