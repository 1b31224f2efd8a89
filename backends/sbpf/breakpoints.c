#include "sbpf/breakpoints.h"

#include "base/intern.h"
#include "program/demangle.h"
#include "sbpf/vm.h"

typedef struct {
    TargetBreakpointId id;
    BreakpointSpec spec; /* its subject is interned */
    const Executable *only_in;
    uint32_t hits;
    GHashTable *addresses; /* Executable -> GArray */
} Entry;

struct VmBreakpoints {
    GPtrArray *entries;
    TargetBreakpointId last_id;
    uint64_t edition;
};

static void entry_free(void *data) {
    Entry *entry = data;
    g_hash_table_unref(entry->addresses);
    g_free(entry);
}

VmBreakpoints *vm_breakpoints_new(void) {
    VmBreakpoints *breakpoints = g_new0(VmBreakpoints, 1);
    breakpoints->entries = g_ptr_array_new_with_free_func(entry_free);
    return breakpoints;
}

void vm_breakpoints_free(VmBreakpoints *breakpoints) {
    g_ptr_array_unref(breakpoints->entries);
    g_free(breakpoints);
}

static Entry *find_entry(const VmBreakpoints *breakpoints, TargetBreakpointId id) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        if (entry->id == id) {
            return entry;
        }
    }
    g_error("no SBPF breakpoint has the id %u", id);
}

TargetBreakpointId vm_breakpoints_insert(VmBreakpoints *breakpoints, const BreakpointSpec *spec,
                                         const Executable *current) {
    Entry *entry = g_new(Entry, 1);
    *entry = (Entry){
        .id = ++breakpoints->last_id,
        .spec = *spec,
        .only_in = spec->kind == BREAK_AT_ADDRESS ? current : NULL,
        .addresses = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref),
    };
    entry->spec.subject = intern(spec->subject);
    g_ptr_array_add(breakpoints->entries, entry);
    breakpoints->edition++;
    return entry->id;
}

void vm_breakpoints_update(VmBreakpoints *breakpoints, TargetBreakpointId id,
                           const BreakpointSpec *spec) {
    Entry *entry = find_entry(breakpoints, id);
    entry->spec.disabled = spec->disabled;
    entry->spec.ignore_count = spec->ignore_count;
    breakpoints->edition++;
}

void vm_breakpoints_remove(VmBreakpoints *breakpoints, TargetBreakpointId id) {
    g_ptr_array_remove(breakpoints->entries, find_entry(breakpoints, id));
    breakpoints->edition++;
}

uint64_t vm_breakpoints_edition(const VmBreakpoints *breakpoints) {
    return breakpoints->edition;
}

bool vm_breakpoints_any_enabled(const VmBreakpoints *breakpoints) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        if (!((const Entry *)breakpoints->entries->pdata[i])->spec.disabled) {
            return true;
        }
    }
    return false;
}

typedef struct {
    const char *name;
    Address bias;
    GArray *addresses;
} SymbolSearch;

static void note_symbol(void *payload, const char *symbol, Address start,
                        G_GNUC_UNUSED uint64_t size) {
    const SymbolSearch *search = payload;
    g_autofree char *name = demangled_name(symbol);
    start -= search->bias;
    g_array_append_vals(search->addresses, &start,
                        g_str_equal(symbol, search->name) ||
                            function_name_matches(name, search->name));
}

static void find_syscalls(const Code *code, const char *name, GArray *addresses) {
    FOR_EACH_OPERATION(operation, code, code_start(code), code_end(code)) {
        if (operation.syscall == name) {
            g_array_append_val(addresses, operation.address);
        }
    }
}

static void find_function(const Executable *program, const char *name, GArray *addresses) {
    if (module_debug_info(program->module)) {
        debug_info_find_function(module_debug_info(program->module), name, addresses);
    }
    if (addresses->len == 0 && program->module) {
        module_each_symbol(program->module, note_symbol,
                           &(SymbolSearch){name, program->module->bias, addresses});
    }
    if (addresses->len == 0) {
        find_syscalls(program->code, name, addresses);
    }
}

static const GArray *addresses_in(Entry *entry, const Executable *program) {
    GArray *addresses = g_hash_table_lookup(entry->addresses, program);
    if (addresses) {
        return addresses;
    }
    addresses = g_array_new(FALSE, FALSE, sizeof(Address));
    const BreakpointSpec *spec = &entry->spec;
    if (spec->kind == BREAK_AT_ADDRESS && (!entry->only_in || entry->only_in == program)) {
        g_array_append_val(addresses, spec->address);
    } else if (spec->kind == BREAK_AT_FUNCTION) {
        find_function(program, spec->subject, addresses);
    } else if (spec->kind == BREAK_AT_LINE && module_debug_info(program->module)) {
        debug_info_find_line(module_debug_info(program->module), spec->subject, spec->line,
                             addresses);
    }
    g_hash_table_insert(entry->addresses, (void *)program, addresses);
    return addresses;
}

const GArray *vm_breakpoints_addresses(VmBreakpoints *breakpoints, TargetBreakpointId id,
                                       const Executable *program) {
    return addresses_in(find_entry(breakpoints, id), program);
}

void vm_breakpoints_add_traps(VmBreakpoints *breakpoints, const Executable *program,
                              GHashTable *traps) {
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        const GArray *addresses = addresses_in(entry, program);
        for (guint k = 0; k < addresses->len && !entry->spec.disabled; k++) {
            g_hash_table_add(traps, GSIZE_TO_POINTER(g_array_index(addresses, Address, k)));
        }
    }
}

static bool stops_at(Entry *entry, const Executable *program, Address address) {
    const GArray *addresses = addresses_in(entry, program);
    for (guint i = 0; i < addresses->len; i++) {
        if (g_array_index(addresses, Address, i) == address) {
            return !entry->spec.disabled;
        }
    }
    return false;
}

bool vm_breakpoints_hit(VmBreakpoints *breakpoints, const Executable *program, Address address,
                        const TargetSetup *setup, GArray *hits) {
    bool counts = false;
    for (guint i = 0; i < breakpoints->entries->len; i++) {
        Entry *entry = breakpoints->entries->pdata[i];
        Hit hit = {VM_THREAD, entry->id};
        if (stops_at(entry, program, address) && !setup->is_false(setup->payload, &hit)) {
            g_array_append_val(hits, hit);
            counts |= ++entry->hits > entry->spec.ignore_count;
        }
    }
    return counts;
}
