#include "coroutine/scan/window.h"

void window_fill(Window *window, Address address) {
    size_t wanted = address < window->limit ? MIN(window->limit - address, WINDOW_SIZE) : 0;
    window->start = address;
    window->size = program_read(window->program, address, window->bytes, wanted);
    window->reaches_end = window->size < WINDOW_SIZE;
}
