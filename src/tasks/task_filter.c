#include "tasks/task_filter.h"

#include "base/path.h"

#include <string.h>

static bool names_frame(const char *filter, const LogicalFrame *frame) {
    const char *file = frame->position.file ?: "";
    /* Folders count only where the filter names one, as every file shares most of them. */
    g_autofree char *place = g_strdup_printf(
        "%s:%u", strchr(filter, '/') ? file : path_base_name(file), frame->position.line);
    return (frame->function && strcasestr(frame->function, filter)) || strcasestr(place, filter);
}

bool task_filter_names(const char *filter, const TaskGroup *group) {
    for (uint32_t i = 0; i < group->frame_count; i++) {
        const LogicalFrame *frame = &group->frames[i];
        if (g_strcmp0(frame->kind, FRAME_KIND_FOLDED) != 0 && names_frame(filter, frame)) {
            return true;
        }
    }
    if (group->folded_call && names_frame(filter, group->folded_call)) {
        return true;
    }
    for (uint32_t i = 0; i < group->branch_count; i++) {
        if (task_filter_names(filter, &group->branches[i])) {
            return true;
        }
    }
    return false;
}
