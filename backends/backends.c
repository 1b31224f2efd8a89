#include "backends.h"

#if __has_include("chapel/chapel.h")
#include "chapel/chapel.h"
#endif
#if __has_include("coroutine/coroutine.h")
#include "coroutine/coroutine.h"
#endif
#if __has_include("dyno/dyno.h")
#include "dyno/dyno.h"
#endif
#if __has_include("lldb/lldb_target.h")
#include "lldb/lldb_target.h"
#endif
#if __has_include("rules/rules.h")
#include "rules/rules.h"
#endif
#if __has_include("rust/rust.h")
#include "rust/rust.h"
#endif
#if __has_include("sbpf/sbpf_target.h")
#include "sbpf/sbpf_target.h"
#endif

TargetFactory *backends_target_for(EntryKind entry) {
#if __has_include("sbpf/sbpf_target.h")
    if (entry == ENTRY_SBPF) {
        return sbpf_target_new;
    }
#endif
#if __has_include("lldb/lldb_target.h")
    if (entry != ENTRY_SBPF) {
        return lldb_target_new;
    }
#endif
    (void)entry;
    return NULL;
}

const DecoderClass *const *backends_decoders(void) {
    static const DecoderClass *const decoders[] = {
#if __has_include("rules/rules.h")
        &rules_decoder,
#endif
#if __has_include("dyno/dyno.h")
        &dyno_decoder,
#endif
#if __has_include("chapel/chapel.h")
        &chapel_decoder,
#endif
#if __has_include("coroutine/coroutine.h")
        &coroutine_decoder,
#endif
#if __has_include("rust/rust.h")
        &rust_decoder,
#endif
        NULL,
    };
    return decoders;
}

bool backends_check_user_files(const Options *options, GError **error) {
#if __has_include("rules/rules.h")
    return rules_check(options, error);
#else
    return options || error;
#endif
}

const char *backends_lldb_version(void) {
#if __has_include("lldb/lldb_target.h")
    return lldb_version();
#else
    return "";
#endif
}
