/* Failures travel as a GError whose message is one line for the user, naming the cause. */
#pragma once

#include <glib.h>
#include <stdbool.h>

G_BEGIN_DECLS

/* The contract's exit statuses. */
enum {
    EXIT_TARGET_FAILED = 1,
    EXIT_USAGE = 2,
};

/* Sets `*error` and returns false, so that a caller can write `return fail(error, ...)`. */
bool fail(GError **error, const char *format, ...) G_GNUC_PRINTF(2, 3);

G_END_DECLS
