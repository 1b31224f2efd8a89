#include "process/process_target.h"

#include "process/core.h"
#include "process/live.h"

TargetFactory *process_target_for(const Options *options) {
    /* An init file may have formatters, which only LLDB can run. */
    if (!options->batch || options->run || options->init_files || *options->commands ||
        *options->breakpoints) {
        return NULL;
    }
    if (options->entry == ENTRY_ATTACH && live_target_can_read(options->process_id)) {
        return live_target_new;
    }
    return options->entry == ENTRY_CORE && core_target_can_read(options) ? core_target_new : NULL;
}
