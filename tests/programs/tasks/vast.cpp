// One parked task beside so much untouched memory that a scan lasts until it is cancelled.
#include "task.h"

#include <sys/mman.h>

std::coroutine_handle<> parked;

Task linger() {
    co_await Park{&parked};
}

int main() {
    const size_t size = size_t(200) << 30;
    void *vast = mmap(nullptr, size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (vast == MAP_FAILED) {
        std::abort();
    }
    Task lingering = linger();
    lingering.handle.resume();
    checkpoint();
    munmap(vast, size);
    checkpoint();
}
