/* Sees to it that LLDB reads each module from the file that is mapped. By itself it takes whatever
 * lies at the module's path on this machine: a later build, or another program altogether. */
#pragma once

#include "lldb/engine/inferior.h"
#include "program/files/mappings.h"

#include <lldb/API/SBModule.h>
#include <lldb/API/SBPlatform.h>
#include <map>
#include <span>

namespace ltui {

class ModuleFiles {
public:
    explicit ModuleFiles(Inferior &inferior) : inferior_(inferior) {}
    ~ModuleFiles();
    ModuleFiles(const ModuleFiles &) = delete;
    ModuleFiles &operator=(const ModuleFiles &) = delete;

    /* Before LLDB meets the process, as it puts a breakpoint into the loader at once. */
    void prepare();
    /* Replaces or drops each of these that is not what is mapped. The first time, it also adds the
     * modules that LLDB has missed. */
    void correct(const std::vector<lldb::SBModule> &modules);

    lldb::SBModule program();
    /* Its file, or for one that has none, such as the kernel's, an image of its memory. */
    std::string readable_file(const lldb::SBModule &module);
    /* Whether it stands for a file that could not be found. */
    bool is_from_memory(const lldb::SBModule &module) const;

private:
    static lldb::SBError locate(void *payload, const lldb::SBModuleSpec &wanted,
                                lldb::SBFileSpec &file, lldb::SBFileSpec &debug_file);
    static bool read(void *payload, Address address, void *buffer, size_t size);

    int pid() const;
    std::span<const Mapping> mappings();
    const Mapping *mapping_at(Address start);
    bool is_mapped(const lldb::SBModule &module, Address start);
    std::string file_of(const Mapping &mapping);
    std::string image_of(Address start, const std::string &name);
    lldb::SBModule add(const Mapping &mapping, const std::string &name);
    void replace(const lldb::SBModule &module, Address start);
    void add_missing();
    void warn_of_lack(const lldb::SBModule &module);

    Inferior &inferior_;
    lldb::SBPlatform platform_;
    lldb::SBPlatform foreign_platform_; /* which LLDB takes for another processor's program */
    MemoryReader memory_ = {read, this};
    bool is_first_ = true;
    lldb::SBModule program_; /* where it is not the first in LLDB's list */
    bool lacks_program_ = false;

    std::unique_ptr<Arena, void (*)(Arena *)> arena_ = {nullptr, arena_unref};
    std::span<const Mapping> mappings_; /* in the arena; read when first needed at a stop */
    std::map<std::pair<Address, std::string>, int> images_; /* descriptors */

    std::mutex mutex_; /* LLDB's own thread locates modules too */
    std::map<std::string, std::string>
        deleted_; /* a path to the file that had it, for the attach */
};

/* Where the module's first byte is loaded; LLDB_INVALID_ADDRESS where it is not. */
Address module_start(const Inferior &inferior, const lldb::SBModule &module);

} // namespace ltui
