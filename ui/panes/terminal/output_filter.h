/* Stands between a program's output and libvterm, which crashes or spins on some sequences that
 * binary output holds by chance. Only whole characters and whole, bounded sequences pass. */
#pragma once

#include <glib.h>

enum {
    OUTPUT_SEQUENCE_LIMIT = 96,
};

/* A mode that means nothing. After any control sequence libvterm brings its cursor into bounds. */
#define OUTPUT_CLAMP_CURSOR "\033[?0l"

/* Starts zeroed. */
typedef struct {
    char pending[OUTPUT_SEQUENCE_LIMIT + 1];
    size_t pending_length;
    size_t string_left; /* while a title or the like is being dropped */
    gunichar last_character;
} OutputFilter;

/* Appends what may pass; an unfinished character or sequence waits for the next call. */
void output_filter_run(OutputFilter *filter, const char *bytes, size_t length, GString *passed);
