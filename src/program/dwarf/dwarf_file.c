#include "program/dwarf/dwarf_file.h"

#include "base/intern.h"
#include "program/files/debug_files.h"
#include "program/files/inflate.h"

static DwarfFile *begin(Elf *elf, const DwarfFile *names) {
    Dwarf *dwarf = dwarf_begin_elf(elf, DWARF_C_READ, NULL);
    if (!dwarf) {
        elf_end(elf);
        return NULL;
    }
    DwarfFile file = {elf, dwarf, .path = names->path, .module_path = names->module_path,
                      .source_map = names->source_map};
    return g_memdup2(&file, sizeof file);
}

static DwarfFile *begin_inflated(Elf *elf, const DwarfFile *names, Progress *progress) {
    Elf *plain = elf ? inflate_debug_sections(elf, progress) : NULL;
    if (plain) {
        elf_end(elf);
    }
    return begin(plain ? plain : elf, names);
}

static DwarfFile *list_units(DwarfFile *file) {
    if (file->shared) {
        dwarf_setalt(file->dwarf, file->shared->dwarf);
    }
    file->split_units = split_units_new(file->dwarf, file->module_path, file->source_map);
    file->roots = g_array_new(FALSE, FALSE, sizeof(Dwarf_Die));
    Dwarf_Die root;
    for (Dwarf_CU *at = NULL;
         dwarf_get_units(file->dwarf, at, &at, NULL, NULL, &root, NULL) == 0;) {
        g_array_append_vals(file->roots, &root, root.addr != NULL);
    }
    return file;
}

DwarfFile *dwarf_file_open(Elf *elf, const char *path, const char *module_path,
                           const SourceMap *source_map, Progress *progress) {
    DwarfFile names = {.path = path, .module_path = module_path, .source_map = source_map};
    DwarfFile *file = begin_inflated(elf, &names, progress);
    if (!file) {
        return NULL;
    }
    names.path = intern_taken(debug_file_find_shared(file->dwarf, path, source_map));
    file->shared = names.path ? begin_inflated(elf_file_open(names.path), &names, progress) : NULL;
    return list_units(file);
}

/* Not so where libelf has inflated a section, and changed its header to match. */
static bool lies_in_its_bytes(const DwarfFile *file) {
    size_t size = 0;
    uintptr_t start = (uintptr_t)elf_rawfile(file->elf, &size);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(file->elf, section));) {
        const Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf && (uintptr_t)data->d_buf - start > size) {
            return false;
        }
    }
    return true;
}

static DwarfFile *begin_again(const DwarfFile *file) {
    size_t size = 0;
    char *bytes = elf_rawfile(file->elf, &size);
    return begin(elf_memory(bytes, size), file);
}

DwarfFile *dwarf_file_share(const DwarfFile *file) {
    if (split_units_are_packed(file->split_units) || !lies_in_its_bytes(file) ||
        (file->shared && !lies_in_its_bytes(file->shared))) {
        return NULL;
    }
    DwarfFile *other = begin_again(file);
    if (other && file->shared) {
        other->shared = begin_again(file->shared);
    }
    return other ? list_units(other) : NULL;
}

void dwarf_file_close(DwarfFile *file) {
    dwarf_end(file->dwarf);
    elf_end(file->elf);
    g_clear_pointer(&file->shared, dwarf_file_close);
    g_clear_pointer(&file->split_units, split_units_free);
    g_clear_pointer(&file->roots, g_array_unref);
    g_free(file);
}

void dwarf_file_release_pages(const DwarfFile *file) {
    static const char *const sections[] = {".debug_info", ".debug_str",      ".debug_str_offsets",
                                           ".debug_addr", ".debug_rnglists", ".debug_ranges"};
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        const Elf_Data *data = section_contents(file->elf, sections[i]);
        if (data) {
            elf_file_release_pages(data->d_buf, data->d_size);
        }
    }
}
