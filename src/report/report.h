/* A snapshot with all that is printed around it, as text or as JSON. */
#pragma once

#include "config/options.h"
#include "git/annotator.h"
#include "model/snapshot.h"

#include <stdio.h>

typedef struct {
    const char *command;
    const char *output;
} CommandRecord;

typedef struct {
    const Snapshot *snapshot; /* borrowed */
    GArray *commands;         /* CommandRecord */
    GPtrArray *warnings;
    GPtrArray *logs;
    Annotator *annotator; /* NULL without annotations */
    Arena *texts;
} Report;

/* Starts the git thread, which takes a while to be ready. */
Report *report_new(const Options *options);
void report_free(Report *report);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Report, report_free)

void report_add_command(Report *report, const char *command, const char *output);
void report_add_log(Report *report, const char *line);
/* The same warning is kept once. */
void report_add_warning(Report *report, const char *warning);

/* Waits for every frame's commit, unless the options say not to. False once `cancel_fd` is
 * readable. */
bool report_annotate(Report *report, int cancel_fd);
/* NULL where git has nothing to say. */
const Annotation *report_native_annotation(const Report *report, const NativeFrame *frame);
const Annotation *report_logical_annotation(const Report *report, const LogicalFrame *frame);
