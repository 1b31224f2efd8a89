/* Logical frames for any program, from the user's rule files. */
#pragma once

#include "decode/decoder.h"

/* Creating it reads the files afresh; one that has gone bad is left out, with a warning. */
extern const DecoderClass rules_decoder;

/* Whether every file, from --rules and from the config folder, can be read. */
bool rules_check(const Options *options, GError **error);
