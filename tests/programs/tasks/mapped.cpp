// Frames in chunks that malloc maps. As a stand-in for glibc 2.43, which leaves a header out of
// their sizes, it rewrites those where they are whole pages.
#include "task.h"

#include <cstdint>

Task large() {
    char buffer[256 * 1024];
    escape(buffer);
    co_await std::suspend_always{};
    escape(buffer);
}

int main() {
    for (int i = 0; i < 10; i++) {
        auto handle = large().release();
        handle.resume();
        uintptr_t &size = static_cast<uintptr_t *>(handle.address())[-1];
        size -= size % 4096 == 2 ? 16 : 0;
    }
    checkpoint();
}
