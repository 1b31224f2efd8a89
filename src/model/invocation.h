/* What a Solana program was called with, as it stands now. Keys are in base58. */
#pragma once

#include "base/arena.h"
#include "model/frame.h"

G_BEGIN_DECLS

typedef struct {
    Address address;
    uint64_t size;
    const char *hex; /* of its start, where it is long */
} InputData;

typedef struct {
    const char *error; /* why the rest cannot be read */
    const char *key;
    const char *owner;
    uint64_t lamports;
    bool is_signer;
    bool is_writable;
    bool is_executable;
    InputData data;
} Account;

typedef struct {
    const char *program_id;
    const char *name; /* of its file; or NULL */
    InputData data;
    const Account *accounts;
    uint32_t account_count;
} Invocation;

void invocations_describe(const Invocation *invocations, uint32_t count, Arena *arena,
                          GArray *lines /* const char * */);

G_END_DECLS
