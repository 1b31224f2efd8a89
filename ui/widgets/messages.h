/* What the user is told: at the foot of the screen until the next key, and in a log of the
 * warnings and errors. */
#pragma once

#include "workspace.h"

typedef struct {
    Role role;
    char *text;
} Message;

typedef struct Messages {
    GArray *shown; /* Message */
    GArray *log;
    uint64_t log_version;
} Messages;

Messages *messages_new(void);

void messages_info(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void messages_error(Ui *ui, const char *format, ...) G_GNUC_PRINTF(2, 3);
void messages_warn(Ui *ui, const char *text);
/* Reads what libraries have printed, for the log alone. */
void messages_read_captured(Ui *ui);
void messages_dismiss(Ui *ui);

/* A new list, with a message for each line and the mark or indentation that goes before it. */
GArray *messages_wrap(const GArray *messages, int width);
/* Paints those that are shown, so that the last ends on that row. */
void messages_paint(const Ui *ui, int last_row);
