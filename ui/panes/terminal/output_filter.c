#include "panes/terminal/output_filter.h"

#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

enum {
    BELL = 0x07,
    ESCAPE = 0x1b,
    DELETE = 0x7f,
    REPLACEMENT_CHARACTER = 0xfffd,
    ARGUMENT_LIMIT = 15, /* libvterm writes past its array with more */
    DIGIT_LIMIT = 4,
    REPEAT_LIMIT = 1000,
    STRING_LIMIT = 4096,
};

static bool arguments_are_bounded(const char *sequence) {
    int arguments = 1;
    int digits = 0;
    for (const char *next = sequence; *next; next++) {
        arguments += *next == ';' || *next == ':';
        digits = g_ascii_isdigit(*next) ? digits + 1 : 0;
        if (arguments > ARGUMENT_LIMIT || digits > DIGIT_LIMIT) {
            return false;
        }
    }
    return true;
}

static void repeat_last_character(const OutputFilter *filter, GString *passed) {
    long count = CLAMP(strtol(filter->pending + 2, NULL, 10), 1, REPEAT_LIMIT);
    for (long i = 0; filter->last_character && i < count; i++) {
        g_string_append_unichar(passed, filter->last_character);
    }
}

static void end_control_sequence(const OutputFilter *filter, char command, GString *passed) {
    if (!arguments_are_bounded(filter->pending)) {
        return;
    }
    if (command == 'b') {
        repeat_last_character(filter, passed);
    } else {
        g_string_append(passed, filter->pending);
    }
}

static void end_escape(OutputFilter *filter, char command, GString *passed) {
    bool has_intermediate = filter->pending_length > 2;
    if (!has_intermediate && strchr("]PX^_", command)) {
        filter->string_left = STRING_LIMIT;
    } else if (filter->pending[1] != '#' && (!has_intermediate || !strchr("[]P", command))) {
        g_string_append(passed, filter->pending);
        if (command == '8') {
            /* The cursor that this restores may have been saved on a larger screen. */
            g_string_append(passed, OUTPUT_CLAMP_CURSOR);
        }
    }
}

static void hold(OutputFilter *filter, char byte) {
    filter->pending[filter->pending_length++] = byte;
    filter->pending[filter->pending_length] = '\0';
}

/* These three return false where the byte is no part of what was pending. */
static bool continue_sequence(OutputFilter *filter, char byte, GString *passed) {
    if (!g_ascii_isprint(byte) || filter->pending_length == OUTPUT_SEQUENCE_LIMIT) {
        filter->pending_length = 0;
        return false;
    }
    hold(filter, byte);
    if (filter->pending[1] == '[') {
        if (filter->pending_length > 2 && byte >= '@') {
            end_control_sequence(filter, byte, passed);
            filter->pending_length = 0;
        }
    } else if (byte >= '0') {
        end_escape(filter, byte, passed);
        filter->pending_length = 0;
    }
    return true;
}

static bool continue_string(OutputFilter *filter, char byte) {
    bool ends = byte == BELL || byte == ESCAPE || byte == '\n';
    filter->string_left = ends ? 0 : filter->string_left - 1;
    return !ends;
}

static bool continue_character(OutputFilter *filter, char byte, GString *passed) {
    bool continues = (byte & 0xc0) == 0x80;
    gunichar character = (gunichar)-1;
    if (continues) {
        hold(filter, byte);
        if (filter->pending_length < (size_t)g_utf8_skip[(guchar)filter->pending[0]]) {
            return true;
        }
        character = g_utf8_get_char_validated(filter->pending, (gssize)filter->pending_length);
    }
    if (!g_unichar_validate(character) || g_unichar_iscntrl(character)) {
        character = REPLACEMENT_CHARACTER;
    }
    /* libvterm adds up the widths of a run of marks, some of which it takes for wide. */
    if (!g_unichar_iszerowidth(character) || !g_unichar_iswide(character)) {
        g_string_append_unichar(passed, character);
        filter->last_character = character;
    }
    filter->pending_length = 0;
    return continues;
}

static void take_byte(OutputFilter *filter, char byte, GString *passed) {
    if (filter->string_left && continue_string(filter, byte)) {
        return;
    }
    if (filter->pending_length &&
        (filter->pending[0] == ESCAPE ? continue_sequence(filter, byte, passed)
                                      : continue_character(filter, byte, passed))) {
        return;
    }
    if (byte == ESCAPE || (byte & 0xc0) == 0xc0) {
        hold(filter, byte);
    } else if (byte & 0x80) {
        g_string_append_unichar(passed, REPLACEMENT_CHARACTER);
    } else if (byte != DELETE && byte != '\0') {
        g_string_append_c(passed, byte);
        if (g_ascii_isprint(byte)) {
            filter->last_character = (gunichar)byte;
        }
    }
}

void output_filter_run(OutputFilter *filter, const char *bytes, size_t length, GString *passed) {
    for (size_t i = 0; i < length; i++) {
        take_byte(filter, bytes[i], passed);
    }
}
