/* What decoders tell of every task that they find: its frames, and who awaits whom. It knows no
 * language, and costs a few words for each frame. */
#pragma once

#include "config/options.h"
#include "model/frame.h"
#include "tasks/task_tables.h"

enum {
    TASK_FRAME_LIMIT = 100 * 1000 * 1000, /* a decoder stops adding here, and warns */
};

TaskList *task_list_new(void);
void task_list_free(TaskList *task_list);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(TaskList, task_list_free)

/* A place where any number of frames stand: a function, a position and a state. `model` is copied,
 * and is what each of them shows, but for its address. Its strings are borrowed, so they belong in
 * the context's arena. Sites that look alike are merged in the groups. `bytes` is the size of one
 * frame, and 0 for one that lies within another. */
TaskSiteId task_list_add_site(TaskList *task_list, const LogicalFrame *model, uint64_t bytes);

/* Frames may share an address. `verified` is false where the frame may have been freed. */
TaskFrameId task_list_add_frame(TaskList *task_list, TaskSiteId site, Address address,
                                bool verified);
/* A frame may have several awaiters and await several frames. Tell of each pair once. */
void task_list_add_await(TaskList *task_list, TaskFrameId awaited, TaskFrameId awaiter);
/* A frame that another has in a variable, whether or not that awaits it now. */
void task_list_add_owner(TaskList *task_list, TaskFrameId owned, TaskFrameId owner);
void task_list_add_root(TaskList *task_list, TaskRoot root);

/* For millions of frames, where fresh memory for a copy would be a third of the cost. Takes an
 * array from `bulk_resize`, whose awaiters count from its start. Returns the id of its first frame.
 */
TaskFrameId task_list_take_frames(TaskList *task_list, TaskFrame *frames, uint32_t count);

/* Applies the user's globs to the sites. */
void task_list_fold(TaskList *task_list, const Options *options);
