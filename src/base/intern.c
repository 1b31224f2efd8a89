#include "base/intern.h"

#include <pthread.h>

enum {
    BLOCK_SIZE = 64 * 1024,
};

const char *intern(const char *text) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static GStringChunk *strings;
    if (!text) {
        return NULL;
    }
    pthread_mutex_lock(&lock);
    if (!strings) {
        strings = g_string_chunk_new(BLOCK_SIZE);
    }
    const char *kept = g_string_chunk_insert_const(strings, text);
    pthread_mutex_unlock(&lock);
    return kept;
}

const char *intern_taken(char *text) {
    const char *interned = intern(text);
    g_free(text);
    return interned;
}
