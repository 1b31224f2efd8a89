// Coroutines in a library that chains.cpp loads while it runs.
#include "task.h"

static Task plugin_leaf() {
    co_return work(1); // plugin leaf
}

static Task plugin_entry() {
    int first = work(0);
    co_return first + co_await plugin_leaf(); // plugin await
}

Task (*entry)() = plugin_entry;
