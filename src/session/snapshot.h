/* Drains the same stacks that the panes page through, for a report. */
#pragma once

#include "session/state.h"

RequestHandler serve_accounts, serve_snapshot, serve_save_report;
