#include "program/files/symbols.h"

#include "base/intern.h"
#include "base/sort.h"
#include "program/files/elf_file.h"

#include <isa-l/crc.h>
#include <string.h>
#include <wchar.h>

enum {
    USUAL_STUB_SIZE = 16,
    HASH_BITS = 22,
};

struct Symbols {
    GArray *all; /* by address, then by rank */
    /* Of their names. To search these costs less than to make a table, for the few that are sought.
     */
    wchar_t *hashes;
};

static uint32_t hash_of(const char *name, size_t length) {
    return crc32_iscsi((unsigned char *)name, (int)length, 0) % (1U << HASH_BITS);
}

/* False for what names no code or data. A debug file's names have their version after an @. */
static bool read_symbol(Dwfl_Module *file, int index, Address bias, Symbol *symbol) {
    GElf_Sym entry;
    GElf_Word section = SHN_UNDEF;
    Elf *elf = NULL;
    const char *name =
        dwfl_module_getsym_info(file, index, &entry, &(GElf_Addr){0}, &section, &elf, NULL);
    if (!name || !*name || *name == '$' || section == SHN_UNDEF || section >= SHN_LORESERVE) {
        return false;
    }
    int type = GELF_ST_TYPE(entry.st_info);
    GElf_Shdr header = {0};
    bool is_label = type == STT_NOTYPE && gelf_getshdr(elf_getscn(elf, section), &header) &&
                    header.sh_flags & SHF_EXECINSTR &&
                    entry.st_value < header.sh_addr + header.sh_size;
    const char *version = strchrnul(name, '@');
    bool is_local = GELF_ST_BIND(entry.st_info) == STB_LOCAL;
    *symbol = (Symbol){
        .name_hash = hash_of(name, (size_t)(version - name)),
        .name = *version ? intern_taken(g_strndup(name, (gsize)(version - name))) : name,
        .start = entry.st_value + bias,
        .size = (uint32_t)MIN(entry.st_size, UINT32_MAX),
        .is_code = type == STT_FUNC || type == STT_GNU_IFUNC || is_label,
        .rank = (entry.st_size > 0) << 3 | !is_local << 2 | (*name != '_') << 1 |
                (GELF_ST_BIND(entry.st_info) == STB_GLOBAL),
    };
    return symbol->is_code || type == STT_OBJECT;
}

/* By the address of each word that the loader fills in, the name of what goes there. */
static void read_imports(Elf *elf, const char *section, GHashTable *imports) {
    GElf_Shdr table = {0};
    Elf_Data *symbols = elf_getdata(section_named(elf, ".dynsym", &table), NULL);
    Elf_Data *relocations = section_contents(elf, section);
    GElf_Rela relocation;
    GElf_Sym symbol;
    for (int i = 0; gelf_getrela(relocations, i, &relocation); i++) {
        int index = (int)GELF_R_SYM(relocation.r_info);
        if (index != 0 && gelf_getsym(symbols, index, &symbol)) {
            g_hash_table_insert(imports, GSIZE_TO_POINTER(relocation.r_offset),
                                elf_strptr(elf, table.sh_link, symbol.st_name));
        }
    }
}

static void add_stubs(GArray *all, Elf *elf, Address bias, const Architecture *architecture) {
    static const char *const sections[] = {".plt", ".plt.sec", ".plt.got"};
    g_autoptr(GHashTable) imports = g_hash_table_new(NULL, NULL);
    read_imports(elf, ".rela.plt", imports);
    read_imports(elf, ".rela.dyn", imports);
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        GElf_Shdr header = {0};
        const Elf_Data *code = elf_getdata(section_named(elf, sections[i], &header), NULL);
        size_t size =
            header.sh_entsize == USUAL_STUB_SIZE / 2 ? header.sh_entsize : USUAL_STUB_SIZE;
        for (size_t at = 0; code && code->d_buf && at + size <= code->d_size; at += size) {
            Address start = header.sh_addr + at;
            Address slot = architecture->stub_slot((uint8_t *)code->d_buf + at, size, start);
            Symbol stub = {start + bias, g_hash_table_lookup(imports, GSIZE_TO_POINTER(slot)),
                           .size = (uint32_t)size, .is_stub = true, .rank = UINT8_MAX};
            if (stub.name) {
                stub.name_hash = hash_of(stub.name, strlen(stub.name));
                g_array_append_val(all, stub);
            }
        }
    }
}

static void sort_symbols(GArray *all) {
    sort_by_first_word(all);
    Symbol *list = (Symbol *)all->data;
    for (guint i = 1; i < all->len; i++) {
        Symbol alias = list[i];
        guint place = i;
        for (;
             place > 0 && list[place - 1].start == alias.start && list[place - 1].rank > alias.rank;
             place--) {
            list[place] = list[place - 1];
        }
        list[place] = alias;
    }
}

Symbols *symbols_read(Dwfl_Module *file, const struct Module *owner, Address bias,
                      const Architecture *architecture) {
    int count = MAX(dwfl_module_getsymtab(file), 0);
    GArray *all = g_array_sized_new(FALSE, FALSE, sizeof(Symbol), (guint)count);
    Symbol symbol;
    for (int i = 1; i < count; i++) {
        g_array_append_vals(all, &symbol, read_symbol(file, i, bias, &symbol));
    }
    if (architecture->stub_slot) {
        add_stubs(all, dwfl_module_getelf(file, &(GElf_Addr){0}), bias, architecture);
    }
    sort_symbols(all);
    /* Assembly may give no size. A label inside a function is then no function of its own. */
    Symbol *list = (Symbol *)all->data;
    guint kept = 0;
    for (guint i = 0; i < all->len; i++) {
        const Symbol *before = kept ? &list[kept - 1] : NULL;
        if (list[i].size == 0 && before && before->start < list[i].start &&
            list[i].start - before->start < before->size) {
            continue;
        }
        if (list[i].size == 0 && list[i].is_code && i + 1 < all->len && list[i + 1].is_code) {
            list[i].size = (uint32_t)(list[i + 1].start - list[i].start);
        }
        list[i].module = owner;
        list[kept++] = list[i];
    }
    Symbols symbols = {g_array_set_size(all, kept), g_new(wchar_t, kept + 1)};
    for (guint i = 0; i < kept; i++) {
        symbols.hashes[i] = (wchar_t)list[i].name_hash;
    }
    return g_memdup2(&symbols, sizeof symbols);
}

void symbols_free(Symbols *symbols) {
    g_array_unref(symbols->all);
    g_free(symbols->hashes);
    g_free(symbols);
}

void symbols_each(const Symbols *symbols, SymbolVisitor *visit, void *payload) {
    for (guint i = 0; i < symbols->all->len; i++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, i);
        if (symbol->is_code) {
            visit(payload, symbol->name, symbol->start, symbol->size);
        }
    }
}

const Symbol *symbols_at(const Symbols *symbols, Address address) {
    const Symbol *all = (const Symbol *)symbols->all->data;
    guint low = 0;
    for (guint high = symbols->all->len; low < high;) {
        guint middle = low + (high - low) / 2;
        if (all[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low && address - all[low - 1].start < MAX(all[low - 1].size, 1) ? &all[low - 1] : NULL;
}

/* The last of that name. */
static const Symbol *find_named(const Symbols *symbols, const char *name, bool may_be_stub) {
    const Symbol *found = NULL;
    const wchar_t *end = symbols->hashes + symbols->all->len;
    wchar_t hash = (wchar_t)hash_of(name, strlen(name));
    for (const wchar_t *at = symbols->hashes; (at = wmemchr(at, hash, (size_t)(end - at))); at++) {
        const Symbol *symbol = &g_array_index(symbols->all, Symbol, at - symbols->hashes);
        found =
            (may_be_stub || !symbol->is_stub) && g_str_equal(symbol->name, name) ? symbol : found;
    }
    return found;
}

bool symbols_mention(const Symbols *symbols, const char *const *names) {
    while (*names && !find_named(symbols, *names, true)) {
        names++;
    }
    return *names;
}

const Symbol *symbols_named(const Symbols *symbols, const char *name) {
    return find_named(symbols, name, false);
}
