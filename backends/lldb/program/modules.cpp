#include "lldb/program/modules.h"

#include "base/intern.h"
#include "base/root.h"
#include "lldb/lldb_target.h"
#include "lldb/program/source_paths.h"

#include <lldb/API/SBCompileUnit.h>
#include <lldb/API/SBSection.h>
#include <lldb/API/SBSymbol.h>
#include <unistd.h>

namespace ltui {
namespace {

constexpr const char *SYSTEM_DEBUG_FOLDER = "/usr/lib/debug";
constexpr int FIRST_LLDB_FOR_SPLIT_FUNCTIONS = 21;

bool is_system_library(std::string_view name) {
    for (const char *prefix :
         {"ld-linux", "ld-musl", "[vdso]", "linux-vdso", "libc.so", "libm.so", "libdl.so",
          "librt.so", "libpthread.so", "libgcc_s.so", "libstdc++.so", "libc++.so", "libc++abi.so",
          "libunwind.so", "libatomic.so"}) {
        if (name.starts_with(prefix)) {
            return true;
        }
    }
    return false;
}

/* Where a folder of debug info may hold a module's. */
std::vector<std::string> places_in(const std::string &folder, const lldb::SBModule &module) {
    std::string path = path_of(module.GetPlatformFileSpec());
    std::string name(view(module.GetPlatformFileSpec().GetFilename()));
    std::vector<std::string> places = {folder + "/" + name + ".debug", folder + "/" + name,
                                       folder + path + ".debug"};
    std::string id;
    for (char digit : view(module.GetUUIDString())) {
        if (digit != '-') {
            id += g_ascii_tolower(digit);
        }
    }
    if (id.size() > 2) {
        places.push_back(folder + "/.build-id/" + id.insert(2, "/") + ".debug");
    }
    return places;
}

bool describes(const std::string &path, const Module &module) {
    g_autoptr(Elf) candidate = elf_file_open(path.c_str());
    g_autoptr(Elf) own = candidate ? elf_file_open(module.file) : nullptr;
    if (const Elf_Data *id = section_contents(own, ".note.gnu.build-id")) {
        const Elf_Data *other = section_contents(candidate, ".note.gnu.build-id");
        return other && other->d_size == id->d_size &&
               memcmp(other->d_buf, id->d_buf, id->d_size) == 0;
    }
    GElf_Shdr code, described;
    return section_named(own, ".text", &code) && section_named(candidate, ".text", &described) &&
           code.sh_addr == described.sh_addr && code.sh_size == described.sh_size;
}

/* A static link brings gcc's runtime along, which no flag of the user's changes. */
bool is_programmers(const lldb::SBCompileUnit &unit) {
    return unit.IsValid() &&
           !matches(R"((^|/)(libstdc\+\+-v3|libgcc)/)", path_of(unit.GetFileSpec()).c_str());
}

Address bias_of(const Inferior &inferior, const lldb::SBModule &module) {
    return module_start(inferior, module) - module.GetObjectFileHeaderAddress().GetFileAddress();
}

bool is_code(lldb::SBSymbol &symbol) {
    lldb::SymbolType type = symbol.GetType();
    return type == lldb::eSymbolTypeCode || type == lldb::eSymbolTypeResolver;
}

/* Many times faster than through the SB API. False if the file has no full symbol table. */
bool visit_symbol_table(Elf *elf, Address bias, SymbolVisitor *visit, void *payload) {
    Elf_Scn *section = nullptr;
    GElf_Shdr header = {};
    while (header.sh_type != SHT_SYMTAB && (section = elf_nextscn(elf, section))) {
        gelf_getshdr(section, &header);
    }
    Elf_Data *table = elf_getdata(section, nullptr);
    GElf_Sym symbol;
    for (int i = 0; gelf_getsym(table, i, &symbol); i++) {
        if (GELF_ST_TYPE(symbol.st_info) == STT_FUNC && symbol.st_shndx != SHN_UNDEF) {
            if (const char *name = elf_strptr(elf, header.sh_link, symbol.st_name)) {
                visit(payload, name, symbol.st_value + bias, symbol.st_size);
            }
        }
    }
    return table != nullptr;
}

} // namespace

const char *linkage_name(const lldb::SBSymbol &symbol) {
    const char *mangled = symbol.GetMangledName();
    return mangled ? mangled : symbol.GetName();
}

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

Modules::Record *Modules::known(const lldb::SBModule &handle) {
    auto found = std::ranges::find_if(
        loaded_, [&](const Record *record) { return record->handle == handle; });
    return found != loaded_.end() && (*found)->bias == bias_of(inferior_, handle) ? *found
                                                                                  : nullptr;
}

bool Modules::refresh() {
    std::vector<lldb::SBModule> fresh = listed();
    std::erase_if(fresh, [&](const lldb::SBModule &handle) { return known(handle); });
    files_.correct(fresh);

    std::vector<Record *> loaded;
    bool changed = false;
    lldb::SBModule program = files_.program();
    for (const lldb::SBModule &handle : listed()) {
        Record *record = known(handle) ?: add(handle);
        record->is_program = handle == program;
        changed |= note_debug_info(*record);
        loaded.insert(record->is_program ? loaded.begin() : loaded.end(), record);
    }
    changed |= loaded != loaded_;
    loaded_ = std::move(loaded);
    generation_ += changed;
    return changed;
}

Modules::Record *Modules::add(lldb::SBModule handle) {
    Record &record = records_.emplace_back();
    Address bias = bias_of(inferior_, handle);
    record.handle = handle;
    record.path = ::intern(path_of(handle.GetPlatformFileSpec()).c_str());
    record.file = ::intern(path_of(handle.GetFileSpec()).c_str());
    record.bias = bias;
    record.is_system = is_system_library(view(handle.GetPlatformFileSpec().GetFilename()));
    record.lacks_code = files_.is_from_memory(handle) && !handle.FindSection(".text").IsValid();
    for (size_t i = 0, count = handle.GetNumSections(); i < count; i++) {
        lldb::SBSection segment = handle.GetSectionAtIndex(i);
        if (segment.GetPermissions() & lldb::ePermissionsExecutable) {
            Address start = segment.GetFileAddress() + bias;
            record.code_start = std::min(record.code_start, start);
            record.code_end = std::max(record.code_end, start + segment.GetByteSize());
        }
    }
    if (!note_debug_info(record) && !record.is_system) {
        find_debug_file(record);
    }
    if (record.debug_path && !view(record.debug_path).starts_with(SYSTEM_DEBUG_FOLDER)) {
        warn_of_split_functions(record);
    }
    return &record;
}

/* An older LLDB takes a function's cold part for its start, and so finds no unwind table. */
void Modules::warn_of_split_functions(Record &record) {
    if (g_ascii_strtoll(lldb_version(), nullptr, 10) >= FIRST_LLDB_FOR_SPLIT_FUNCTIONS) {
        return;
    }
    std::vector<Address> cold_parts;
    auto collect = [](void *list, const char *name, Address start, uint64_t) {
        if (view(name).ends_with(".cold")) {
            static_cast<std::vector<Address> *>(list)->push_back(start);
        }
    };
    each_symbol(&record, collect, &cold_parts);
    if (std::ranges::any_of(cold_parts, [&](Address start) {
            return is_programmers(inferior_.target.ResolveLoadAddress(start).GetCompileUnit());
        })) {
        inferior_.warn("LLDB %s loses or misreads the callers of the functions that gcc split in "
                       "%s: use LLDB %d, or build with -fno-reorder-blocks-and-partition",
                       lldb_version(), record.path, FIRST_LLDB_FOR_SPLIT_FUNCTIONS);
    }
}

/* True if the module has debug info now, and had none before. */
bool Modules::note_debug_info(Record &record) {
    if (record.debug_path || !record.handle.FindSection(".debug_info").IsValid()) {
        return false;
    }
    record.debug_path = ::intern(path_of(record.handle.GetSymbolFileSpec()).c_str());
    record.symbol_indices.clear();
    generation_++;
    return true;
}

bool Modules::find_debug_file(Record &record) {
    std::vector<std::string> candidates;
    auto search = [&](const std::string &folder) {
        for (std::string &place : places_in(folder, record.handle)) {
            candidates.push_back(std::move(place));
        }
    };
    for (char **given = inferior_.options().symbols; *given; given++) {
        if (g_file_test(*given, G_FILE_TEST_IS_DIR)) {
            search(*given);
        } else {
            candidates.emplace_back(*given);
        }
    }
    /* LLDB has looked beside the file, but by the name under which it reads that. */
    std::vector<std::string> inside = places_in(SYSTEM_DEBUG_FOLDER, record.handle);
    if (view(record.file) != record.path) {
        g_autofree char *folder = g_path_get_dirname(record.path);
        std::ranges::copy(places_in(folder, record.handle), std::back_inserter(inside));
        std::ranges::copy(places_in(folder + std::string("/.debug"), record.handle),
                          std::back_inserter(inside));
    }
    for (const std::string &path : inside) {
        if (g_autofree char *found =
                root_resolve(inferior_.options().source_map.root, path.c_str())) {
            candidates.emplace_back(found);
        }
    }
    search(SYSTEM_DEBUG_FOLDER);
    return std::ranges::any_of(candidates, [&](const std::string &path) {
        return describes(path, record) && add_debug_file(record, path);
    });
}

bool Modules::add_debug_file(Record &record, const std::string &path) {
    g_autofree char *absolute = g_canonicalize_filename(path.c_str(), nullptr);
    inferior_.engine.run("target symbols add --shlib " + quoted(record.file) + " " +
                         quoted(absolute));
    /* The sections of a whole copy take the place of the module's, and have no address yet. */
    if (module_start(inferior_, record.handle) == LLDB_INVALID_ADDRESS) {
        inferior_.target.SetModuleLoadAddress(record.handle, uint64_t{record.bias});
    }
    return note_debug_info(record);
}

bool Modules::load_symbols(const NativeFrame *frame) {
    for (Record *record : loaded_) {
        if (record->is_system && !record->debug_path && view(frame->module) == record->path) {
            return find_debug_file(*record);
        }
    }
    return false;
}

void Modules::warn_of_missing_debug_info() {
    for (char **given = inferior_.options().symbols; *given; given++) {
        if (access(*given, R_OK) != 0) {
            inferior_.warn("cannot open %s: %s", *given, g_strerror(errno));
        }
    }
    if (!program()) {
        inferior_.warn("the program's file is not to be found: name a copy of it");
    }
    if (!program() || program()->debug_path || files_.is_from_memory(loaded_[0]->handle)) {
        return;
    }
    const Record &program = *loaded_[0];
    for (char **given = inferior_.options().symbols; *given; given++) {
        if (g_file_test(*given, G_FILE_TEST_IS_REGULAR)) {
            inferior_.warn("%s is not the debug info of %s: it comes from another build", *given,
                           program.path);
        }
    }
    inferior_.warn("%s has no debug info: build it with -g, or give --symbols", program.path);
}

const Module *Modules::find(const lldb::SBModule &handle) {
    auto found = std::ranges::find_if(
        loaded_, [&](const Record *record) { return record->handle == handle; });
    return found != loaded_.end() ? *found : nullptr;
}

lldb::SBModule Modules::handle(const Module *module) const {
    return static_cast<const Record *>(module)->handle;
}

bool Modules::overlaps_code(Address start, size_t size) const {
    return std::ranges::any_of(loaded_, [&](const Record *record) {
        return start < record->code_end && start + size > record->code_start;
    });
}

void Modules::list(GPtrArray *modules) {
    for (Record *record : loaded_) {
        g_ptr_array_add(modules, static_cast<Module *>(record));
    }
}

void Modules::each_symbol(const Module *module, SymbolVisitor *visit, void *payload) {
    const char *path = module->debug_path ?: module->file;
    std::shared_ptr<Elf> &file = symbol_tables_[{module, path}];
    file = file ? file : std::shared_ptr<Elf>(elf_file_open(path), elf_end);
    if (visit_symbol_table(file.get(), module->bias, visit, payload)) {
        return;
    }
    lldb::SBModule owner = handle(module);
    for (size_t i = 0, count = owner.GetNumSymbols(); i < count; i++) {
        lldb::SBSymbol symbol = owner.GetSymbolAtIndex(i);
        if (is_code(symbol) && !symbol.IsSynthetic()) {
            if (const char *name = linkage_name(symbol)) {
                Address start = symbol.GetStartAddress().GetFileAddress() + module->bias;
                visit(payload, name, start, symbol.GetSize());
            }
        }
    }
}

const Symbol *Modules::intern(lldb::SBSymbol symbol) {
    lldb::SBAddress address = symbol.GetStartAddress();
    Address start = inferior_.load_address(address);
    const char *name = linkage_name(symbol);
    if (!name || start == LLDB_INVALID_ADDRESS) {
        return nullptr;
    }
    Symbol &known = symbols_[{start, name}];
    known = {name, start, symbol.GetSize(), is_code(symbol), find(address.GetModule())};
    return known.module ? &known : nullptr;
}

const Symbol *Modules::symbol_at(Address address) {
    return intern(inferior_.target.ResolveLoadAddress(address).GetSymbol());
}

void Modules::index_symbols(Record &record) {
    size_t count = record.handle.GetNumSymbols();
    record.symbol_indices.reserve(count);
    for (uint32_t i = 0; i < count; i++) {
        lldb::SBSymbol symbol = record.handle.GetSymbolAtIndex(i);
        if (is_code(symbol) || symbol.GetType() == lldb::eSymbolTypeData) {
            record.symbol_indices.emplace(view(linkage_name(symbol)), i);
        }
    }
}

const Symbol *Modules::find_symbol(const char *name) {
    for (Record *record : loaded_) {
        if (record->symbol_indices.empty()) {
            index_symbols(*record);
        }
        auto found = record->symbol_indices.find(name);
        if (found != record->symbol_indices.end()) {
            return intern(record->handle.GetSymbolAtIndex(found->second));
        }
    }
    return nullptr;
}

} // namespace ltui
