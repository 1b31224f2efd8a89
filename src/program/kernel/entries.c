#include "program/kernel/entries.h"

char *process_read_entry(Program *program, const char *entry) {
    int process = program_local_process(program);
    g_autofree char *path = g_strdup_printf("/proc/%d/%s", process, entry);
    char *text = NULL;
    return process && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}
