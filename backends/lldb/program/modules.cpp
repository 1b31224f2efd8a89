#include "lldb/program/modules.h"

#include "base/intern.h"
#include "base/root.h"
#include "lldb/lldb_target.h"
#include "program/dwarf/debug_info.h"
#include "program/files/debug_files.h"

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
    /* Reading the C library's debug info is over half of a launch. */
    const Options &options = inferior_.options();
    if (Record record = {module, handle};
        !note_debug_file(record) &&
        (!module->is_system || options.system_symbols || options.debuginfod)) {
        find_debug_file(record);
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

bool Modules::find_debug_file(const Record &record) {
    Module *module = record.module;
    g_autofree char *found = module->debug_path
                                 ? nullptr
                                 : debug_file_find(module->elf, module->path, module->file,
                                                   &inferior_.options(), inferior_.setup.progress);
    if (!found) {
        return false;
    }
    g_autofree char *absolute = g_canonicalize_filename(found, nullptr);
    module_use_debug_file(module, absolute);
    inferior_.engine.run("target symbols add --shlib " +
                         quoted(path_of(record.handle.GetFileSpec())) + " " + quoted(absolute));
    /* The sections of a whole copy take the place of the module's, and have no address yet. */
    if (module_start(inferior_, record.handle) == LLDB_INVALID_ADDRESS) {
        inferior_.target.SetModuleLoadAddress(record.handle, uint64_t{module->bias});
    }
    program_note_modules(inferior_.program);
    return true;
}

bool Modules::load_symbols(const NativeFrame *frame) {
    return std::ranges::any_of(loaded_, [&](const Record &record) {
        return record.module->is_system && view(frame->module) == record.module->path &&
               find_debug_file(record);
    });
}

void Modules::warn_of_missing_debug_info() {
    for (char **given = inferior_.options().symbols; *given; given++) {
        if (access(*given, R_OK) != 0) {
            inferior_.warn("cannot open %s: %s", *given, g_strerror(errno));
        }
    }
    if (inferior_.program->architecture->register_count == 0) {
        inferior_.warn("ltui reads the stacks of x86 and AArch64 only; for %s, use the console's "
                       "'bt' and 'frame variable'",
                       inferior_.target.GetTriple());
    }
    if (!program()) {
        inferior_.warn("the program's file is not to be found: name a copy of it");
    }
    if (!program() || program()->debug_path || files_.is_from_memory(loaded_[0].handle)) {
        return;
    }
    const Module &program = *loaded_[0].module;
    for (char **given = inferior_.options().symbols; *given; given++) {
        if (g_file_test(*given, G_FILE_TEST_IS_REGULAR)) {
            inferior_.warn("%s is not the debug info of %s: it comes from another build", *given,
                           program.path);
        }
    }
    char **environment = inferior_.setup.launch->environment;
    inferior_.warn("%s has no debug info: %s", program.path,
                   environment && g_environ_getenv(environment, "CARGO")
                       ? "set debug = true in its Cargo profile"
                       : "build it with -g, or give --symbols");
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
