#include "model/stop.h"

Stop stop_copy(const Stop *stop, Arena *arena) {
    Stop copy = *stop;
    copy.description = arena_string(arena, stop->description);
    copy.signal = arena_string(arena, stop->signal);
    copy.status = arena_string(arena, stop->status);
    return copy;
}
