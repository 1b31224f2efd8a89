#include "lldb/stacks/system_calls.h"

#include "program/files/elf_file.h"

#include <cinttypes>
#include <cstring>
#include <utility>

namespace ltui {
namespace {

/* Within the NT_PRSTATUS of x86-64. */
enum : size_t {
    THREAD_OFFSET = 32,
    CALL_OFFSET = 232,
};

} // namespace

void SystemCalls::read_core() {
    g_autoptr(Elf) elf = elf_file_open(inferior_.options().core);
    auto read_note = [](void *self, uint32_t type, const char *status, size_t size) {
        int32_t thread = 0;
        if (type == NT_PRSTATUS && size >= CALL_OFFSET + sizeof(int64_t)) {
            memcpy(&thread, status + THREAD_OFFSET, sizeof thread);
            memcpy(&static_cast<SystemCalls *>(self)->in_core_[thread], status + CALL_OFFSET,
                   sizeof(int64_t));
        }
    };
    elf_file_each_note(elf, read_note, this);
}

std::optional<int64_t> SystemCalls::number(ThreadId thread) {
    if (inferior_.options().entry == ENTRY_CORE && !std::exchange(has_read_core_, true)) {
        read_core();
    }
    if (auto found = in_core_.find(thread); found != in_core_.end()) {
        return found->second;
    }
    g_autofree char *path = g_strdup_printf("/proc/%" PRIu64 "/syscall", thread);
    g_autofree char *text = nullptr;
    if (inferior_.local_pid == 0 || !g_file_get_contents(path, &text, nullptr, nullptr) ||
        g_ascii_isalpha(*text)) {
        return std::nullopt;
    }
    return g_ascii_strtoll(text, nullptr, 10);
}

} // namespace ltui
