/* The table of procedures that the Chapel compiler leaves for the runtime's own stack traces. */
#pragma once

#include "program/values/access.h"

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
