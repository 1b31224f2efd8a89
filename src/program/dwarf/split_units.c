#include "program/dwarf/split_units.h"

#include "base/files.h"
#include "base/path.h"
#include "program/files/elf_file.h"

#include <sys/mman.h>
#include <unistd.h>

/* The head of a package's .debug_cu_index. Its tables follow, as DWARF 5 has them in 7.3.5. */
typedef struct {
    uint32_t version;
    uint32_t column_count;
    uint32_t unit_count;
    uint32_t slot_count;
} IndexHeader;

struct SplitUnits {
    Dwarf *dwarf;
    const char *path;
    const SourceMap *source_map;
    Elf *package;
    int copy; /* of the package; its section headers are narrowed to one unit at a time */
};

/* rustc repeats inlined calls in a skeleton, which libdw then takes for no skeleton. So each unit's
 * first abbreviation, if it names a .dwo, is made to say that it has no children. */
static void prune_skeletons(Dwarf *dwarf) {
    static const uint8_t head[] = {1, DW_TAG_compile_unit, DW_CHILDREN_yes};
    Elf_Data *table = section_contents(dwarf_getelf(dwarf), ".debug_abbrev");
    if (!table || !table->d_buf) {
        return;
    }
    char *bytes = table->d_buf;
    Dwarf_Off start = 0;
    for (Dwarf_Off at = 0; dwarf_nextcu(dwarf, at, &at, NULL, &start, NULL, NULL) == 0;) {
        char *first = bytes + MIN(start, table->d_size);
        if (start + sizeof head < table->d_size && memcmp(first, head, sizeof head) == 0 &&
            memmem(first, strnlen(first, table->d_size - start), "\xb0\x42", 2)) {
            first[sizeof head - 1] = DW_CHILDREN_no;
        }
    }
}

SplitUnits *split_units_new(Dwarf *dwarf, const char *path, const SourceMap *source_map) {
    g_autofree char *package = g_strconcat(path, ".dwp", NULL);
    prune_skeletons(dwarf);
    return g_memdup2(&(SplitUnits){dwarf, path, source_map, elf_file_open(package), -1},
                     sizeof(SplitUnits));
}

void split_units_free(SplitUnits *units) {
    elf_end(units->package);
    if (units->copy >= 0) {
        close(units->copy);
    }
    g_free(units);
}

bool split_units_are_packed(const SplitUnits *units) {
    return units->package;
}

/* With a size of 0 the section is hidden. */
static bool narrow(const SplitUnits *units, const char *name, uint32_t offset, uint32_t size) {
    GElf_Ehdr file;
    GElf_Shdr header;
    Elf_Scn *section = name ? section_named(units->package, name, &header) : NULL;
    if (!section || !gelf_getehdr(units->package, &file)) {
        return true;
    }
    header.sh_offset += offset;
    header.sh_size = size;
    header.sh_name = size ? header.sh_name : 0;
    off_t place = (off_t)(file.e_shoff + elf_ndxscn(section) * sizeof header);
    return pwrite(units->copy, &header, sizeof header, place) == sizeof header;
}

static bool copy_package(SplitUnits *units) {
    size_t size = 0;
    const char *bytes = elf_rawfile(units->package, &size);
    units->copy = memfd_create("dwp", MFD_CLOEXEC);
    for (ssize_t count = 1; size > 0 && count > 0;) {
        count = write(units->copy, bytes, size);
        bytes += MAX(count, 0);
        size -= (size_t)MAX(count, 0);
    }
    return size == 0 && narrow(units, ".debug_cu_index", 0, 0) &&
           narrow(units, ".debug_tu_index", 0, 0);
}

static uint32_t word_at(const char *table, uint64_t index) {
    uint32_t word;
    memcpy(&word, table + index * sizeof word, sizeof word);
    return word;
}

/* Makes the copy read as that unit's .dwo. */
static bool select_unit(SplitUnits *units, uint64_t id) {
    static const char *const sections[2][9] = {
        {[1] = ".debug_info.dwo",
         ".debug_types.dwo",
         ".debug_abbrev.dwo",
         ".debug_line.dwo",
         ".debug_loc.dwo",
         ".debug_str_offsets.dwo"},
        {[1] = ".debug_info.dwo",
         [3] = ".debug_abbrev.dwo",
         ".debug_line.dwo",
         ".debug_loclists.dwo",
         ".debug_str_offsets.dwo",
         [8] = ".debug_rnglists.dwo"},
    };
    const Elf_Data *index = section_contents(units->package, ".debug_cu_index");
    IndexHeader header = {0};
    if (!index || index->d_size < sizeof header || (units->copy < 0 && !copy_package(units))) {
        return false;
    }
    memcpy(&header, index->d_buf, sizeof header);
    uint64_t slots = header.slot_count;
    uint64_t columns = MIN(header.column_count, UINT8_MAX);
    uint64_t cells = columns * header.unit_count;
    const char *ids = (char *)index->d_buf + sizeof header;
    bool is_whole = slots * 3 + columns + cells * 2 <= (index->d_size - sizeof header) / 4;
    const char *slot = is_whole ? memmem(ids, slots * sizeof id, &id, sizeof id) : NULL;
    uint64_t row = slot ? word_at(ids, slots * 2 + (uint64_t)(slot - ids) / sizeof id) : 0;
    bool is_selected = row > 0 && row <= header.unit_count;
    for (uint64_t i = slots * 3; is_selected && i < slots * 3 + columns; i++) {
        uint32_t kind = word_at(ids, i);
        is_selected =
            kind >= G_N_ELEMENTS(*sections) ||
            narrow(units, sections[header.version == 5][kind], word_at(ids, i + row * columns),
                   word_at(ids, i + row * columns + cells));
    }
    return is_selected;
}

static char *find_file(SplitUnits *units, Dwarf_Die *skeleton, const char *name, uint64_t id) {
    if (select_unit(units, id)) {
        return file_descriptor_path(units->copy);
    }
    const char *folder = *name == '/' ? NULL : die_string(skeleton, DW_AT_comp_dir);
    g_autofree char *built = g_build_filename(folder ? folder : "", name, NULL);
    g_autofree char *path = source_map_on_disk(units->source_map, built);
    g_autofree char *relative = g_path_get_dirname(units->path);
    g_autofree char *home = g_canonicalize_filename(relative, NULL);
    return g_file_test(path, G_FILE_TEST_IS_REGULAR)
               ? g_steal_pointer(&path)
               : g_build_filename(home, path_base_name(name), NULL);
}

Dwarf_Die split_units_resolve(SplitUnits *units, Dwarf_Die *root) {
    uint8_t type = 0;
    uint64_t id = 0;
    dwarf_cu_info(root->cu, NULL, &type, NULL, NULL, &id, NULL, NULL);
    const char *name = type != DW_UT_skeleton                ? NULL
                       : dwarf_hasattr(root, DW_AT_dwo_name) ? die_string(root, DW_AT_dwo_name)
                                                             : die_string(root, DW_AT_GNU_dwo_name);
    Elf_Data *strings = name ? section_contents(dwarf_getelf(units->dwarf), ".debug_str") : NULL;
    if (!strings) {
        return *root;
    }
    /* libdw opens the file that the skeleton names, so for one call that name reads as ours. */
    g_autofree char *path = find_file(units, root, name, id);
    void *own = strings->d_buf;
    strings->d_buf = GSIZE_TO_POINTER((uintptr_t)path - ((uintptr_t)name - (uintptr_t)own));
    Dwarf_Die split = {0};
    dwarf_cu_info(root->cu, NULL, NULL, NULL, &split, NULL, NULL, NULL);
    strings->d_buf = own;
    return split.addr ? split : *root;
}
