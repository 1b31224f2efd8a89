/* Opens a core file: the kernel's, gcore's, or the minidump that LLDB saves. */
#include "base/error.h"
#include "lldb/connections/connection.h"
#include "program/files/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

namespace ltui {
namespace {

struct FileSummary {
    bool is_minidump = false;
    GElf_Ehdr header = {}; /* all zero unless it is an ELF file */
    uint64_t size = 0;
    uint64_t promised_size = 0;
};

FileSummary summarise(const char *path) {
    FileSummary summary;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    summary.size = lseek(descriptor, 0, SEEK_END);
    char magic[4] = {};
    summary.is_minidump = pread(descriptor, magic, sizeof magic, 0) == sizeof magic &&
                          memcmp(magic, "MDMP", sizeof magic) == 0;
    close(descriptor);
    g_autoptr(Elf) elf = elf_file_open(path);
    gelf_getehdr(elf, &summary.header);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        summary.promised_size =
            std::max(summary.promised_size, segment.p_offset + segment.p_filesz);
    }
    return summary;
}

class Core : public Connection {
public:
    using Connection::Connection;

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (!check_readable(options.core, error)) {
            return false;
        }
        FileSummary core = summarise(options.core);
        if (!core.is_minidump && core.header.e_type != ET_CORE) {
            return fail(error, "%s is not a core file", options.core);
        }
        if (!inferior_.create_target(options.program, error)) {
            return false;
        }
        if (options.program && !core.is_minidump &&
            summarise(options.program).header.e_machine != core.header.e_machine) {
            return fail(error, "%s and %s are for different architectures", options.core,
                        options.program);
        }
        return load(core, error);
    }

private:
    bool load(const FileSummary &core, GError **error) {
        const char *name = inferior_.options().core;
        g_autofree char *path = g_canonicalize_filename(name, nullptr);
        lldb::SBError failure;
        inferior_.process = inferior_.target.LoadCore(path, failure);
        bool truncated = core.size < core.promised_size;
        if (inferior_.process.GetNumThreads() == 0) {
            return fail(error, "cannot read the core file %s: %s", name,
                        truncated ? "it is truncated" : "it is damaged or truncated");
        }
        if (truncated) {
            inferior_.warn("the core file %s is truncated (%" PRIu64 " of %" PRIu64
                           " bytes), so frames and values may be missing",
                           name, core.size, core.promised_size);
        }
        return true;
    }
};

} // namespace

std::unique_ptr<Connection> core_connection(Inferior &inferior) {
    return std::make_unique<Core>(inferior);
}

} // namespace ltui
