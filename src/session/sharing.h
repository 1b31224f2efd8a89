/* What the user hands to someone else: a note, a stack as text, or a core. */
#pragma once

#include "session/state.h"

RequestHandler serve_save_note, serve_stack_text, serve_save_core;
