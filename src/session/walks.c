#include "session/walks.h"

#include "decode/merge.h"

GHashTable *walks_new(void) {
    return g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)walk_free);
}

const GArray *walks_frames(Session *session, ThreadId thread, uint32_t count, bool *is_whole) {
    void *key = GSIZE_TO_POINTER(thread);
    Walk *walk = g_hash_table_lookup(session->walks, key);
    if (!walk) {
        walk = walk_new(session->context, decoder_set_all(session->decoders), thread);
        g_hash_table_insert(session->walks, key, walk);
    }
    const GArray *frames = walk_frames(walk, count);
    if (progress_cancelled(context_progress(session->context))) {
        /* A decoder may have taken the cut for the end of the stack. */
        g_hash_table_remove(session->walks, key);
        return NULL;
    }
    *is_whole = walk_is_complete(walk);
    return frames;
}
