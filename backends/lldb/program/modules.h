/* The program and its libraries, their symbols, and the debug info that is kept apart from them. */
#pragma once

#include "decode/debuggee.h"
#include "lldb/program/module_files.h"

#include <deque>
#include <lldb/API/SBModule.h>
#include <map>
#include <unordered_map>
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

    /* NULL where it is not known. */
    const Module *program() const {
        return !loaded_.empty() && loaded_[0]->is_program ? loaded_[0] : nullptr;
    }
    /* Whether its code and unwind tables are unknown, as for a library that a core lacks. */
    bool lacks_code(const Module *module) const {
        return static_cast<const Record *>(module)->lacks_code;
    }
    const Module *find(const lldb::SBModule &handle);
    lldb::SBModule handle(const Module *module) const;
    bool overlaps_code(Address start, size_t size) const;
    /* Grows whenever what is known of an address may have changed. */
    uint64_t generation() const {
        return generation_;
    }

    void list(GPtrArray *modules);
    void each_symbol(const Module *module, SymbolVisitor *visit, void *payload);
    const Symbol *symbol_at(Address address);
    const Symbol *find_symbol(const char *name);

private:
    struct Record : Module {
        lldb::SBModule handle;
        Address code_start = UINT64_MAX;
        Address code_end = 0;
        bool lacks_code = false;
        /* LLDB's own index by name would demangle every symbol first. */
        std::unordered_map<std::string_view, uint32_t> symbol_indices;
    };

    std::vector<lldb::SBModule> listed();
    Record *known(const lldb::SBModule &handle);
    Record *add(lldb::SBModule handle);
    void warn_of_split_functions(Record &record);
    bool note_debug_info(Record &record);
    bool find_debug_file(Record &record);
    bool add_debug_file(Record &record, const std::string &path);
    void index_symbols(Record &record);
    const Symbol *intern(lldb::SBSymbol symbol);

    Inferior &inferior_;
    ModuleFiles &files_;
    std::deque<Record> records_; /* unloaded ones too: decoders have borrowed them */
    std::vector<Record *> loaded_;
    std::map<std::pair<Address, const char *>, Symbol> symbols_;
    /* Kept mapped, since decoders borrow the names. */
    std::map<std::pair<const Module *, const char *>, std::shared_ptr<Elf>> symbol_tables_;
    uint32_t listed_count_ = 0;
    uint64_t generation_ = 0;
};

/* As it stands in the ELF file. */
const char *linkage_name(const lldb::SBSymbol &symbol);

} // namespace ltui
