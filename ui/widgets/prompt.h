/* The one-line editor at the foot of the screen. It takes every key while it is open. */
#pragma once

#include "workspace.h"

typedef struct Prompt Prompt;

/* Only `label` and `accept` are required. Each function is given the pane that opened it. */
typedef struct {
    const char *label;   /* with its own colon or space */
    const char *initial; /* text to start from */
    const char *history; /* prompts of the same name share what Up and Down recall */
    bool verbatim;       /* else `accept` gets the line without the spaces around it */
    void (*accept)(Pane *pane, const char *text);
    void (*cancel)(Pane *pane);
    void (*changed)(Pane *pane, const char *text);
    /* Tab was pressed after `text`: answer with `prompt_complete`, now or later. */
    void (*complete)(Pane *pane, const char *text);
    /* Sees each key first; true takes it. */
    bool (*key)(Pane *pane, Key key);
} PromptSpec;

Prompt *prompt_new(void);

/* Copies the spec and its strings. */
void prompt_open(Pane *pane, const PromptSpec *spec);
/* Calls neither `accept` nor `cancel`. */
void prompt_close(Ui *ui);
/* As Escape does; nothing while it is closed. */
void prompt_cancel(Ui *ui);
bool prompt_is_open(const Ui *ui);

/* False for a key that is of no use to it, such as PgUp. */
bool prompt_take_key(Ui *ui, Key key);
/* Inserts it as one line. */
void prompt_paste(Ui *ui, const char *text);
/* Words that could replace the last word of `text`; dropped if the user has typed on since. */
void prompt_complete(Ui *ui, const char *text, const char *const *words, size_t count);
void prompt_paint(const Ui *ui, int y);
