#include "lldb/engine/inferior.h"

#include "base/error.h"
#include "base/root.h"
#include "model/process.h"
#include "program/files/elf_file.h"

#include <sys/stat.h>
#include <unistd.h>

namespace ltui {
namespace {

/* To look for a just-in-time compiler's hook, LLDB demangles every symbol. */
bool is_large_without_jit(const char *path) {
    constexpr size_t large = 4 << 20;
    constexpr std::string_view hook = "__jit_debug_register_code";
    g_autoptr(Elf) elf = elf_file_open(path);
    const Elf_Data *names = section_contents(elf, ".strtab");
    return names && names->d_size > large &&
           !memmem(names->d_buf, names->d_size, hook.data(), hook.size());
}

} // namespace

void Inferior::warn(const char *format, ...) const {
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    setup.warn(setup.payload, message);
}

bool Inferior::create_target(const char *file, GError **error) {
    if (file && !check_readable(file, error)) {
        return false;
    }
    /* An absolute path is one that LLDB neither searches for nor expands. */
    g_autofree char *path = file ? realpath(file, nullptr) : nullptr;
    const char *chosen = path && is_same_file(path, file) ? path : file;
    if (chosen && is_large_without_jit(chosen)) {
        engine.set("plugin.jit-loader.gdb.enable", "off");
    }
    lldb::SBError failure;
    target = engine.debugger().CreateTarget(chosen ?: "", nullptr, nullptr, false, failure);
    if (!target.IsValid()) {
        return fail(error, "%s is not a program that LLDB can read", file);
    }
    engine.debugger().SetSelectedTarget(target);
    return true;
}

int Inferior::live_thread() const {
    return local_pid != 0 ? process_live_thread(local_pid) : 0;
}

lldb::SBThread Inferior::thread(ThreadId id) {
    engine.forget_abandon();
    /* LLDB searches its whole list, and a stack asks for its thread at every frame. */
    if (last_thread.GetThreadID() != id || !last_thread.IsValid()) {
        last_thread = process.GetThreadByID(id);
    }
    return last_thread;
}

lldb::SBValue unformatted(lldb::SBValue value) {
    value.SetPreferSyntheticValue(false);
    value.SetPreferDynamicValue(lldb::eNoDynamicValues);
    return value;
}

std::string process_status(int pid, const char *field) {
    g_autofree char *text = process_status_field(pid, field);
    return text;
}

bool check_readable(const char *path, GError **error) {
    struct stat status;
    if (stat(path, &status) != 0 || access(path, R_OK) != 0) {
        return fail(error, "cannot open %s: %s", path, g_strerror(errno));
    }
    return S_ISREG(status.st_mode) ||
           fail(error, "cannot open %s: it is %s", path,
                S_ISDIR(status.st_mode) ? "a folder" : "not a regular file");
}

} // namespace ltui
