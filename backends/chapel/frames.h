/* What a native function of a Chapel program is in its source. */
#pragma once

#include "chapel/symbol_table.h"
#include "decode/decoder.h"

typedef struct {
    Decoder base;
    StopContext *context;
    bool is_checked;
    ChapelTable *table; /* NULL unless the program has proved to be Chapel's */
    GHashTable *paths;  /* by a file's number: where it lies, interned */
    struct ChapelTasks *tasks;
} Chapel;

/* With a frame, the search of the program's symbols waits for one that hints at Chapel. */
bool chapel_is_present(Chapel *chapel, const NativeFrame *frame);
const char *chapel_c_name(const NativeFrame *frame);
/* Its `function` is NULL for a frame that is no Chapel code. The library's is machinery. */
LogicalFrame chapel_frame(Chapel *chapel, const NativeFrame *native);
/* The same for the start of the function around that address. */
LogicalFrame chapel_function(Chapel *chapel, Address address);
/* Where a file that the program's tables name lies. */
const char *chapel_path(Chapel *chapel, const char *file);
/* The same by its number in those; NULL where there is none. */
const char *chapel_listed_path(Chapel *chapel, uint32_t number);
/* "<forall task>" and the like, for a task's body or entry that has that line. */
const char *chapel_task_name(Chapel *chapel, const char *c_name, Position position);
