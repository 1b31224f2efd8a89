/* The frame that a future shows in one of its states. */
#pragma once

#include "rust/shapes.h"

/* FRAME_FINISHED stands for a future that has panicked too. */
FrameState parked_state(const Part *state);

/* Where its function is declared. */
Position parked_declaration(const Shape *future);

/* Its `decoder_data` is the future's Shape, and its address is left to the task list. */
LogicalFrame parked_frame(Rust *rust, const Shape *future, const Part *state);
