#include "panes/tasks/task_rows.h"

#include "draw/fit.h"
#include "panes/labels.h"

#include <stdlib.h>

enum {
    ARROW_COLUMNS = 3,
    GAP_COLUMNS = 10, /* an ellipsis that counts the frames left out, and its arrow */
    NAME_MINIMUM = 8, /* columns that a leaf's name keeps, however narrow the pane */
    NAME_SHARE = 4,   /* a name that needs more of the width than this is shortened */
    WAIT_SHARE = 3,   /* of the width, which the callers leave to what is waited for */
};

static const char before_awaiter[] = "  on ";

typedef struct {
    const char *word;
    const char *meaning;
    Role role;
} StateText;

static const StateText states[] = {
    [TASK_WAITING] = {NULL, "waiting", ROLE_WAITING},
    [TASK_NOT_STARTED] = {"not started", "created, but not started", ROLE_DIM},
    [TASK_FINISHED] = {"leak", "finished, but never destroyed", ROLE_WARNING},
    [TASK_DEADLOCK] = {"deadlock", "these frames await each other in a cycle", ROLE_ERROR},
    [TASK_RUNNING] = {"running", "running on a thread", ROLE_GOOD},
};

static const StateText *state_of(const TaskGroup *group) {
    static const StateText deadlocked = {"deadlock", "in a deadlock", ROLE_ERROR};
    return group->deadlocked ? &deadlocked : &states[group->state];
}

static char *name_of(const TaskNode *node, uint32_t index, const Row *row) {
    const LogicalFrame *frame = node->frames[index];
    g_autofree char *name = short_name(label_function(frame), row->width / NAME_SHARE);
    if (node->is_ambiguous && index >= node->inherited && index + 1 < node->frame_count) {
        return g_strdup_printf("%s:%u", name, frame->position.line);
    }
    return g_steal_pointer(&name);
}

static int columns_of_caller(const TaskNode *node, uint32_t index, const Row *row) {
    g_autofree char *name = name_of(node, index, row);
    return row_measure(name) + ARROW_COLUMNS;
}

static void draw_caller(const Pane *pane, const TaskNode *node, uint32_t index, Row *row) {
    g_autofree char *name = name_of(node, index, row);
    row_add(row, index < node->inherited ? ROLE_DIM : label_role(pane, ROLE_FUNCTION), name);
    row_printf(row, ROLE_DIM, " %s ", glyph_text(GLYPH_ARROW));
}

/* The frames above the last, from the parent's last one on. What does not fit in `room` is left
 * out of the middle. */
static void draw_callers(const Pane *pane, const TaskNode *node, int room, Row *row) {
    uint32_t first = node->inherited > 0 ? node->inherited - 1 : 0;
    uint32_t end = node->frame_count - 1;
    int needed = 0;
    for (uint32_t i = first; i < end && needed <= room; i++) {
        needed += columns_of_caller(node, i, row);
    }
    uint32_t resume = first;
    if (first < end && needed > room) {
        room -= GAP_COLUMNS;
        if (columns_of_caller(node, first, row) <= room) {
            room -= columns_of_caller(node, first, row);
            draw_caller(pane, node, first++, row);
        }
        for (resume = end;
             resume > first + 1 && columns_of_caller(node, resume - 1, row) <= room;) {
            room -= columns_of_caller(node, --resume, row);
        }
        g_autofree char *skipped = label_count(resume - first);
        row_printf(row, ROLE_DIM, "%s%s %s ", glyph_text(GLYPH_ELLIPSIS), skipped,
                   glyph_text(GLYPH_ARROW));
    }
    for (uint32_t i = resume; i < end; i++) {
        draw_caller(pane, node, i, row);
    }
}

static void draw_chain(const Pane *pane, const TaskNode *node, int right_edge, Row *row) {
    if (node->frame_count == 0) {
        row_add(row, ROLE_DIM, "frames that cannot be read");
        return;
    }
    const LogicalFrame *last = node->frames[node->frame_count - 1];
    g_autofree char *location = label_location(last->position);
    g_autofree char *place = g_strconcat(*location ? " at " : "", location,
                                         last->inferred ? glyph_text(GLYPH_INFERRED) : "", NULL);
    g_autofree char *name = name_of(node, node->frame_count - 1, row);
    right_edge -= row_measure(place);
    draw_callers(pane, node, right_edge - row->column - row_measure(name), row);
    label_add_name(row, label_role(pane, ROLE_FUNCTION), name,
                   MAX(right_edge - row->column, NAME_MINIMUM));
    row_add(row, label_role(pane, ROLE_LOCATION), place);
}

static char *describe_flags(const TaskGroup *group) {
    if (group && group->count == 0) {
        return g_strdup("  gone");
    }
    const char *word = group ? state_of(group)->word : NULL;
    return g_strconcat(word ? "  " : "", word ? word : "",
                       group && !group->verified ? "  unverified" : "", NULL);
}

static char *describe_change(int64_t change) {
    g_autofree char *amount = label_count((uint64_t)llabs(change));
    return change ? g_strdup_printf("  %c%s", change > 0 ? '+' : '-', amount) : g_strdup("");
}

static char *describe_bytes(uint64_t bytes) {
    static const char *const units[] = {"kB", "MB", "GB"};
    if (bytes < 1000) {
        return g_strdup_printf("%u B", (unsigned)bytes);
    }
    double amount = (double)bytes / 1000;
    size_t unit = 0;
    for (; amount >= 999.95 && unit + 1 < G_N_ELEMENTS(units); unit++) {
        amount /= 1000;
    }
    return g_strdup_printf("%.1f %s", amount, units[unit]);
}

static void draw_count(const Pane *pane, const TaskNode *node, Row *row) {
    if (node->is_branch && !task_node_repeats(node)) {
        row_add(row, ROLE_DIM, "branch: ");
        return;
    }
    g_autofree char *count = label_count(node->count);
    row_add(row, label_role(pane, ROLE_HEADING), count);
    if (node->matches) {
        g_autofree char *total = label_count(node->group->count);
        row_printf(row, ROLE_DIM, " of %s", total);
    }
    if (node->is_branch) {
        row_add(row, ROLE_DIM, " branches: ");
    } else {
        row_printf(row, label_role(pane, ROLE_HEADING), " %s ", glyph_text(GLYPH_TIMES));
    }
}

static const char *lead_of_wait(const TaskNode *node, const Wait *wait) {
    if (!wait) {
        return NULL;
    }
    bool is_example = wait_is_example(wait, node->group->count) ||
                      (task_node_repeats(node) && wait->holder_count == 0);
    if (node->group->branch_count > 0) {
        return is_example ? "  e.g. also on " : "  also on ";
    }
    return is_example ? "  e.g. on " : before_awaiter;
}

void task_rows_draw_node(const Pane *pane, const TaskNode *node, Row *row) {
    const TaskGroup *group = node->group;
    g_autofree char *flags = describe_flags(group);
    g_autofree char *change = describe_change(node->count_change);
    g_autofree char *bytes = describe_bytes(node->bytes);
    g_autofree char *size = node->bytes ? g_strdup_printf(" %8s", bytes) : g_strdup("");
    int right_edge = row->width - 1 - row_measure(flags) - row_measure(change) - row_measure(size);

    draw_count(pane, node, row);
    /* The object says more than the operation, unless it has not even a kind. */
    const Wait *wait =
        group && group->wait && (group->wait->kind || group->wait->name) ? group->wait : NULL;
    g_autofree char *object = wait ? wait_text(wait) : NULL;
    draw_chain(pane, node,
               right_edge - (object ? MIN(row_measure(object), row->width / WAIT_SHARE) : 0), row);
    label_add_wait(row, pane, lead_of_wait(node, wait), wait);
    const char *awaiter = group && !wait ? group->waits_on : NULL;
    int room = right_edge - row->column - row_measure(before_awaiter);
    if (awaiter && room < short_name_least(awaiter) && room + row_measure(size) >= NAME_MINIMUM) {
        /* What it waits on tells more than its size, which the details have too. */
        room += row_measure(size);
        *size = '\0';
    }
    if (awaiter && room >= MIN(NAME_MINIMUM, row_measure(awaiter))) {
        row_add(row, ROLE_DIM, before_awaiter);
        label_add_name(row, ROLE_DIM, awaiter, room);
    }
    row_align_right(row);
    row_add(row, group && state_of(group)->word ? state_of(group)->role : ROLE_WARNING, flags);
    row_add(row, ROLE_CHANGED, change);
    row_add(row, ROLE_DIM, size);
}

void task_rows_draw_details(const TaskGroup *group, Row *row) {
    if (group->count == 0) {
        row_add(row, ROLE_TEXT, "every task has left this place since the last listing");
        return;
    }
    if (group->bytes) {
        g_autofree char *bytes = describe_bytes(group->bytes);
        row_printf(row, ROLE_DIM, "%s; ", bytes);
    }
    if (group->compared) {
        g_autofree char *unmoved = label_count(group->unmoved_count);
        row_printf(row, ROLE_TEXT, "%s unmoved since the last listing; ", unmoved);
    }
    if (!group->verified) {
        row_add(row, ROLE_WARNING, "may have been freed; ");
    }
    row_add(row, state_of(group)->role, state_of(group)->meaning);
    if (group->waits_on) {
        row_add(row, ROLE_DIM, " on ");
        label_add_name(row, ROLE_DIM, group->waits_on, row->width - row->column);
    }
    if (group->spawned_at.file) {
        g_autofree char *place = label_location(group->spawned_at);
        row_printf(row, ROLE_DIM, "; spawned at %s", place);
    }
    if (group->wait && group->wait->note) {
        row_printf(row, ROLE_WARNING, "; %s", group->wait->note);
    }
}
