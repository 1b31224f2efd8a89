/* What a frame holds: its guards, its permits and its ends of channels. */
#pragma once

#include "program/values/type_search.h"
#include "rust/images.h"

TypeSearch *guards_search_new(void);
/* A decoder's `holdings`. */
unsigned guards_holdings(Decoder *decoder, const StackRef *stack, const LogicalFrame *frame,
                         GArray *holdings);
