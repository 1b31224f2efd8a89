// A thread whose stack is a block of the heap, between the frames of parked tasks.
#include "task.h"

#include <pthread.h>

std::coroutine_handle<> parked;

Task linger() {
    co_await Park{&parked};
}

static void *stop_here(void *) {
    checkpoint();
    return nullptr;
}

int main() {
    const size_t size = 100 * 1024; // less than malloc maps by itself
    linger().release().resume();
    void *stack = std::malloc(size);
    for (int i = 0; i < 9; i++) {
        linger().release().resume();
    }
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstack(&attributes, stack, size);
    pthread_t thread;
    pthread_create(&thread, &attributes, stop_here, nullptr);
    pthread_join(thread, nullptr);
}
