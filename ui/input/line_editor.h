/* The screen's side of the prompt: its keys and its picture. */
#pragma once

#include "widgets/prompt.h"

typedef struct Prompt Prompt;

Prompt *line_editor_new(void);
void line_editor_free(Prompt *prompt);

bool line_editor_is_open(const Ui *ui);
/* False for a key that is of no use to it, such as PgUp. */
bool line_editor_take_key(Ui *ui, Key key);
/* Inserts it as one line. */
void line_editor_paste(Ui *ui, const char *text);
/* As Escape does; nothing while it is closed. */
void line_editor_cancel(Ui *ui);
void line_editor_paint(const Ui *ui, int y);
