/* Keeps the program's list of modules in step with LLDB's, and the debug info of both. */
#pragma once

#include "lldb/program/module_files.h"

#include <vector>

namespace ltui {

class Modules {
public:
    Modules(Inferior &inferior, ModuleFiles &files) : inferior_(inferior), files_(files) {}

    /* Catches up with LLDB's list; true if it had changed. */
    bool refresh();
    /* Under gdbserver, LLDB learns of the first libraries without stopping. */
    bool count_differs() {
        return inferior_.target.GetNumModules() != listed_count_;
    }
    /* Says what the user lacks, and what they gave in vain. */
    void warn_of_missing_debug_info();
    bool load_symbols(const NativeFrame *frame);
    /* Before LLDB is asked about lines, types or frames. It takes seconds over a large file. */
    void share_debug_files();

    /* NULL where it is not known. */
    const Module *program() const {
        return !loaded_.empty() && loaded_[0].module->is_program ? loaded_[0].module : nullptr;
    }
    bool overlaps_code(Address start, size_t size) const;
    void places(Arena *arena, GArray *places);

private:
    struct Record {
        Module *module;
        lldb::SBModule handle;
    };

    std::vector<lldb::SBModule> listed();
    Module *known(const lldb::SBModule &handle);
    Module *add(lldb::SBModule handle);
    bool note_debug_file(Record &record);
    bool find_debug_file(Module *module);

    Inferior &inferior_;
    ModuleFiles &files_;
    std::vector<Record> loaded_;
    uint32_t listed_count_ = 0;
};

} // namespace ltui
