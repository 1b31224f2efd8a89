#include "unit.h"

#include <string.h>

void assert_contains(const char *text, const char *part) {
    if (!text || !strstr(text, part)) {
        fail_msg("'%s' does not contain '%s'", text ? text : "(null)", part);
    }
}
