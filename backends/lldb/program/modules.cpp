#include "lldb/program/modules.h"

#include "base/intern.h"
#include "base/root.h"
#include "lldb/lldb_target.h"
#include "program/dwarf/debug_info.h"
#include "target/module_warnings.h"

#include <lldb/API/SBCompileUnit.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBSymbol.h>
#include <unistd.h>

namespace ltui {
namespace {

Address bias_of(const Inferior &inferior, const lldb::SBModule &module) {
    return module_start(inferior, module) - module.GetObjectFileHeaderAddress().GetFileAddress();
}

} // namespace

std::vector<lldb::SBModule> Modules::listed() {
    std::vector<lldb::SBModule> handles;
    listed_count_ = inferior_.target.GetNumModules();
    for (uint32_t i = 0; i < listed_count_; i++) {
        lldb::SBModule handle = inferior_.target.GetModuleAtIndex(i);
        if (module_start(inferior_, handle) != LLDB_INVALID_ADDRESS) {
            handles.push_back(handle);
        }
    }
    return handles;
}

Module *Modules::known(const lldb::SBModule &handle) {
    auto found = std::ranges::find_if(
        loaded_, [&](const Record &record) { return record.handle == handle; });
    return found != loaded_.end() && found->module->bias == bias_of(inferior_, handle)
               ? found->module
               : nullptr;
}

bool Modules::refresh() {
    Program *program = inferior_.program;
    std::string triple(view(inferior_.target.GetTriple()));
    program->architecture = architecture_named(triple.substr(0, triple.find('-')).c_str());

    std::vector<lldb::SBModule> fresh = listed();
    std::erase_if(fresh, [&](const lldb::SBModule &handle) { return known(handle); });
    files_.correct(fresh);

    std::vector<Record> loaded;
    bool changed = false;
    lldb::SBModule main = files_.program();
    for (const lldb::SBModule &handle : listed()) {
        if (Record record = {known(handle) ?: add(handle), handle}; record.module) {
            record.module->is_program = handle == main;
            changed |= note_debug_file(record);
            loaded.insert(handle == main ? loaded.begin() : loaded.end(), record);
        }
    }
    changed |= !std::ranges::equal(loaded, loaded_, {}, &Record::module, &Record::module);
    loaded_ = std::move(loaded);
    if (changed) {
        g_ptr_array_set_size(program->modules, 0);
        for (const Record &record : loaded_) {
            g_ptr_array_add(program->modules, record.module);
        }
        program_note_modules(program);
    }
    return changed;
}

Module *Modules::add(lldb::SBModule handle) {
    std::string file = files_.readable_file(handle);
    Elf *elf = elf_file_open(file.c_str());
    if (!elf) {
        return nullptr;
    }
    Module *module =
        program_open_module(inferior_.program, elf, path_of(handle.GetPlatformFileSpec()).c_str(),
                            file.c_str(), bias_of(inferior_, handle));
    module->lacks_code = files_.is_from_memory(handle) && !handle.FindSection(".text").IsValid();
    if (Record record = {module, handle};
        !note_debug_file(record) && module_wants_debug_file(module, &inferior_.options())) {
        find_debug_file(module);
    }
    return module;
}

/* One that LLDB has found beside the module, or was given in the console. */
bool Modules::note_debug_file(Record &record) {
    if (record.module->debug_path || !record.handle.FindSection(".debug_info").IsValid()) {
        return false;
    }
    module_use_debug_file(record.module, path_of(record.handle.GetSymbolFileSpec()).c_str());
    return true;
}

bool Modules::find_debug_file(Module *module) {
    if (!module_find_debug_file(module, &inferior_.options())) {
        return false;
    }
    inferior_.withheld.insert(module);
    program_note_modules(inferior_.program);
    return true;
}

void Modules::share_debug_files() {
    for (Record &record : loaded_) {
        if (inferior_.withheld.erase(record.module)) {
            progress_report(inferior_.setup.progress, "loading debug info into LLDB", 0, 0);
            inferior_.engine.run("target symbols add --shlib " +
                                 quoted(path_of(record.handle.GetFileSpec())) + " " +
                                 quoted(record.module->debug_path));
            /* The sections of a whole copy take the place of the module's, and have no address yet.
             */
            if (module_start(inferior_, record.handle) == LLDB_INVALID_ADDRESS) {
                inferior_.target.SetModuleLoadAddress(record.handle, uint64_t{record.module->bias});
            }
        }
    }
}

bool Modules::load_symbols(const NativeFrame *frame) {
    return std::ranges::any_of(loaded_, [&](const Record &record) {
        return record.module->is_system && view(frame->module) == record.module->path &&
               find_debug_file(record.module);
    });
}

void Modules::warn_of_missing_debug_info() {
    if (inferior_.program->architecture->register_count == 0) {
        inferior_.warn("ltui reads the stacks of x86 and AArch64 only; for %s, use the console's "
                       "'bt' and 'frame variable'",
                       inferior_.target.GetTriple());
    }
    ::warn_of_missing_debug_info(&inferior_.setup, program(),
                                 program() && files_.is_from_memory(loaded_[0].handle));
}

bool Modules::overlaps_code(Address start, size_t size) const {
    return std::ranges::any_of(loaded_, [&](const Record &record) {
        return start < record.module->code_end && start + size > record.module->code_start;
    });
}

void Modules::places(Arena *, GArray *places) {
    for (const Record &record : loaded_) {
        if (DebugInfo *info =
                record.module->is_system ? nullptr : module_debug_info(record.module)) {
            debug_info_places(info, places);
        }
    }
}

} // namespace ltui
