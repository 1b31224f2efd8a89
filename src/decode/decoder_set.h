/* The decoders that the program concerns, in order of precedence. */
#pragma once

#include "decode/decoder.h"

typedef struct DecoderSet DecoderSet;

/* `classes` is NULL-ended. It starts with no decoder. */
DecoderSet *decoder_set_new(StopContext *context, const DecoderClass *const *classes);
void decoder_set_free(DecoderSet *set);

/* After code was loaded: tells those that are there, and asks the others again. */
void decoder_set_update(DecoderSet *set);
/* Frees the decoder of that name, or with NULL all; an update makes them anew. */
void decoder_set_drop(DecoderSet *set, const char *name);

/* NULL-ended; valid until the set changes. */
Decoder *const *decoder_set_all(const DecoderSet *set);
