/* The report for scripts: version 1 of docs/report.schema.json. */
#pragma once

#include "report/report.h"

void report_write_json(const Report *report, FILE *file);
