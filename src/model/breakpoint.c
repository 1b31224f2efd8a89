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

bool breakpoint_spec_parse(BreakpointSpec *spec, Arena *arena, const char *text, GError **error) {
    *spec = (BreakpointSpec){0};
    g_autofree char *place = g_strstrip(g_strdup(text));
    char *condition = strstr(place, " if ");
    if (condition) {
        spec->condition = arena_string(arena, g_strchug(condition + strlen(" if ")));
        *condition = '\0';
        g_strchomp(place);
    }
    if (!*place || is_digits(place)) {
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
    return copy;
}
