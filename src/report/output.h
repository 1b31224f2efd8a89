/* Writes a report out. */
#pragma once

#include "report/report.h"

bool report_write(const Report *report, bool as_json, FILE *file, GError **error);
