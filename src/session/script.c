#include "session/script.h"

bool script_take_event(Script *script, const Event *event) {
    if (event->kind == EVENT_STOPPED) {
        script->stopped = true;
    } else if (event->kind == EVENT_RUNNING || event->kind == EVENT_FAILED) {
        script->stopped = false;
    } else if (event->kind == EVENT_REPLY && event->id == script->pending) {
        script->pending = 0;
        return true;
    }
    return false;
}

/* A command that resumes the program posts EVENT_RUNNING before its reply, so there is no moment
 * between the two at which this holds. */
static bool is_idle(const Script *script) {
    return script->stopped && !script->pending;
}

bool script_send_next(Script *script, Session *session, FrameRef frame) {
    if (!is_idle(script) || !*script->commands) {
        return false;
    }
    Request request = {.kind = REQUEST_COMMAND, .frame = frame, .text = *script->commands++};
    script->pending = session_send(session, &request);
    return true;
}

bool script_is_done(const Script *script) {
    return is_idle(script) && !*script->commands;
}
