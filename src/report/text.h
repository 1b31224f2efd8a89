/* The report for people: like stacks merged, repeats folded, every string printable. */
#pragma once

#include "report/report.h"

void report_write_text(const Report *report, FILE *file);
