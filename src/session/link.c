#include "session/link.h"

#include "session/state.h"

void event_free(Event *event) {
    if (event) {
        arena_unref(event->stop_arena);
        arena_unref(event->own_arena);
    }
}

Event *event_blank(EventKind kind) {
    Arena *arena = arena_new();
    Event *event = arena_array(arena, Event, 1);
    event->kind = kind;
    event->own_arena = arena;
    return event;
}

Event *event_new(Session *session, EventKind kind) {
    Event *event = event_blank(kind);
    event->stop_number = session->stop_number;
    return event;
}

void event_post(Session *session, Event *event) {
    mailbox_post(session->link->events, event);
}

void session_warn(Session *session, const char *format, ...) {
    Event *event = event_new(session, EVENT_WARNING);
    va_list arguments;
    va_start(arguments, format);
    event->text = arena_vprintf(event->own_arena, format, arguments);
    va_end(arguments);
    event_post(session, event);
}

bool page_at(Event *event, uint32_t first, GArray *items, bool is_last) {
    event->page = (Page){first, items->len, is_last, {arena_elements(event->own_arena, items)}};
    return true;
}

bool page_of_array(Event *event, GArray *items) {
    return page_at(event, 0, items, true);
}

Link *link_new(void) {
    Link *link = g_new0(Link, 1);
    link->requests = mailbox_new((GDestroyNotify)event_free);
    link->events = mailbox_new((GDestroyNotify)event_free);
    pthread_mutex_init(&link->lock, NULL);
    return link;
}

void link_free(Link *link) {
    mailbox_free(link->requests);
    mailbox_free(link->events);
    pthread_mutex_destroy(&link->lock);
    g_free(link);
}

bool link_is_closing(Link *link) {
    pthread_mutex_lock(&link->lock);
    bool closing = link->closing;
    pthread_mutex_unlock(&link->lock);
    return closing;
}
