#include "backends.h"

#include "chapel/chapel.h"
#include "coroutine/coroutine.h"
#include "dyno/dyno.h"
#include "fibers/fibers.h"
#include "lldb/loader.h"
#include "process/process_target.h"
#include "python/python.h"
#include "rules/rules.h"
#include "rust/rust.h"
#include "sanitizer/sanitizer.h"
#include "sbpf/sbpf_target.h"
#include "threads/threads.h"

TargetFactory *backends_target_for(const Options *options, GError **error) {
    return options->entry == ENTRY_SBPF ? sbpf_target_new : process_target_for(options) ?: lldb_load_target(error);
}

const DecoderClass *const *backends_decoders(void) {
    static const DecoderClass *const decoders[] = {
        &rules_decoder, &python_decoder, &dyno_decoder,      &chapel_decoder,  &coroutine_decoder,
        &rust_decoder,  &fibers_decoder, &sanitizer_decoder, &threads_decoder, NULL,
    };
    return decoders;
}

bool backends_check_user_files(const Options *options, GError **error) {
    return rules_check(options, error);
}

const char *backends_lldb_version(GError **error) {
    return lldb_load_version(error);
}
