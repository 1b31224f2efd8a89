/* Function names come from the debuggee's symbols, and may be any bytes. */
#include "lldb/program/function_name.h"

#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *text = g_strndup((const char *)data, size);
    g_autofree char *name = function_plain_name_new(text ? text : "");
    g_assert_nonnull(name);
    return 0;
}
