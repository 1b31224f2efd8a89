#include "session/passing_breakpoints.h"

#include "base/error.h"
#include "launch/test_starts.h"
#include "session/breakpoint_table.h"

static bool add_passing(Session *session, const BreakpointSpec *spec, Origin origin,
                        GError **error) {
    Entry *entry = breakpoints_add_entry(session->breakpoints, spec, origin);
    g_autofree char *place_text = breakpoint_spec_format(spec);
    if (breakpoints_arm_entry(session, entry, NULL, error) &&
        (entry->shown.location_count > 0 ||
         fail(error,
              entry->script.place.error ? "cannot run to %s: %s" : "there is no code at %s%s",
              place_text, entry->script.place.error ?: ""))) {
        return true;
    }
    breakpoints_remove_entry(session, entry);
    return false;
}

bool breakpoints_pass(Session *session, const BreakpointSpec *spec, GError **error) {
    return add_passing(session, spec, ORIGIN_PASSING, error);
}

bool breakpoints_pass_main(Session *session, bool stops) {
    for (Decoder *const *at = decoder_set_all(session->decoders); *at; at++) {
        const char *name = (*at)->class->main_function ? (*at)->class->main_function(*at) : NULL;
        if (name) {
            /* No script is loaded by then, so there is nothing to pass unseen. */
            BreakpointSpec spec = {.kind = BREAK_AT_FUNCTION, .subject = name};
            return !stops ||
                   breakpoints_arm_entry(
                       session, breakpoints_add_entry(session->breakpoints, &spec, ORIGIN_MAIN),
                       NULL, NULL);
        }
    }
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(BreakpointSpec));
    if (stops) {
        test_starts_find(&session->launch, context_program(session->context), starts);
    }
    bool has_test = false;
    for (guint i = 0; i < starts->len; i++) {
        has_test |=
            add_passing(session, &g_array_index(starts, BreakpointSpec, i), ORIGIN_TEST, NULL);
    }
    if (has_test) {
        return true;
    }
    BreakpointSpec spec = {.kind = BREAK_AT_FUNCTION, .subject = "main"};
    return add_passing(session, &spec, stops ? ORIGIN_MAIN : ORIGIN_MAIN_UNSEEN, NULL);
}

void breakpoints_drop_passing(Session *session) {
    GPtrArray *entries = session->breakpoints->entries;
    guint count = entries->len;
    for (guint i = entries->len; i-- > 0;) {
        if (!is_listed(entries->pdata[i])) {
            breakpoints_remove_entry(session, entries->pdata[i]);
        }
    }
    if (entries->len < count && session->state == SESSION_STOPPED) {
        breakpoints_place_scripts(session);
    }
}
