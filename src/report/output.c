#include "report/output.h"

#include "base/error.h"

#include <errno.h>

bool report_write(const Report *report, bool as_json, FILE *file, GError **error) {
    (as_json ? report_write_json : report_write_text)(report, file);
    return (fflush(file) == 0 && !ferror(file)) ||
           fail(error, "cannot write the report: %s", g_strerror(errno));
}
