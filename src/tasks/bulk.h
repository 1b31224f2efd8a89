/* Memory for arrays that may hold millions of elements. Free it with g_free. */
#pragma once

#include <glib.h>

/* As g_realloc_n, but asks for huge pages: faulting in small ones takes a third of a listing. */
void *bulk_resize(void *array, size_t count, size_t element_size);
