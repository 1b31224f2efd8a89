#include "model/stop.h"

Stop stop_copy(const Stop *stop, Arena *arena) {
    Stop copy = *stop;
    copy.description = arena_string(arena, stop->description);
    copy.signal = arena_string(arena, stop->signal);
    copy.status = arena_string(arena, stop->status);
    return copy;
}

bool stop_is_from_outside(const Stop *stop) {
    return stop->reason == STOP_ATTACH || stop->reason == STOP_INTERRUPT ||
           stop->reason == STOP_CORE;
}
