/* Symbols come from the debuggee's file, and may be any bytes. */
#include "program/demangle.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup(size ? (const char *)data : "", size);
    g_autofree char *name = demangled_name(text);
    g_assert_nonnull(name);
    return 0;
}
