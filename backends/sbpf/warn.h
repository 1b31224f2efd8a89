/* Telling the user something without failing. */
#pragma once

#include "target/target.h"

void warn_user(const TargetSetup *setup, const char *format, ...) G_GNUC_PRINTF(2, 3);
