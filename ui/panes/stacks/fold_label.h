/* What a folded row says of the frames that it hides. */
#pragma once

#include "state/stack.h"

/* "17 frames of boost::asio, std", "3 frames of start-up code", "pause: 1 frame of libc". */
char *fold_label(const Stack *stack, const LogicalFrame *fold);
