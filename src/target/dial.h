/* A TCP connection to a debug stub, which may not be listening yet. */
#pragma once

#include "base/progress.h"

G_BEGIN_DECLS

/* `address` is HOST:PORT, [IPV6]:PORT, or :PORT for this machine. Tries until the progress is
 * cancelled or, unless it is 0, `patience_seconds` have passed. Returns a blocking socket that
 * sends without delay, or -1. */
int dial(const char *address, double patience_seconds, Progress *progress, GError **error);

G_END_DECLS
