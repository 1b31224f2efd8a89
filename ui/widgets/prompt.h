/* The one-line editor at the foot of the screen. It takes every key while it is open. */
#pragma once

#include "tty/key.h"

typedef struct Pane Pane;
typedef struct Ui Ui;

/* Only `label` and `accept` are required. Each function is given the pane that opened it. */
typedef struct {
    const char *label;   /* with its own colon or space */
    const char *initial; /* text to start from */
    const char *history; /* prompts of the same name share what Up and Down recall */
    void (*accept)(Pane *pane, const char *text);
    void (*cancel)(Pane *pane);
    void (*changed)(Pane *pane, const char *text);
    /* Tab was pressed after `text`: answer with `prompt_complete`, now or later. */
    void (*complete)(Pane *pane, const char *text);
    /* Sees each key first; true takes it. */
    bool (*key)(Pane *pane, Key key);
} PromptSpec;

/* Copies the spec and its strings. */
void prompt_open(Pane *pane, const PromptSpec *spec);
/* Calls neither `accept` nor `cancel`. */
void prompt_close(Ui *ui);
/* Words that could replace the last word of `text`; dropped if the user has typed on since. */
void prompt_complete(Ui *ui, const char *text, const char *const *words, size_t count);
