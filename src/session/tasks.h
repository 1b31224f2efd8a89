/* The parked tasks of the current stop, and the graph of what they and the threads wait for. */
#pragma once

#include "session/task_table.h"

typedef struct Tasks Tasks;

Tasks *tasks_new(void);
void tasks_free(Tasks *tasks);
/* Before the context is reset. */
void tasks_forget(Tasks *tasks);
/* At a stop that the user sees: the last listing that was shown becomes the one to compare with. */
void tasks_note_stop(Tasks *tasks);
/* Before a restart, when there is nothing to compare with. */
void tasks_drop(Tasks *tasks);

bool tasks_can_list(const Session *session);
/* Whether this stop's tasks were listed. */
bool tasks_are_listed(const Tasks *tasks);
/* Scans at the first call of a stop. */
TaskForest *tasks_forest(Session *session, GError **error);
/* The rows of that forest. Borrowed as the graph is. */
TaskTable *tasks_table(Session *session);
/* The expressions of the table's columns, ended by NULL. */
char *const *tasks_columns(const Session *session);

/* It has the tasks once they are listed. Borrowed until the next call of this file's. */
WaitGraph *tasks_wait_graph(Session *session);
/* False if the work on the graph was cancelled; that is then begun anew. */
bool tasks_check_graph(Session *session, GError **error);

RequestHandler serve_task_groups, serve_task_instances, serve_task_columns, serve_task_matches,
    serve_wait, serve_waits;
