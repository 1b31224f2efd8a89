/* The one reader of the INI files that users write: configuration, themes and rules. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef struct {
    const char *section; /* as written; "" before the first heading */
    const char *key;     /* in lower case */
    const char *value;
    int line;
} IniEntry;

/* Refuses an entry by failing with the cause alone: the reader puts "FILE:LINE: " before it. */
typedef bool IniVisitor(void *payload, const IniEntry *entry, GError **error);

bool ini_file_read(const char *path, IniVisitor *visit, void *payload, GError **error);
/* For text that is built in; `name` stands for the file in messages. */
bool ini_text_read(const char *name, const char *text, IniVisitor *visit, void *payload,
                   GError **error);
