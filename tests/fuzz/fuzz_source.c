/* Any bytes, as a source file of each language. */
#include "../unit/source_checks.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    check_in_every_language((const char *)data, size);
    return 0;
}
