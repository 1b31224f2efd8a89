#include "session/task_values.h"

#include "program/expressions/evaluate.h"
#include "program/values/summary.h"
#include "session/expressions.h"
#include "tasks/branches.h"

#include <string.h>

enum {
    FRAME_LIMIT = 256, /* of a chain, from the innermost */
    BRANCH_LIMIT = 16, /* of one task */
};

/* How well a frame answers a column. The innermost of the best gives the value. */
typedef enum {
    FIT_NONE,         /* it has none of the names */
    FIT_NAME,         /* such as a `self` without that member */
    FIT_OUT_OF_SCOPE, /* the variable has no value yet, or any more */
    FIT_WHOLE,
} Fit;

typedef struct {
    Fit fit;
    TaskValue value;
} Answer;

typedef struct {
    const Expression *expression; /* NULL where it cannot be parsed */
    const char *error;
    GHashTable *unfit;   /* the TaskSites whose frames have none of its names */
    GHashTable *globals; /* by TaskSite: the TaskValue that it then has */
} Column;

struct TaskValues {
    Session *session;
    const TaskForest *forest;
    const TaskList *list;
    WaitGraph *graph;
    Column *columns;
    guint column_count;
    GHashTable *known; /* by group: an array with each instance's values, or NULL */
    Arena *scratch;    /* for one instance */
};

TaskValues *task_values_new(Session *session, const TaskForest *forest, WaitGraph *graph,
                            char *const *columns) {
    Arena *arena = context_arena(session->context);
    guint count = g_strv_length((char **)columns);
    TaskValues *values = g_new(TaskValues, 1);
    *values = (TaskValues){session,
                           forest,
                           task_forest_list(forest, &(uint32_t){0}),
                           graph,
                           g_new0(Column, count),
                           count,
                           g_hash_table_new_full(NULL, NULL, NULL, g_free)};
    for (guint i = 0; i < count; i++) {
        g_autoptr(GError) error = NULL;
        values->columns[i].expression = expression_parse(arena, columns[i], &error);
        values->columns[i].error = error ? arena_string(arena, error->message) : NULL;
        values->columns[i].unfit = g_hash_table_new(NULL, NULL);
        values->columns[i].globals = g_hash_table_new(NULL, NULL);
    }
    return values;
}

void task_values_free(TaskValues *values) {
    for (guint i = 0; i < values->column_count; i++) {
        g_hash_table_unref(values->columns[i].unfit);
        g_hash_table_unref(values->columns[i].globals);
    }
    g_free(values->columns);
    g_hash_table_unref(values->known);
    g_free(values);
}

/* A frame, with its names once they are needed. */
typedef struct {
    TaskFrameId id;
    LogicalFrame frame;
    Bindings bindings;
    GArray *variables; /* NamedValue; NULL until it is bound */
} Scene;

static void bind_names(TaskValues *values, Scene *scene) {
    if (scene->variables) {
        return;
    }
    StackRef stack = {0};
    bool is_found = wait_graph_find_frame(values->graph, scene->id, &stack, &scene->frame);
    scene->variables = g_array_new(false, false, sizeof(NamedValue));
    scene->bindings = is_found
                          ? expressions_bind(values->session, &stack, &scene->frame)
                          : (Bindings){.reader.program = context_program(values->session->context),
                                       .frame.program = context_program(values->session->context)};
    scene->bindings.reader.arena = values->scratch;
    expressions_variables(&scene->bindings, &scene->frame, scene->variables, NULL);
}

static Fit fit_of_name(const Scene *scene, const char *name) {
    Fit fit = FIT_NONE;
    for (guint i = 0; i < scene->variables->len; i++) {
        const NamedValue *variable = &g_array_index(scene->variables, NamedValue, i);
        if (g_strcmp0(variable->name, name) == 0) {
            fit = MAX(fit, variable->out_of_scope ? FIT_OUT_OF_SCOPE : FIT_WHOLE);
        }
    }
    return fit != FIT_WHOLE && bindings_owner(&scene->bindings, name) ? FIT_WHOLE : fit;
}

/* Globals do not count, or one would hide an outer frame's variable of the same name. */
static Fit fit_of_names(const Scene *scene, const Expression *expression) {
    if (!expression || expression->kind == EXPRESSION_NAME) {
        return expression ? fit_of_name(scene, expression->word) : FIT_NONE;
    }
    Fit left = fit_of_names(scene, expression->left);
    Fit right = fit_of_names(scene, expression->right);
    return left && right ? MIN(left, right) : MAX(left, right);
}

static TaskValue value_in(Scene *scene, Value value) {
    Summary summary = summary_of(&scene->bindings.reader, value, SUMMARY_BRIEF);
    return (TaskValue){summary.text, summary.is_unavailable, scene->frame.function};
}

static void ask_frame(TaskValues *values, TaskFrameId id, Answer *answers) {
    void *site = (void *)task_list_site(values->list, id);
    Scene scene = {id};
    for (guint i = 0; i < values->column_count; i++) {
        Column *column = &values->columns[i];
        if (answers[i].fit == FIT_WHOLE || g_hash_table_contains(column->unfit, site)) {
            continue;
        }
        bind_names(values, &scene);
        Fit fit = fit_of_names(&scene, column->expression);
        if (fit == FIT_NONE) {
            g_hash_table_add(column->unfit, site);
            continue;
        }
        Value value = evaluate(&scene.bindings, column->expression);
        fit = value.misuse ? MIN(fit, FIT_NAME) : fit;
        if (fit > answers[i].fit) {
            answers[i] = (Answer){fit, value_in(&scene, value)};
        }
    }
    g_clear_pointer(&scene.variables, g_array_unref);
}

/* The program's own frames, from `start` outward and short of `end`. */
static void ask_chain(TaskValues *values, TaskFrameId start, TaskFrameId end, Answer *answers) {
    TaskFrameId at = start;
    for (int i = 0; at != end && at != NO_TASK_FRAME && i < FRAME_LIMIT; i++) {
        if (!task_list_site(values->list, at)->model.machinery) {
            ask_frame(values, at, answers);
        }
        at = task_list_frame(values->list, at)->awaiter;
    }
    for (guint i = 0; at != end && at != NO_TASK_FRAME && i < values->column_count; i++) {
        if (answers[i].fit == FIT_NONE) {
            answers[i] = (Answer){FIT_NAME, {"<not in its innermost 256 frames>", true}};
        }
    }
}

/* `found` holds each branch's answers. Where they differ, each is told once. */
static Answer join_answers(const TaskValues *values, const GArray *found, guint column,
                           bool is_cut) {
    Answer best = {0};
    g_autoptr(GPtrArray) texts = g_ptr_array_new();
    for (guint i = column; i < found->len; i += values->column_count) {
        const Answer *answer = &g_array_index(found, Answer, i);
        if (answer->fit > best.fit) {
            best = *answer;
            g_ptr_array_set_size(texts, 0);
        }
        if (answer->fit == FIT_WHOLE &&
            !g_ptr_array_find_with_equal_func(texts, answer->value.text, g_str_equal, NULL)) {
            g_ptr_array_add(texts, (void *)answer->value.text);
            best.value.unavailable &= answer->value.unavailable;
            best.value.function = g_strcmp0(best.value.function, answer->value.function) == 0
                                      ? best.value.function
                                      : NULL;
        }
    }
    if (texts->len > 0) {
        g_ptr_array_add(texts, NULL);
        g_autofree char *joined = g_strjoinv(" | ", (char **)texts->pdata);
        best.value.text = arena_printf(values->scratch, "%s%s", joined, is_cut ? " | ..." : "");
    } else if (is_cut && best.fit == FIT_NONE) {
        best = (Answer){FIT_NAME, {"<not in its first 16 branches>", true}};
    }
    return best;
}

static void ask_branches(TaskValues *values, uint32_t group, uint32_t task, Answer *answers) {
    const TaskForest *forest = values->forest;
    g_autoptr(GArray) found = g_array_new(false, true, sizeof(Answer));
    uint32_t total = 0;
    uint32_t asked = 0;
    for (uint32_t branch = group + 1; branch <= group + branches_count(forest, group); branch++) {
        InstanceRange range = branches_of_task(forest, branch, task);
        total += range.end - range.first;
        for (uint32_t i = range.first; i < range.end && asked < BRANCH_LIMIT; i++) {
            g_array_set_size(found, ++asked * values->column_count);
            ask_chain(values, task_forest_leaf(forest, branch, i),
                      task_forest_leaf(forest, group, task),
                      &g_array_index(found, Answer, found->len - values->column_count));
        }
    }
    for (guint i = 0; i < values->column_count; i++) {
        Answer joined = join_answers(values, found, i, total > asked);
        answers[i] = joined.fit > answers[i].fit ? joined : answers[i];
    }
}

/* What no frame has a name of may still be made of globals. */
static TaskValue ask_globals(TaskValues *values, TaskFrameId start, const Column *column) {
    if (!column->expression) {
        return (TaskValue){arena_printf(values->scratch, "<%s>", column->error), true};
    }
    Scene scene = {task_forest_own_frame(values->forest, start)};
    bind_names(values, &scene);
    /* A library's variables are not the task's. */
    scene.bindings.name_count = 0;
    Value value = evaluate(&scene.bindings, column->expression);
    const Expression *culprit = scene.bindings.culprit;
    if (value.misuse && culprit && culprit->kind == EXPRESSION_NAME) {
        value = value_failed(&scene.bindings.reader, "no frame has %s", culprit->word);
    }
    TaskValue result = value_in(&scene, value);
    result.function = NULL;
    g_array_unref(scene.variables);
    return result;
}

static bool is_answered(const TaskValues *values, const Answer *answers) {
    guint whole = 0;
    while (whole < values->column_count && answers[whole].fit == FIT_WHOLE) {
        whole++;
    }
    return whole == values->column_count;
}

/* Seeking a global is slow, and gives the same for all of a group. */
static TaskValue global_of(TaskValues *values, TaskFrameId start, Column *column) {
    void *site = (void *)task_list_site(values->list, start);
    TaskValue *known = g_hash_table_lookup(column->globals, site);
    if (!known) {
        Arena *arena = context_arena(values->session->context);
        TaskValue value = ask_globals(values, start, column);
        value.text = arena_string(arena, value.text);
        known = arena_copy(arena, &value, sizeof value);
        g_hash_table_insert(column->globals, site, known);
    }
    return *known;
}

static const TaskValue *read_values(TaskValues *values, uint32_t group, uint32_t instance) {
    Arena *arena = context_arena(values->session->context);
    g_autoptr(Arena) scratch = values->scratch = arena_new();
    Answer *answers = arena_array(scratch, Answer, values->column_count);
    TaskFrameId start = task_forest_leaf(values->forest, group, instance);
    ask_chain(values, start, NO_TASK_FRAME, answers);
    if (!is_answered(values, answers) && branches_count(values->forest, group) > 0) {
        ask_branches(values, group, instance, answers);
    }
    TaskValue *all = arena_array(arena, TaskValue, values->column_count);
    for (guint i = 0; i < values->column_count; i++) {
        all[i] = answers[i].fit ? answers[i].value : global_of(values, start, &values->columns[i]);
        all[i].text = answers[i].fit ? arena_string(arena, all[i].text) : all[i].text;
    }
    return all;
}

const TaskValue *task_values_of(TaskValues *values, uint32_t group, uint32_t instance) {
    if (values->column_count == 0) {
        return NULL;
    }
    const TaskValue **known = g_hash_table_lookup(values->known, GUINT_TO_POINTER(group));
    if (!known) {
        known = g_new0(const TaskValue *, task_forest_group_size(values->forest, group));
        g_hash_table_insert(values->known, GUINT_TO_POINTER(group), (void *)known);
    }
    known[instance] = known[instance] ?: read_values(values, group, instance);
    return known[instance];
}

bool task_values_have(TaskValues *values, uint32_t group, uint32_t instance, const char *text) {
    const TaskValue *all = task_values_of(values, group, instance);
    for (guint i = 0; i < values->column_count; i++) {
        if (!all[i].unavailable && strcasestr(all[i].text, text)) {
            return true;
        }
    }
    return false;
}
