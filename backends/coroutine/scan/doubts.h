/* Lists those doubtful frames for which their links or their owners speak. */
#pragma once

#include "coroutine/scan/linked.h"

void settle_doubts(Scan *scan, Catalog *catalog);
