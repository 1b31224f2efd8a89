/* Looks for the owners of the frames that no allocator vouches for, and verifies those that have
 * one. The headers are linked already. */
#pragma once

#include "coroutine/scan/headers.h"

void owners_vouch(Headers *headers, Catalog *catalog);
