#include "program/files/core_writer.h"

#include "base/error.h"
#include "base/files.h"
#include "model/process.h"
#include "program/kernel/pages.h"

#include <elf.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <string.h>
#include <sys/procfs.h>
#include <unistd.h>

enum {
    CHUNK_BYTES = 1 << 20,
};

const char *const CORE_X86_REGISTERS[] = {
    "r15",    "r14", "r13", "r12",     "rbp",     "rbx", "r11",      "r10", "r9",
    "r8",     "rax", "rcx", "rdx",     "rsi",     "rdi", "orig_rax", "rip", "cs",
    "rflags", "rsp", "ss",  "fs_base", "gs_base", "ds",  "es",       "fs",  "gs"};

typedef struct {
    Address start;
    Address end;
    uint64_t offset;
    uint32_t flags;
    const char *name; /* "" for anonymous memory */
    bool has_changed; /* since it was mapped from its file */
} Area;

typedef struct {
    Program *program;
    int process;
    Arena *arena;
    uint64_t page_size;
    GArray *areas;
    GByteArray *notes;
} Core;

static void read_area(Core *core, const char *line) {
    char *rest = NULL;
    Area area = {g_ascii_strtoull(line, &rest, 16)};
    area.end = g_ascii_strtoull(rest + 1, &rest, 16);
    g_auto(GStrv) fields = g_strsplit(rest + 1, " ", 5);
    if (g_strv_length(fields) == 5 && fields[0][0] == 'r') {
        area.flags =
            PF_R | (strchr(fields[0], 'w') ? PF_W : 0) | (strchr(fields[0], 'x') ? PF_X : 0);
        area.offset = g_ascii_strtoull(fields[1], NULL, 16);
        area.name = arena_string(core->arena, g_strchug(fields[4]));
        g_array_append_val(core->areas, area);
    }
}

static void read_areas(Core *core) {
    g_autofree char *text = process_read(core->process, "smaps", NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    Area *last = NULL;
    for (char **line = lines; *line; line++) {
        guint count = core->areas->len;
        if (g_ascii_isxdigit(**line) && (*line)[strspn(*line, "0123456789abcdef")] == '-') {
            read_area(core, *line);
            last = core->areas->len > count ? &g_array_index(core->areas, Area, count) : NULL;
        } else if (last &&
                   (g_str_has_prefix(*line, "Anonymous:") || g_str_has_prefix(*line, "Swap:"))) {
            last->has_changed |= g_ascii_strtoull(strchr(*line, ':') + 1, NULL, 10) > 0;
        }
    }
}

/* A file's first page tells which build it is. Its code changes only by breakpoints. */
static uint64_t size_to_save(const Core *core, const Area *area) {
    bool is_file = area->name[0] == '/' && !g_str_has_suffix(area->name, PROC_DELETED_MARK);
    if (g_str_has_prefix(area->name, "[vvar") || g_str_equal(area->name, "[vsyscall]")) {
        return 0;
    }
    if (!is_file || (area->flags & PF_W) || (area->has_changed && !(area->flags & PF_X))) {
        return area->end - area->start;
    }
    return area->offset == 0 ? core->page_size : 0;
}

static void add_note(Core *core, uint32_t type, const void *bytes, size_t size) {
    static const char owner[8] = "CORE";
    static const uint8_t padding[3];
    Elf64_Nhdr header = {sizeof "CORE", (uint32_t)size, type};
    g_byte_array_append(core->notes, (const uint8_t *)&header, sizeof header);
    g_byte_array_append(core->notes, (const uint8_t *)owner, sizeof owner);
    g_byte_array_append(core->notes, bytes, (guint)size);
    g_byte_array_append(core->notes, padding, -size % 4);
}

static bool is_x86(const Core *core) {
    return core->program->architecture == architecture_named("x86_64");
}

static const char *register_at(const Core *core, size_t index) {
    const Architecture *architecture = core->program->architecture;
    if (is_x86(core)) {
        return index < G_N_ELEMENTS(CORE_X86_REGISTERS) ? CORE_X86_REGISTERS[index] : NULL;
    }
    return index < architecture->register_count    ? architecture->registers[index]
           : index == architecture->register_count ? architecture->pc
                                                   : NULL;
}

static void add_thread(Core *core, ThreadId thread, bool is_first) {
    Program *program = core->program;
    const Architecture *architecture = program->architecture;
    prstatus_t status = {.pr_pid = (pid_t)thread, .pr_cursig = is_first ? SIGSTOP : 0};
    status.pr_info.si_signo = status.pr_cursig;
    for (size_t i = 0; i < G_N_ELEMENTS(status.pr_reg) && register_at(core, i); i++) {
        program->source->read_register(program->target, thread, register_at(core, i),
                                       &status.pr_reg[i], sizeof status.pr_reg[i]);
    }
    add_note(core, NT_PRSTATUS, &status, sizeof status);
    prfpregset_t floats = {0};
    for (uint32_t i = 0; i < architecture->vector_count; i++) {
        size_t at = (is_x86(core) ? CORE_X86_VECTORS_AT : 0) + (size_t)i * CORE_VECTOR_BYTES;
        if (at + CORE_VECTOR_BYTES <= sizeof floats) {
            program->source->read_register(
                program->target, thread,
                architecture_register_name(architecture, architecture->first_vector + i),
                (char *)&floats + at, CORE_VECTOR_BYTES);
        }
    }
    add_note(core, NT_PRFPREG, &floats, sizeof floats);
}

static void add_process(Core *core) {
    gsize size = 0;
    prpsinfo_t info = {.pr_pid = core->process, .pr_sname = 'T'};
    g_autofree char *name = process_read(core->process, "comm", NULL);
    g_autofree char *words = process_read(core->process, "cmdline", NULL);
    g_strlcpy(info.pr_fname, name ? g_strchomp(name) : "", sizeof info.pr_fname);
    g_strlcpy(info.pr_psargs, words ? words : "", sizeof info.pr_psargs);
    add_note(core, NT_PRPSINFO, &info, sizeof info);
    g_autofree char *vector = process_read(core->process, "auxv", &size);
    add_note(core, NT_AUXV, vector, size);
}

static void add_files(Core *core) {
    g_autoptr(GByteArray) table = g_byte_array_new();
    g_autoptr(GByteArray) names = g_byte_array_new();
    uint64_t head[] = {0, core->page_size};
    for (guint i = 0; i < core->areas->len; i++) {
        const Area *area = &g_array_index(core->areas, Area, i);
        uint64_t row[] = {area->start, area->end, area->offset / core->page_size};
        if (area->name[0] == '/') {
            head[0]++;
            g_byte_array_append(table, (const uint8_t *)row, sizeof row);
            g_byte_array_append(names, (const uint8_t *)area->name, (guint)strlen(area->name) + 1);
        }
    }
    g_byte_array_prepend(table, (const uint8_t *)head, sizeof head);
    g_byte_array_append(table, names->data, names->len);
    add_note(core, NT_FILE, table->data, table->len);
}

/* Pages that were never touched stay holes in the file. */
static bool write_segment(const Core *core, int file, const Elf64_Phdr *segment,
                          TouchedPages *pages, Progress *progress) {
    g_autofree uint8_t *chunk = g_malloc(CHUNK_BYTES);
    Address end = segment->p_vaddr + segment->p_filesz;
    for (Address at = segment->p_vaddr; (at = touched_pages_next(pages, at, end, true)) < end;) {
        size_t size = touched_pages_next(pages, at, MIN(end, at + CHUNK_BYTES), false) - at;
        size_t count = program_read(core->program, at, chunk, size);
        errno = ECANCELED;
        if (!progress_report(progress, "writing the core", 0, 0) ||
            !file_write_at(file, chunk, count, segment->p_offset + at - segment->p_vaddr)) {
            return false;
        }
        at += count < size ? count + core->page_size - count % core->page_size : size;
    }
    return true;
}

static bool write_file(const Core *core, int file, Progress *progress) {
    guint count = core->areas->len + 1;
    Elf64_Ehdr header = {
        .e_ident = {ELFMAG0, ELFMAG1, ELFMAG2, ELFMAG3, ELFCLASS64, ELFDATA2LSB, EV_CURRENT},
        .e_type = ET_CORE,
        .e_machine = is_x86(core) ? EM_X86_64 : EM_AARCH64,
        .e_version = EV_CURRENT,
        .e_phoff = sizeof header,
        .e_ehsize = sizeof header,
        .e_phentsize = sizeof(Elf64_Phdr),
        .e_phnum = (uint16_t)count,
    };
    g_autofree Elf64_Phdr *segments = g_new(Elf64_Phdr, count);
    uint64_t offset = sizeof header + count * sizeof *segments;
    segments[0] = (Elf64_Phdr){PT_NOTE, 0, offset, .p_filesz = core->notes->len, .p_align = 4};
    offset = (offset + core->notes->len + core->page_size - 1) / core->page_size * core->page_size;
    g_autoptr(TouchedPages) pages = touched_pages_open(core->program, core->arena);
    for (guint i = 1; i < count; i++) {
        const Area *area = &g_array_index(core->areas, Area, i - 1);
        segments[i] = (Elf64_Phdr){PT_LOAD,
                                   area->flags,
                                   offset,
                                   area->start,
                                   .p_filesz = size_to_save(core, area),
                                   .p_memsz = area->end - area->start,
                                   .p_align = core->page_size};
        offset += segments[i].p_filesz;
        if (!write_segment(core, file, &segments[i], pages, progress)) {
            return false;
        }
    }
    return file_write_at(file, &header, sizeof header, 0) &&
           file_write_at(file, segments, count * sizeof *segments, sizeof header) &&
           file_write_at(file, core->notes->data, core->notes->len, segments[0].p_offset) &&
           ftruncate(file, (off_t)offset) == 0;
}

bool core_write(Program *program, const ThreadId *threads, size_t count, const char *path,
                Progress *progress, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) areas = g_array_new(FALSE, FALSE, sizeof(Area));
    g_autoptr(GByteArray) notes = g_byte_array_new();
    Core core = {program, program_local_process(program), arena, (uint64_t)getpagesize(), areas,
                 notes};
    if (!core.process || program->architecture->word_size != sizeof(uint64_t)) {
        return fail(error, "a core can be saved only of a 64-bit process on this machine");
    }
    read_areas(&core);
    if (areas->len == 0 || areas->len + 1 >= PN_XNUM) {
        return fail(error, areas->len ? "the process has too many mappings for a core"
                                      : "the process's mappings cannot be read");
    }
    for (size_t i = 0; i < count; i++) {
        add_thread(&core, threads[i], i == 0);
    }
    add_process(&core);
    add_files(&core);
    /* It holds all of the program's secrets. */
    int file = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    if (file < 0) {
        return fail(error, "cannot create %s: %s", path, g_strerror(errno));
    }
    bool is_written = write_file(&core, file, progress) ||
                      fail(error, "cannot write %s: %s", path, g_strerror(errno));
    close(file);
    if (!is_written) {
        unlink(path);
    }
    return is_written;
}
