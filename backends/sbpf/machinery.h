/* Which functions are Rust's and Solana's own, rather than the user's. */
#pragma once

#include "sbpf/executable.h"

bool scope_is_machinery(const Scope *scope);
/* What Anchor generates between the entry point and a handler. */
bool scope_is_dispatch(const Executable *executable, const Scope *scope);
/* The innermost of `scopes` that is not machinery; else the outermost. */
uint32_t first_user_scope(Scopes scopes);
