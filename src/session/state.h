/* The inside of a session, for the files of this folder alone. Only its thread touches it, but
 * for the members that say otherwise. */
#pragma once

#include "decode/decoder_set.h"
#include "session/request.h"
#include "session/setup.h"

typedef enum {
    SESSION_UNBUILT, /* the build has failed, or the user is to choose: the target is not open */
    SESSION_OPENING,
    SESSION_RUNNING,
    SESSION_STOPPED,
    SESSION_EXITED,
    SESSION_FAILED,
} SessionState;

struct Session {
    SessionSetup setup;
    TargetSetup target_setup;
    Launch launch;
    Target *target;
    StopContext *context;
    DecoderSet *decoders;

    SessionState state;
    bool is_judging;   /* a stop of the target's, of which the state does not tell yet */
    bool pause_wanted; /* for as long as it takes to place the breakpoints anew */
    uint64_t stop_number;
    Stop stop;
    Arena *stop_texts;

    struct Link *link;
    struct Builds *builds;
    struct Control *control;
    struct BreakpointTable *breakpoints;
    struct Stacks *stacks;
    GHashTable *walks; /* ThreadId -> Walk */
    struct Tasks *tasks;
    struct Values *values;
    struct Sources *sources;
};

/* Serves one kind of request by filling in its reply, or fails with the reason. */
typedef bool RequestHandler(Session *session, const Request *request, Event *reply, GError **error);

/* An event about the current stop, to fill in and post. */
Event *event_new(Session *session, EventKind kind);
void event_post(Session *session, Event *event);
void session_warn(Session *session, const char *format, ...) G_GNUC_PRINTF(2, 3);

/* Both make a copy of the elements the event's page, and return true, as a handler does. */
bool page_at(Event *event, uint32_t first, GArray *items, bool is_last);
bool page_of_array(Event *event, GArray *items);

/* Forgets all that was read of the stop. */
void session_forget_stop(Session *session);
/* The same, where the debuggee has not moved: the panes are told to ask again. */
void session_refresh(Session *session);
/* Fails, saying what the program does instead, unless it stands still. */
bool session_require_stop(const Session *session, GError **error);
