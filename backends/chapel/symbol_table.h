/* The tables of procedures and files that the Chapel compiler leaves for the runtime's own stack
 * traces. */
#pragma once

#include "program/values/access.h"

#define CHAPEL_HOME "$CHPL_HOME"

typedef struct ChapelTable ChapelTable;

typedef struct {
    const char *name; /* NULL where the table lacks the procedure */
    const char *file; /* where it is declared, or NULL; may begin with "$CHPL_HOME" */
    uint32_t line;
} ChapelProcedure;

/* Empty where the program was compiled without one. */
ChapelTable *chapel_table_read(Program *program);
void chapel_table_free(ChapelTable *table);
ChapelProcedure chapel_table_find(const ChapelTable *table, const ValueReader *reader,
                                  const char *c_name);
/* Either may begin with CHAPEL_HOME, and is NULL where there is none. */
const char *chapel_table_file(const ChapelTable *table, const ValueReader *reader, uint32_t index);
const char *chapel_table_library_file(const ChapelTable *table, const char *base_name);
