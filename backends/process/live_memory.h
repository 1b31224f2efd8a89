/* Which memory of a live process is copied at a stop, and what stands for the rest. */
#pragma once

#include "process/copy.h"
#include "process/look.h"

typedef struct LiveMemory LiveMemory;

LiveMemory *live_memory_new(Look *look);
void live_memory_free(LiveMemory *memory);

/* For each stop, in this order. The first reads the look's areas. */
void live_memory_map(LiveMemory *memory, int process);
void live_memory_prepare(LiveMemory *memory, int process);
/* While the process stands still. False where it must stay so: with `holds`, or for lack of room.
 */
bool live_memory_copy(LiveMemory *memory, int process, bool holds);
void live_memory_settle(LiveMemory *memory);

size_t live_memory_read(LiveMemory *memory, Address address, void *buffer, size_t size);
bool live_memory_next_touched(const LiveMemory *memory, Address *at, Address end, bool is_touched);
/* Whether anything that can change was read since the process ran on. The next copy has that. */
bool live_memory_was_partial(const LiveMemory *memory);
