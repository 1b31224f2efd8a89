/* Opens a core file: the kernel's, gcore's, or the minidump that LLDB saves. */
#include "base/error.h"
#include "lldb/entries/entry.h"
#include "lldb/program/source_paths.h"

#include <fcntl.h>
#include <gelf.h>
#include <lldb/API/SBData.h>
#include <lldb/API/SBModule.h>
#include <lldb/API/SBSection.h>
#include <sys/stat.h>
#include <unistd.h>
#include <vector>

namespace ltui {
namespace {

constexpr Address SMALLEST_PAGE = 4096;

struct Outline {
    bool is_minidump = false;
    GElf_Ehdr header = {}; /* all zero unless it is an ELF file */
    uint64_t size = 0;
    uint64_t promised_size = 0;
};

Outline outline_of(const char *path) {
    Outline outline;
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    outline.size = lseek(descriptor, 0, SEEK_END);
    char magic[4] = {};
    outline.is_minidump = pread(descriptor, magic, sizeof magic, 0) == sizeof magic &&
                          memcmp(magic, "MDMP", sizeof magic) == 0;
    elf_version(EV_CURRENT);
    Elf *elf = elf_begin(descriptor, ELF_C_READ, nullptr);
    gelf_getehdr(elf, &outline.header);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        outline.promised_size =
            std::max(outline.promised_size, segment.p_offset + segment.p_filesz);
    }
    elf_end(elf);
    close(descriptor);
    return outline;
}

class Core : public Entry {
public:
    using Entry::Entry;

    bool open(GError **error) override {
        const Options &options = inferior_.options();
        if (!check_readable(options.core, error)) {
            return false;
        }
        Outline core = outline_of(options.core);
        if (!core.is_minidump && core.header.e_type != ET_CORE) {
            return fail(error, "%s is not a core file", options.core);
        }
        if (!inferior_.create_target(options.program, error)) {
            return false;
        }
        if (options.program && !core.is_minidump &&
            outline_of(options.program).header.e_machine != core.header.e_machine) {
            return fail(error, "%s and %s are for different architectures", options.core,
                        options.program);
        }
        lldb::SBModule program = inferior_.target.GetModuleAtIndex(0);
        if (!load(core, error)) {
            return false;
        }
        if (program.IsValid() && !matches(program)) {
            inferior_.warn("the core file %s does not match %s, so its frames may be wrong",
                           options.core, options.program);
        }
        return true;
    }

private:
    bool load(const Outline &core, GError **error) {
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

    /* A core keeps the first page of each file, which holds the build id. */
    bool matches(lldb::SBModule &program) {
        /* LLDB places a program by its entry point, so another one seldom starts on a page. */
        Address start = inferior_.load_address(program.GetObjectFileHeaderAddress());
        if (start == LLDB_INVALID_ADDRESS || start % SMALLEST_PAGE != 0) {
            return false;
        }
        lldb::SBSection note = program.FindSection(".note.gnu.build-id");
        std::vector<char> expected(note.GetByteSize());
        std::vector<char> found(expected.size());
        lldb::SBError failure;
        note.GetSectionData().ReadRawData(failure, 0, expected.data(), expected.size());
        Address address = note.GetLoadAddress(inferior_.target);
        if (expected.empty() ||
            inferior_.process.ReadMemory(address, found.data(), found.size(), failure) > 0) {
            return found == expected;
        }
        return true;
    }
};

} // namespace

std::unique_ptr<Entry> core_entry(Inferior &inferior) {
    return std::make_unique<Core>(inferior);
}

} // namespace ltui
