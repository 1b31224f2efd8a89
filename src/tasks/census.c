#include "tasks/census.h"

#include "decode/merge.h"

TaskCensus *task_census_new(void) {
    TaskCensus *census = g_new0(TaskCensus, 1);
    census->sites = g_array_new(false, false, sizeof(TaskSite));
    census->more_awaits = g_array_new(false, false, sizeof(TaskAwait));
    return census;
}

void task_census_free(TaskCensus *census) {
    g_array_unref(census->sites);
    g_free(census->frames);
    g_array_unref(census->more_awaits);
    g_free(census);
}

static uint64_t look_of(const LogicalFrame *model) {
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

TaskSiteId task_census_add_site(TaskCensus *census, const LogicalFrame *model, uint64_t bytes) {
    TaskSite site = {*model, bytes, look_of(model)};
    g_array_append_val(census->sites, site);
    return census->sites->len - 1;
}

TaskFrameId task_census_add_frame(TaskCensus *census, TaskSiteId site, Address address,
                                  bool verified) {
    TaskFrame frame = {
        .address = address, .awaiter = NO_TASK_FRAME, .site = site, .verified = verified};
    return census_append(census, frame);
}

void task_census_add_await(TaskCensus *census, TaskFrameId awaited, TaskFrameId awaiter) {
    TaskFrame *frame = census_frame(census, awaited);
    if (frame->awaiter == NO_TASK_FRAME) {
        frame->awaiter = awaiter;
        return;
    }
    frame->has_more_awaiters = true;
    TaskAwait await = {awaited, awaiter};
    g_array_append_val(census->more_awaits, await);
}

TaskFrameId task_census_take_frames(TaskCensus *census, TaskFrame *frames, uint32_t count) {
    TaskFrameId first = census->frame_count;
    if (!census->frames) {
        census->frames = frames;
        census->frame_count = census->frame_capacity = count;
        return first;
    }
    for (uint32_t i = 0; i < count; i++) {
        frames[i].awaiter += frames[i].awaiter == NO_TASK_FRAME ? 0 : first;
        census_append(census, frames[i]);
    }
    g_free(frames);
    return first;
}

void task_census_fold(TaskCensus *census, const char *const *fold_patterns) {
    for (guint i = 0; i < census->sites->len; i++) {
        apply_fold_patterns(&g_array_index(census->sites, TaskSite, i).model, fold_patterns);
    }
}
