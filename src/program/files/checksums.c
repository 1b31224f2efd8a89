#include "program/files/checksums.h"

#include <dwarf.h>
#include <string.h>

enum {
    FIRST_VERSION_WITH_CHECKSUMS = 5,
};

/* Once it has met its end, it yields only zeros. */
typedef struct {
    const uint8_t *at;
    const uint8_t *end;
    size_t offset_size;
    const Elf_Data *line_strings;
} Cursor;

typedef struct {
    const char *path;
    uint64_t folder;
    const uint8_t *checksum;
} TableEntry;

static const uint8_t *take(Cursor *cursor, uint64_t size) {
    const uint8_t *bytes = size <= (uint64_t)(cursor->end - cursor->at) ? cursor->at : NULL;
    cursor->at = bytes ? bytes + size : cursor->end;
    return bytes;
}

static uint64_t take_number(Cursor *cursor, size_t size) {
    uint64_t number = 0;
    const uint8_t *bytes = take(cursor, size);
    for (size_t i = size; bytes && i-- > 0;) {
        number = number << 8 | bytes[i];
    }
    return number;
}

static uint64_t take_leb128(Cursor *cursor) {
    uint64_t number = 0;
    for (uint64_t shift = 0, byte = 0x80; (byte & 0x80) && shift < 64; shift += 7) {
        byte = take_number(cursor, 1);
        number |= (byte & 0x7f) << shift;
    }
    return number;
}

static const char *take_string(Cursor *cursor) {
    size_t length = strnlen((const char *)cursor->at, (size_t)(cursor->end - cursor->at));
    return (const char *)take(cursor, length + 1);
}

static const char *string_at(const Elf_Data *section, uint64_t offset) {
    if (!section || offset >= section->d_size) {
        return NULL;
    }
    const uint8_t *bytes = section->d_buf;
    return take_string(&(Cursor){bytes + offset, bytes + section->d_size});
}

static void take_field(Cursor *cursor, uint64_t content, uint64_t form, TableEntry *entry) {
    TableEntry field = {0};
    if (form == DW_FORM_string) {
        field.path = take_string(cursor);
    } else if (form == DW_FORM_line_strp) {
        field.path = string_at(cursor->line_strings, take_number(cursor, cursor->offset_size));
    } else if (form == DW_FORM_udata) {
        field.folder = take_leb128(cursor);
    } else if (form == DW_FORM_data16) {
        field.checksum = take(cursor, CHECKSUM_BYTES);
    } else {
        cursor->at = cursor->end; /* no compiler that writes checksums uses another */
    }
    entry->path = content == DW_LNCT_path ? field.path : entry->path;
    entry->folder = content == DW_LNCT_directory_index ? field.folder : entry->folder;
    entry->checksum = content == DW_LNCT_MD5 ? field.checksum : entry->checksum;
}

/* The table of folders and that of files are alike: the list of their fields, then the entries. */
static GArray *take_table(Cursor *cursor) {
    GArray *entries = g_array_new(FALSE, FALSE, sizeof(TableEntry));
    uint64_t field_count = take_number(cursor, 1);
    Cursor first_field = *cursor;
    for (uint64_t i = 0; i < 2 * field_count; i++) {
        take_leb128(cursor);
    }
    for (uint64_t left = take_leb128(cursor); left && field_count && cursor->at < cursor->end;
         left--) {
        TableEntry entry = {0};
        Cursor fields = first_field;
        for (uint64_t i = 0; i < field_count; i++) {
            uint64_t content = take_leb128(&fields);
            take_field(cursor, content, take_leb128(&fields), &entry);
        }
        g_array_append_val(entries, entry);
    }
    return entries;
}

static void visit_unit(Cursor unit, ChecksumVisitor *visit, void *payload) {
    if (take_number(&unit, 2) != FIRST_VERSION_WITH_CHECKSUMS) {
        return;
    }
    /* Two sizes, the header's length, and five settings of the line program. */
    take(&unit, 2 + unit.offset_size + 5);
    take(&unit, take_number(&unit, 1) - 1); /* the lengths of its opcodes */
    g_autoptr(GArray) folders = take_table(&unit);
    g_autoptr(GArray) files = take_table(&unit);
    const TableEntry *folder = (TableEntry *)folders->data;
    for (guint i = 0; i < files->len; i++) {
        const TableEntry *file = &g_array_index(files, TableEntry, i);
        if (file->checksum && file->path && file->folder < folders->len && folder[0].path &&
            folder[file->folder].path) {
            visit(payload, file->folder ? folder[0].path : "", folder[file->folder].path,
                  file->path, file->checksum);
        }
    }
}

void checksums_each(Elf *elf, ChecksumVisitor *visit, void *payload) {
    const Elf_Data *lines = section_contents(elf, ".debug_line");
    if (!lines) {
        return;
    }
    const uint8_t *bytes = lines->d_buf;
    const Elf_Data *strings = section_contents(elf, ".debug_line_str");
    for (Cursor all = {bytes, bytes + lines->d_size}; all.at < all.end;) {
        uint64_t length = take_number(&all, 4);
        bool is_wide = length == UINT32_MAX;
        length = is_wide ? take_number(&all, 8) : length;
        const uint8_t *unit = take(&all, length);
        if (unit) {
            visit_unit((Cursor){unit, unit + length, is_wide ? 8 : 4, strings}, visit, payload);
        }
    }
}
