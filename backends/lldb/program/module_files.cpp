#include "lldb/program/module_files.h"

#include "base/root.h"
#include "model/process.h"
#include "program/files/memory_image.h"
#include "target/module_warnings.h"

#include <lldb/API/SBModuleSpec.h>
#include <sys/uio.h>
#include <unistd.h>

namespace ltui {
namespace {

constexpr Address SMALLEST_PAGE = 4096;

std::string path_of_descriptor(int descriptor) {
    return "/proc/" + std::to_string(getpid()) + "/fd/" + std::to_string(descriptor);
}

} // namespace

Address module_start(const Inferior &inferior, const lldb::SBModule &module) {
    return inferior.load_address(module.GetObjectFileHeaderAddress());
}

ModuleFiles::~ModuleFiles() {
    platform_.SetLocateModuleCallback(nullptr, nullptr);
    foreign_platform_.SetLocateModuleCallback(nullptr, nullptr);
    for (auto &[place, descriptor] : images_) {
        close(descriptor);
    }
}

int ModuleFiles::pid() const {
    int wanted = inferior_.options().process_id;
    return inferior_.local_pid == 0 && wanted ? process_live_thread(wanted)
                                              : inferior_.live_thread();
}

bool ModuleFiles::read(void *payload, Address address, void *buffer, size_t size) {
    auto *self = static_cast<ModuleFiles *>(payload);
    iovec here = {buffer, size};
    iovec there = {reinterpret_cast<void *>(address), size};
    lldb::SBError failure;
    int pid = self->pid();
    return (pid && process_vm_readv(pid, &here, 1, &there, 1, 0) == ssize_t(size)) ||
           self->inferior_.process.ReadMemory(address, buffer, size, failure) == size;
}

std::span<const Mapping> ModuleFiles::mappings() {
    if (!arena_) {
        arena_.reset(arena_new());
        g_autoptr(GArray) list = g_array_new(false, false, sizeof(Mapping));
        if (const char *core = inferior_.options().core) {
            mappings_of_core(core, arena_.get(), list);
        } else if (int id = pid()) {
            mappings_of_process(id, arena_.get(), list);
        }
        mappings_ = {static_cast<const Mapping *>(arena_elements(arena_.get(), list)), list->len};
    }
    return mappings_;
}

const Mapping *ModuleFiles::mapping_at(Address start) {
    auto found = std::ranges::find_if(
        mappings(), [&](const Mapping &each) { return each.start <= start && start < each.end; });
    return found != mappings_.end() ? &*found : nullptr;
}

/* Empty where there is no file, and no header in memory either. */
std::string ModuleFiles::file_of(const Mapping &mapping) {
    if (g_autofree char *path =
            mapping_find_file(&mapping, &memory_, pid(), &inferior_.options())) {
        return path;
    }
    return image_of(mapping.start, mapping.path);
}

std::string ModuleFiles::image_of(Address start, const std::string &name) {
    auto [image, is_new] = images_.try_emplace({start, name}, -1);
    if (is_new) {
        image->second = memory_image_create(&memory_, start);
    }
    return image->second < 0 ? "" : path_of_descriptor(image->second);
}

std::string ModuleFiles::readable_file(const lldb::SBModule &module) {
    std::string path = path_of(module.GetFileSpec());
    return path.starts_with('/') && access(path.c_str(), R_OK) == 0
               ? path
               : image_of(module_start(inferior_, module), path);
}

bool ModuleFiles::is_from_memory(const lldb::SBModule &module) const {
    std::string path = path_of(module.GetFileSpec());
    return std::ranges::any_of(
        images_, [&](const auto &image) { return path == path_of_descriptor(image.second); });
}

void ModuleFiles::prepare() {
    for (const Mapping &mapping : pid() ? mappings() : std::span<const Mapping>()) {
        if (mapping.deleted && mapping.has_segments) {
            deleted_[mapping.path] = file_of(mapping);
        }
    }
    platform_ = inferior_.engine.debugger().GetSelectedPlatform();
    platform_.SetLocateModuleCallback(locate, this);
    if (inferior_.options().core || inferior_.options().remote) {
        /* LLDB only chooses among those that have been selected, or else makes its own. */
        foreign_platform_ = lldb::SBPlatform("remote-linux");
        foreign_platform_.SetLocateModuleCallback(locate, this);
        inferior_.engine.debugger().SetSelectedPlatform(foreign_platform_);
        inferior_.engine.debugger().SetSelectedPlatform(platform_);
    }
}

lldb::SBError ModuleFiles::locate(void *payload, const lldb::SBModuleSpec &wanted,
                                  lldb::SBFileSpec &file, lldb::SBFileSpec &) {
    auto *self = static_cast<ModuleFiles *>(payload);
    const char *root = self->inferior_.options().source_map.root;
    std::string name = path_of(lldb::SBModuleSpec(wanted).GetFileSpec());
    g_autofree char *found = name.starts_with('/') ? root_resolve(root, name.c_str()) : nullptr;
    g_autofree char *real = found ? realpath(found, nullptr) : nullptr;
    std::lock_guard lock(self->mutex_);
    auto deleted = self->deleted_.find(real ?: name);
    std::string path = deleted != self->deleted_.end() ? deleted->second : found ?: name;
    lldb::SBError outcome;
    if (path == name) {
        outcome.SetErrorString("look as usual");
    }
    file = lldb::SBFileSpec(path.c_str(), false);
    return outcome;
}

bool ModuleFiles::is_mapped(const lldb::SBModule &module, Address start) {
    std::string path = path_of(module.GetFileSpec());
    if (is_from_memory(module) || path == "[vdso]") {
        return true;
    }
    g_autoptr(Elf) elf = elf_file_open(path.c_str());
    /* LLDB places a program by its entry point, so another one seldom starts on a page. */
    switch (start % SMALLEST_PAGE == 0 ? elf_file_match(elf, &memory_, start) : FILE_MATCH_NONE) {
    case FILE_MATCH_NONE:
        return !elf && !path.starts_with('/') && !mapping_at(start);
    case FILE_MATCH_UNREADABLE:
        return mappings().empty() || mapping_at(start);
    case FILE_MATCH_LAYOUT:
        return !pid() || !mapping_at(start) ||
               is_same_file(path.c_str(), file_of(*mapping_at(start)).c_str());
    default:
        return true;
    }
}

lldb::SBModule ModuleFiles::add(const Mapping &mapping, const std::string &name) {
    std::string path = file_of(mapping);
    g_autoptr(Elf) elf = elf_file_open(path.c_str());
    if (!elf) {
        return {};
    }
    lldb::SBModuleSpec spec;
    spec.SetFileSpec(lldb::SBFileSpec(path.c_str(), false));
    lldb::SBModule module(spec);
    /* By this name LLDB finds it again when it is unloaded. */
    module.SetPlatformFileSpec(lldb::SBFileSpec(name.c_str(), false));
    inferior_.target.AddModule(module);
    inferior_.target.SetModuleLoadAddress(module, uint64_t{mapping.start - elf_file_base(elf)});
    warn_of_lack(module);
    return module;
}

void ModuleFiles::warn_of_lack(const lldb::SBModule &module) {
    if (is_from_memory(module)) {
        warn_of_lost_file(&inferior_.setup, path_of(module.GetPlatformFileSpec()).c_str(),
                          pid() != 0);
    }
}

void ModuleFiles::replace(const lldb::SBModule &module, Address start) {
    const Options &options = inferior_.options();
    std::string name = path_of(module.GetPlatformFileSpec());
    bool is_program = module == program();
    inferior_.target.ClearModuleLoadAddress(module);
    inferior_.target.RemoveModule(module);
    if (is_program && options.program && options.entry != ENTRY_LAUNCH) {
        warn_of_wrong_program(&inferior_.setup);
    }
    const Mapping *known = mapping_at(start);
    Mapping mapping = known ? *known : Mapping{.path = name.c_str()};
    mapping.start = start;
    lldb::SBModule right =
        start % SMALLEST_PAGE != 0 || (known && known->start != start && is_program)
            ? lldb::SBModule()
            : add(mapping, is_program ? mapping.path : name);
    if (is_program) {
        program_ = right;
        lacks_program_ = !right.IsValid();
    }
}

/* LLDB leaves out what it finds no file for, and all of them where it finds no loader's list. */
void ModuleFiles::add_missing() {
    lacks_program_ |= !program().IsValid();
    for (const Mapping &mapping : mappings()) {
        if (mapping.has_segments &&
            !inferior_.target.ResolveLoadAddress(mapping.start).GetModule().IsValid() &&
            !inferior_.target.ResolveLoadAddress(mapping.end - 1).GetModule().IsValid()) {
            lldb::SBModule added = add(mapping, mapping.path);
            if (added.IsValid() && std::exchange(lacks_program_, false)) {
                program_ = added;
            }
        }
    }
}

void ModuleFiles::correct(const std::vector<lldb::SBModule> &modules) {
    arena_.reset();
    const Options &options = inferior_.options();
    auto is_given = [&](const lldb::SBModule &module) {
        return is_same_file(path_of(module.GetFileSpec()).c_str(), options.program);
    };
    /* A minidump has build ids, by which LLDB may have passed the program over already. */
    if (is_first_ && options.core && std::ranges::none_of(modules, is_given)) {
        warn_of_wrong_program(&inferior_.setup);
    }
    for (const lldb::SBModule &module : modules) {
        if (Address start = module_start(inferior_, module); !is_mapped(module, start)) {
            replace(module, start);
        } else {
            warn_of_lack(module);
        }
    }
    if (std::exchange(is_first_, false) && inferior_.options().entry != ENTRY_LAUNCH) {
        add_missing();
        std::lock_guard lock(mutex_);
        deleted_.clear();
    }
}

lldb::SBModule ModuleFiles::program() {
    if (lacks_program_) {
        return {};
    }
    /* After an exec it is no longer loaded. */
    return module_start(inferior_, program_) != LLDB_INVALID_ADDRESS
               ? program_
               : inferior_.target.GetModuleAtIndex(0);
}

} // namespace ltui
