#include "decode/decoder_set.h"

#include <string.h>

struct DecoderSet {
    StopContext *context;
    GPtrArray *classes;
    Decoder **by_class; /* NULL where the program does not concern it */
    Decoder **present;
};

DecoderSet *decoder_set_new(StopContext *context, const DecoderClass *const *classes) {
    DecoderSet *set = g_new0(DecoderSet, 1);
    set->context = context;
    set->classes = g_ptr_array_new();
    const TargetOps *target = context_target(context)->ops;
    for (; *classes; classes++) {
        g_ptr_array_add(set->classes, (void *)*classes);
    }
    if (target->own_decoder) {
        g_ptr_array_add(set->classes, (void *)target->own_decoder);
    }
    set->by_class = g_new0(Decoder *, set->classes->len + 1);
    set->present = g_new0(Decoder *, set->classes->len + 1);
    return set;
}

void decoder_set_free(DecoderSet *set) {
    decoder_set_drop(set, NULL);
    g_ptr_array_unref(set->classes);
    g_free(set->by_class);
    g_free(set->present);
    g_free(set);
}

static void list_present(DecoderSet *set) {
    Decoder **next = set->present;
    for (guint i = 0; i < set->classes->len; i++) {
        if (set->by_class[i]) {
            *next++ = set->by_class[i];
        }
    }
    *next = NULL;
}

void decoder_set_update(DecoderSet *set) {
    for (guint i = 0; i < set->classes->len; i++) {
        const DecoderClass *class = set->classes->pdata[i];
        if (!set->by_class[i]) {
            set->by_class[i] = class->create(set->context);
        } else if (class->modules_changed) {
            class->modules_changed(set->by_class[i]);
        }
    }
    list_present(set);
}

void decoder_set_drop(DecoderSet *set, const char *name) {
    for (guint i = 0; i < set->classes->len; i++) {
        Decoder *decoder = set->by_class[i];
        if (decoder && (!name || strcmp(decoder->class->name, name) == 0)) {
            decoder->class->free(decoder);
            set->by_class[i] = NULL;
        }
    }
    list_present(set);
}

Decoder *const *decoder_set_all(const DecoderSet *set) {
    return set->present;
}
