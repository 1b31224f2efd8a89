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
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        Elf_Data *notes =
            segment.p_type == PT_NOTE
                ? elf_getdata_rawchunk(elf, int64_t(segment.p_offset), segment.p_filesz, ELF_T_NHDR)
                : nullptr;
        GElf_Nhdr note;
        size_t name = 0;
        size_t body = 0;
        for (size_t at = 0; notes && (at = gelf_getnote(notes, at, &note, &name, &body)) > 0;) {
            int32_t thread = 0;
            if (note.n_type == NT_PRSTATUS && note.n_descsz >= CALL_OFFSET + sizeof(int64_t)) {
                const char *status = static_cast<const char *>(notes->d_buf) + body;
                memcpy(&thread, status + THREAD_OFFSET, sizeof thread);
                memcpy(&in_core_[thread], status + CALL_OFFSET, sizeof(int64_t));
            }
        }
    }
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
