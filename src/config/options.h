/* What the command line asked for. Lists are NULL-ended and never NULL themselves. */
#pragma once

#include "config/source_map.h"

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

G_BEGIN_DECLS

typedef enum {
    ENTRY_LAUNCH,
    ENTRY_ATTACH,
    ENTRY_CORE,
    ENTRY_REMOTE,
    ENTRY_SBPF,
} EntryKind;

typedef struct Options {
    EntryKind entry;
    const char *program; /* NULL where the way in needs none */
    char **arguments;    /* those after the program */
    const char *process; /* -p: a number or a name, until `process_id` is chosen */
    int process_id;
    const char *core;
    const char *remote;  /* HOST:PORT */
    const char *sbpf;    /* HOST:PORT */
    char **sbpf_command; /* in place of that and of the program; or NULL */
    uint32_t sbpf_skip;
    bool sbpf_walks;

    char **breakpoints;
    char **commands;
    bool run;
    bool follow_fork;

    bool batch;
    bool json;
    bool tasks;
    char **task_columns;
    const char *task_filter;
    bool locals;
    bool detail;
    double timeout_seconds; /* 0 for none */

    bool no_git;
    const char *since;

    char **symbols;
    SourceMap source_map;
    const char *sysroot; /* where the files of a core or a remote lie */
    bool system_symbols;
    bool debuginfod;
    bool init_files;

    char **rule_files;
    const char *theme;
    const char *config_file;
    /* Globs of function names and paths, borrowed from the configuration; these two may be NULL. */
    const char *const *fold_patterns;
    const char *const *unfold_patterns;

    bool help;
    bool list_keys;
    bool version;
} Options;

typedef struct {
    const char *name; /* without the dashes */
    char letter;      /* 0 for none */
    const char *argument;
    const char *help;
} OptionHelp;

/* Strings point into `argv`. */
bool options_parse(Options *options, int argc, char **argv, GError **error);
/* Settles `process_id`, and with it the root. */
void options_choose_process(Options *options, int id);
void options_clear(Options *options);

/* The option table, for --help, the man page and completions; NULL past its end. */
const OptionHelp *options_help_at(size_t index);
char *options_usage(void);

G_END_DECLS
