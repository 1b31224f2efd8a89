#include "tasks/task_list.h"

#include "decode/fold.h"

TaskList *task_list_new(void) {
    TaskList *task_list = g_new0(TaskList, 1);
    task_list->sites = g_array_new(false, false, sizeof(TaskSite));
    task_list->more_awaits = g_array_new(false, false, sizeof(TaskAwait));
    task_list->owners = g_array_new(false, false, sizeof(TaskAwait));
    task_list->roots = g_array_new(false, false, sizeof(TaskRoot));
    return task_list;
}

void task_list_free(TaskList *task_list) {
    g_array_unref(task_list->sites);
    g_free(task_list->frames);
    g_array_unref(task_list->more_awaits);
    g_array_unref(task_list->owners);
    g_array_unref(task_list->roots);
    g_free(task_list);
}

static uint64_t appearance_of(const LogicalFrame *model) {
    const char *const texts[] = {model->kind,     model->function, model->detail,
                                 model->waits_on, model->note,     model->position.file};
    uint64_t hash = hash_combine(model->state + 1, (uint64_t)model->position.line << 32);
    hash = hash_combine(hash, model->position.column);
    for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
        for (const char *at = texts[i]; at && *at; at++) {
            hash = hash_combine(hash, (uint8_t)*at);
        }
        hash = hash_combine(hash, 0);
    }
    return hash;
}

TaskSiteId task_list_add_site(TaskList *task_list, const LogicalFrame *model, uint64_t bytes) {
    TaskSite site = {*model, bytes, appearance_of(model)};
    g_array_append_val(task_list->sites, site);
    return task_list->sites->len - 1;
}

TaskFrameId task_list_add_frame(TaskList *task_list, TaskSiteId site, Address address,
                                bool verified) {
    TaskFrame frame = {
        .address = address, .awaiter = NO_TASK_FRAME, .site = site, .verified = verified};
    return task_list_append(task_list, frame);
}

void task_list_add_await(TaskList *task_list, TaskFrameId awaited, TaskFrameId awaiter) {
    TaskFrame *frame = task_list_frame(task_list, awaited);
    if (frame->awaiter == NO_TASK_FRAME) {
        frame->awaiter = awaiter;
        return;
    }
    frame->has_more_awaiters = true;
    TaskAwait await = {awaited, awaiter};
    g_array_append_val(task_list->more_awaits, await);
}

void task_list_add_owner(TaskList *task_list, TaskFrameId owned, TaskFrameId owner) {
    g_array_append_vals(task_list->owners, &(TaskAwait){owned, owner}, 1);
}

void task_list_add_root(TaskList *task_list, TaskRoot root) {
    g_array_append_val(task_list->roots, root);
}

TaskFrameId task_list_take_frames(TaskList *task_list, TaskFrame *frames, uint32_t count) {
    TaskFrameId first = task_list->frame_count;
    if (!task_list->frames) {
        task_list->frames = frames;
        task_list->frame_count = task_list->frame_capacity = count;
        return first;
    }
    for (uint32_t i = 0; i < count; i++) {
        frames[i].awaiter += frames[i].awaiter == NO_TASK_FRAME ? 0 : first;
        task_list_append(task_list, frames[i]);
    }
    g_free(frames);
    return first;
}

void task_list_fold(TaskList *task_list, const Options *options) {
    for (guint i = 0; i < task_list->sites->len; i++) {
        apply_fold_patterns(&g_array_index(task_list->sites, TaskSite, i).model, options);
    }
}
