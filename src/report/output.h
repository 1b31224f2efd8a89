/* Writes a report out. */
#pragma once

#include "report/report.h"

bool report_write(const Report *report, bool as_json, FILE *file, GError **error);

/* The report for scripts: version 1 of docs/report.schema.json. */
void report_write_json(const Report *report, FILE *file);
/* The report for people: like stacks merged, repeats folded, every string printable. */
void report_write_text(const Report *report, FILE *file);
