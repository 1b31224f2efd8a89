/* Any bytes, as a coroutine's symbol, its source and its machine code. */
#include "../unit/coroutine_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    g_autofree char *symbol = g_strndup((const char *)data, size);
    check_symbol(symbol ? symbol : "");
    check_keywords((const char *)data, size);
    last_home_in(&ARCHITECTURE_X86_64, data, size);
    last_home_in(&ARCHITECTURE_AARCH64, data, size);
    return 0;
}
