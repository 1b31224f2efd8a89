#include "program/stacks/call_sites.h"

#include "program/stacks/location.h"

#include <string.h>

enum {
    CHAIN_LIMIT = 16,
    VISIT_LIMIT = 256, /* functions, in one search */
};

typedef struct {
    Program *program;
    Address goal;
    Address functions[CHAIN_LIMIT]; /* those on the way */
    Address jumps[CHAIN_LIMIT];
    uint32_t visits;
    uint32_t found; /* how many chains */
    GArray *chain;  /* the first of them */
} Search;

static bool is_call_site(Dwarf_Die *die) {
    return dwarf_tag(die) == DW_TAG_call_site || dwarf_tag(die) == DW_TAG_GNU_call_site;
}

/* For a jump, clang gives the instruction's own address. */
static Address return_address_of(const Module *module, Dwarf_Die *site) {
    Dwarf_Attribute attribute;
    Dwarf_Addr address = 0;
    if (dwarf_formaddr(dwarf_attr(site, DW_AT_call_return_pc, &attribute), &address) != 0 &&
        dwarf_lowpc(site, &address) != 0 &&
        dwarf_formaddr(dwarf_attr(site, DW_AT_call_pc, &attribute), &address) == 0) {
        address++;
    }
    return address + module->bias;
}

/* The one that returns to that address; or with 0, each tail call. */
static void find_sites(const Module *module, Dwarf_Die *scope, Address wanted, int depth,
                       GArray *sites) {
    FOR_EACH_CHILD(child, scope) {
        int tag = dwarf_tag(&child);
        if (is_call_site(&child)) {
            bool is_wanted = wanted ? return_address_of(module, &child) == wanted
                                    : dwarf_hasattr(&child, DW_AT_call_tail_call) ||
                                          dwarf_hasattr(&child, DW_AT_GNU_tail_call);
            g_array_append_vals(sites, &child, is_wanted);
        } else if ((tag == DW_TAG_lexical_block || tag == DW_TAG_inlined_subroutine) &&
                   depth < DIE_DEPTH_LIMIT) {
            find_sites(module, &child, wanted, depth + 1, sites);
        }
    }
}

static bool site_of_call(const Frame *caller, Dwarf_Die *site) {
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die function;
    if (frame_function(caller, &function)) {
        find_sites(caller->module, &function, caller->registers.pc, 0, sites);
    }
    *site = sites->len ? g_array_index(sites, Dwarf_Die, 0) : (Dwarf_Die){0};
    return sites->len > 0;
}

/* Where the function that it names begins; 0 for a call through a pointer. */
static Address callee_of(Program *program, const Module *module, Dwarf_Die *site) {
    Dwarf_Attribute attribute;
    Dwarf_Die callee;
    if (!dwarf_formref_die(dwarf_attr(site, DW_AT_call_origin, &attribute), &callee) &&
        !dwarf_formref_die(dwarf_attr(site, DW_AT_abstract_origin, &attribute), &callee)) {
        return 0;
    }
    if (die_entry(&callee)) {
        return die_entry(&callee) + module->bias;
    }
    const char *name =
        die_linkage_name(&callee) ? die_linkage_name(&callee) : dwarf_diename(&callee);
    const Symbol *symbol = name ? symbols_named(module_symbols(module), name) : NULL;
    symbol = symbol || !name ? symbol : program_find_symbol(program, name);
    return symbol ? symbol->start : 0;
}

static Address entry_of(const Frame *frame) {
    Dwarf_Die function;
    if (frame_function(frame, &function)) {
        return die_entry(&function) + frame->module->bias;
    }
    const Symbol *symbol = program_symbol_at(frame->program, frame->site);
    return symbol ? symbol->start : 0;
}

/* Follows each tail call of the function that begins there. */
static void search_from(Search *search, Address function, uint32_t depth) {
    const Module *module = program_module_at(search->program, function);
    DebugInfo *info = module_debug_info(module);
    g_autoptr(GArray) sites = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die die;
    if (depth == CHAIN_LIMIT || ++search->visits > VISIT_LIMIT) {
        search->found += 2;
        return;
    }
    if (info && units_function_at(info, function - module->bias, &die)) {
        find_sites(module, &die, 0, 0, sites);
    }
    search->functions[depth] = function;
    for (guint i = 0; i < sites->len && search->found < 2; i++) {
        Dwarf_Die *site = &g_array_index(sites, Dwarf_Die, i);
        Address callee = callee_of(search->program, module, site);
        bool is_new = callee != 0;
        for (uint32_t j = 0; j <= depth; j++) {
            is_new &= search->functions[j] != callee;
        }
        search->jumps[depth] = return_address_of(module, site);
        if (callee == search->goal && search->found++ == 0) {
            for (uint32_t j = depth + 1; j-- > 0;) {
                g_array_append_val(search->chain, search->jumps[j]);
            }
        } else if (is_new && callee != search->goal) {
            search_from(search, callee, depth + 1);
        }
    }
}

static Search search_chains(Program *program, Address from, Address goal) {
    Search search = {program, goal, .chain = g_array_new(FALSE, FALSE, sizeof(Address))};
    if (from && goal) {
        search_from(&search, from, 0);
    }
    return search;
}

static guint hash_pair(const void *key) {
    const Address *pair = key;
    return (guint)(pair[0] * 31 + pair[1]);
}

static gboolean equal_pairs(const void *left, const void *right) {
    return memcmp(left, right, 2 * sizeof(Address)) == 0;
}

const GArray *call_sites_tail_calls(const Frame *frame, const Frame *caller) {
    Program *program = frame->program;
    if (!program->tail_calls) {
        program->tail_calls =
            g_hash_table_new_full(hash_pair, equal_pairs, g_free, (GDestroyNotify)g_array_unref);
    }
    Address key[] = {frame->site, caller->site};
    GArray *chain = g_hash_table_lookup(program->tail_calls, key);
    if (!chain) {
        Dwarf_Die site;
        Address called =
            site_of_call(caller, &site) ? callee_of(program, caller->module, &site) : 0;
        Address goal = called ? entry_of(frame) : 0;
        Search search = search_chains(program, called == goal ? 0 : called, goal);
        chain = g_array_set_size(search.chain, search.found == 1 ? search.chain->len : 0);
        g_hash_table_insert(program->tail_calls, g_memdup2(key, sizeof key), chain);
    }
    return chain;
}

static bool read_attribute(Dwarf_Die *die, unsigned standard, unsigned gnu,
                           Dwarf_Attribute *attribute) {
    return dwarf_attr(die, standard, attribute) || dwarf_attr(die, gnu, attribute);
}

/* Whether that call began the frame, with no tail call since. */
static bool began(const Frame *frame, const Frame *caller, Dwarf_Die *site) {
    Address entry = entry_of(frame);
    Address called = callee_of(frame->program, caller->module, site);
    Dwarf_Attribute target;
    Dwarf_Op *operations = NULL;
    size_t count = 0;
    if (!called && read_attribute(site, DW_AT_call_target, DW_AT_GNU_call_site_target, &target) &&
        dwarf_getlocation(&target, &operations, &count) == 0 &&
        !location_number(&(LocationContext){caller, &target}, operations, count, false, &called)) {
        return false;
    }
    Search circles = search_chains(frame->program, called == entry ? entry : 0, entry);
    g_array_unref(circles.chain);
    return called == entry && circles.found == 0;
}

bool call_sites_argument(const Frame *frame, const Frame *caller, uint64_t number,
                         Dwarf_Attribute *value) {
    Dwarf_Die site;
    if (!site_of_call(caller, &site) || !began(frame, caller, &site)) {
        return false;
    }
    FOR_EACH_CHILD(parameter, &site) {
        Dwarf_Op *operations = NULL;
        size_t count = 0;
        dwarf_getlocation(dwarf_attr(&parameter, DW_AT_location, value), &operations, &count);
        if (location_register(operations, count) == (int)number) {
            return read_attribute(&parameter, DW_AT_call_value, DW_AT_GNU_call_site_value, value);
        }
    }
    return false;
}
