#include "dwarf/section.h"

#include <glib.h>

Elf_Scn *section_named(Elf *elf, const char *name, GElf_Shdr *header) {
    size_t names = 0;
    GElf_Shdr unwanted;
    header = header ? header : &unwanted;
    elf_getshdrstrndx(elf, &names);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        if (gelf_getshdr(section, header) &&
            g_strcmp0(elf_strptr(elf, names, header->sh_name), name) == 0) {
            return section;
        }
    }
    return NULL;
}

Elf_Data *section_contents(Elf *elf, const char *name) {
    Elf_Data *data = elf_getdata(section_named(elf, name, NULL), NULL);
    return data && data->d_buf ? data : NULL;
}
