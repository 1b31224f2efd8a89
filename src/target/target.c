#include "target/target.h"

void target_warn(const TargetSetup *setup, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    setup->warn(setup->payload, message);
}
