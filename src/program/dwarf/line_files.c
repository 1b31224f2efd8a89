#include "program/dwarf/line_files.h"

#include "base/cursor.h"
#include "program/files/elf_file.h"

enum {
    FIRST_VERSION_WITH_FORMS = 5,
};

typedef struct {
    Cursor in;
    size_t offset_size;
    Elf *elf;
    const Elf_Data *line_strings;
    GArray *folders; /* LineFile */
} Header;

static const char *string_at(const Elf_Data *section, uint64_t offset) {
    const char *bytes = section ? section->d_buf : "";
    Cursor text = {bytes, bytes + (section ? section->d_size : 0)};
    cursor_take(&text, offset);
    return cursor_string(&text);
}

static const char *folder_at(const Header *header, uint64_t index) {
    return index > 0 && index < header->folders->len
               ? g_array_index(header->folders, LineFile, index).name
               : "";
}

static void read_field(Header *header, uint64_t content, uint64_t form, LineFile *file) {
    Cursor *in = &header->in;
    const char *bytes = NULL;
    uint64_t number = 0;
    if (form == DW_FORM_string) {
        bytes = cursor_string(in);
    } else if (form == DW_FORM_line_strp || form == DW_FORM_strp) {
        bytes = string_at(form == DW_FORM_strp ? section_contents(header->elf, ".debug_str")
                                               : header->line_strings,
                          cursor_little_endian(in, header->offset_size));
    } else if (form == DW_FORM_udata) {
        number = cursor_leb128(in);
    } else if (form == DW_FORM_data1 || form == DW_FORM_data2) {
        number = cursor_little_endian(in, form == DW_FORM_data1 ? 1 : 2);
    } else if (form == DW_FORM_data16 && content == DW_LNCT_MD5) {
        file->checksum = (const uint8_t *)cursor_take(in, CHECKSUM_BYTES);
    } else {
        in->failed = true;
    }
    file->name = content == DW_LNCT_path ? bytes : file->name;
    file->folder = content == DW_LNCT_directory_index ? folder_at(header, number) : file->folder;
}

/* The table of folders and that of files are alike: the list of their fields, then the entries. */
static void read_table(Header *header, GArray *entries) {
    Cursor *in = &header->in;
    uint64_t field_count = cursor_little_endian(in, 1);
    Cursor first_field = *in;
    for (uint64_t i = 0; i < 2 * field_count; i++) {
        cursor_leb128(in);
    }
    for (uint64_t left = cursor_leb128(in); left && !in->failed; left--) {
        LineFile entry = {.folder = ""};
        Cursor fields = first_field;
        for (uint64_t i = 0; i < field_count; i++) {
            uint64_t content = cursor_leb128(&fields);
            read_field(header, content, cursor_leb128(&fields), &entry);
        }
        in->failed |= !entry.name;
        g_array_append_vals(entries, &entry, !in->failed);
    }
}

static void read_early_tables(Header *header, GArray *files) {
    Cursor *in = &header->in;
    for (LineFile folder = {"."}; folder.name && *folder.name; folder.name = cursor_string(in)) {
        g_array_append_val(header->folders, folder);
    }
    for (const char *name; (name = cursor_string(in)) && *name;) {
        g_array_append_vals(files, &(LineFile){name, folder_at(header, cursor_leb128(in))}, 1);
        cursor_leb128(in); /* its time */
        cursor_leb128(in); /* its size */
    }
}

bool line_files_read(Dwarf_Die *root, GArray *files) {
    Elf *elf = dwarf_getelf(dwarf_cu_getdwarf(root->cu));
    const Elf_Data *lines = section_contents(elf, ".debug_line");
    g_array_set_size(files, 0);
    if (!lines || !dwarf_hasattr(root, DW_AT_stmt_list)) {
        return !dwarf_hasattr(root, DW_AT_stmt_list);
    }
    g_autoptr(GArray) folders = g_array_new(FALSE, FALSE, sizeof(LineFile));
    Header header = {{lines->d_buf, (char *)lines->d_buf + lines->d_size},
                     4,
                     elf,
                     section_contents(elf, ".debug_line_str"),
                     folders};
    Cursor *in = &header.in;
    cursor_take(in, die_number(root, DW_AT_stmt_list, UINT64_MAX));
    if (cursor_little_endian(in, 4) == UINT32_MAX) {
        header.offset_size = 8;
        cursor_take(in, 8);
    }
    uint64_t version = cursor_little_endian(in, 2);
    cursor_take(in, version >= FIRST_VERSION_WITH_FORMS ? 2 : 0); /* two sizes */
    *in = cursor_part(in, cursor_little_endian(in, header.offset_size));
    cursor_take(in, version >= 4 ? 5 : 4);            /* the settings of the line program */
    cursor_take(in, cursor_little_endian(in, 1) - 1); /* the lengths of its opcodes */
    if (version >= FIRST_VERSION_WITH_FORMS) {
        read_table(&header, folders);
        read_table(&header, files);
    } else {
        read_early_tables(&header, files);
    }
    return !in->failed;
}

char *line_file_path(Dwarf_Die *root, const LineFile *file) {
    const char *home = *file->folder == '/' ? NULL : die_string(root, DW_AT_comp_dir);
    return *file->name == '/' ? g_strdup(file->name)
                              : g_build_filename(home ? home : "", file->folder, file->name, NULL);
}
