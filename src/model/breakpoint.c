#include "model/breakpoint.h"

#include "base/arena.h"
#include "base/error.h"

#include <inttypes.h>
#include <string.h>

static bool is_digits(const char *text) {
    return *text && strspn(text, "0123456789") == strlen(text);
}

static bool parse_address(BreakpointSpec *spec, const char *place, GError **error) {
    guint64 address = 0;
    if (g_ascii_strncasecmp(place, "*0x", 3) != 0 ||
        !g_ascii_string_to_unsigned(place + 3, 16, 0, G_MAXUINT64, &address, NULL)) {
        return fail(error, "'%s' is no address; write it as *0x401000", place);
    }
    spec->kind = BREAK_AT_ADDRESS;
    spec->address = address;
    return true;
}

static bool parse_line(BreakpointSpec *spec, Arena *arena, const char *place, const char *colon,
                       GError **error) {
    guint64 line = 0;
    if (colon == place || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXINT32, &line, NULL)) {
        return fail(error, "'%s' is no place for a breakpoint; write FILE:LINE, with lines from 1",
                    place);
    }
    spec->kind = BREAK_AT_LINE;
    spec->subject = arena_substring(arena, place, (size_t)(colon - place));
    spec->line = (uint32_t)line;
    return true;
}

/* The colon before a number that ends the text; NULL where there is none. */
static char *numbered_end(char *text) {
    char *colon = strrchr(text, ':');
    return colon && is_digits(colon + 1) ? colon : NULL;
}

/* Stacks are printed as FILE:LINE:COLUMN, so that is what users paste. */
static void drop_columns(char *place) {
    for (char *colon; (colon = numbered_end(place));) {
        *colon = '\0';
        if (!numbered_end(place)) {
            *colon = ':';
            return;
        }
    }
}

/* The first " log " that is not quoted, and that a quote follows. */
static char *find_message(char *text) {
    bool is_quoted = false;
    for (char *at = text; *at; at++) {
        if (!is_quoted && g_str_has_prefix(at, " log \"")) {
            return at;
        }
        is_quoted ^= *at == '"';
        at += is_quoted && *at == '\\' && at[1];
    }
    return NULL;
}

static bool cut_message(BreakpointSpec *spec, Arena *arena, char *text, GError **error) {
    char *start = find_message(text);
    if (!start) {
        return true;
    }
    const char *message = strchr(start, '"') + 1;
    *start = '\0';
    if (strlen(message) < 2 || !g_str_has_suffix(message, "\"")) {
        return fail(error, "write a logpoint as PLACE log \"MESSAGE\", with the message last");
    }
    spec->message = arena_substring(arena, message, strlen(message) - 1);
    return true;
}

static bool cut_task(BreakpointSpec *spec, char *place, GError **error) {
    static const char words[] = " in task";
    char *start = strstr(place, words);
    if (!start || (start[strlen(words)] && start[strlen(words)] != ' ')) {
        return true;
    }
    const char *address = g_strchug(start + strlen(words));
    guint64 task = SELECTED_TASK;
    bool is_read = !*address ||
                   (g_ascii_strncasecmp(address, "0x", 2) == 0 &&
                    g_ascii_string_to_unsigned(address + 2, 16, SELECTED_TASK + 1, G_MAXUINT64,
                                               &task, NULL)) ||
                   fail(error, "'%s' is no task; write its address, as 0x5581", address);
    spec->task = task;
    *start = '\0';
    return is_read;
}

bool breakpoint_spec_parse(BreakpointSpec *spec, Arena *arena, const char *text, GError **error) {
    *spec = (BreakpointSpec){0};
    g_autofree char *place = g_strstrip(g_strdup(text));
    if (!cut_message(spec, arena, place, error)) {
        return false;
    }
    char *condition = strstr(g_strchomp(place), " if ");
    if (condition) {
        spec->condition = arena_string(arena, g_strchug(condition + strlen(" if ")));
        *condition = '\0';
        g_strchomp(place);
    }
    if (!cut_task(spec, place, error)) {
        return false;
    }
    if (!*g_strchomp(place) || is_digits(place)) {
        return fail(error, "'%s' is no place for a breakpoint; write FILE:LINE or a function",
                    text);
    }
    if (*place == '*') {
        return parse_address(spec, place, error);
    }
    drop_columns(place);
    const char *colon = strrchr(place, ':');
    if (colon && (colon == place || colon[-1] != ':')) {
        return parse_line(spec, arena, place, colon, error);
    }
    spec->kind = BREAK_AT_FUNCTION;
    spec->subject = arena_string(arena, place);
    return true;
}

char *breakpoint_spec_format(const BreakpointSpec *spec) {
    switch (spec->kind) {
    case BREAK_AT_LINE:
        return g_strdup_printf("%s:%u", spec->subject, spec->line);
    case BREAK_AT_ADDRESS:
        return g_strdup_printf("*0x%" PRIx64, spec->address);
    case BREAK_ON_THROW:
        return g_strdup("throw");
    default:
        return g_strdup(spec->subject);
    }
}

BreakpointSpec breakpoint_spec_copy(const BreakpointSpec *spec, Arena *arena) {
    BreakpointSpec copy = *spec;
    copy.subject = arena_string(arena, spec->subject);
    copy.line_text = arena_string(arena, spec->line_text);
    copy.condition =
        spec->condition && *spec->condition ? arena_string(arena, spec->condition) : NULL;
    copy.message = spec->message && *spec->message ? arena_string(arena, spec->message) : NULL;
    return copy;
}
