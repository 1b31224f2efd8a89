/* The coroutines that are running on any thread. */
#pragma once

#include "coroutine/functions/catalog.h"

/* A new array of LogicalFrame. */
GArray *threads_list_running(Catalog *catalog);
