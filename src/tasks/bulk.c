#include "tasks/bulk.h"

#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    HUGE_PAGE_WORTH = 4 << 20,
};

void *bulk_resize(void *array, size_t count, size_t element_size) {
    char *resized = g_realloc_n(array, count, element_size);
    size_t size = count * element_size;
    if (size >= HUGE_PAGE_WORTH) {
        size_t into_page = (uintptr_t)resized % (size_t)sysconf(_SC_PAGESIZE);
        (void)madvise(resized - into_page, size + into_page, MADV_HUGEPAGE);
    }
    return resized;
}
