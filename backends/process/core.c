#include "process/core.h"

#include "base/cursor.h"
#include "base/error.h"
#include "base/signal_name.h"
#include "base/sort.h"
#include "process/look.h"
#include "process/signals.h"

/* Within the notes. */
enum {
    STATUS_SIGNAL = 12,
    STATUS_THREAD = 32,
    STATUS_REGISTERS = 112,
    PROCESS_NAME = 40,
    PROCESS_NAME_BYTES = 16,
};

typedef struct {
    Look look; /* the `offset` of an area is its segment's number */
    Elf *elf;
    ModuleSource source;
    const char *name;
    Signal signal;
    ThreadId signalled;
} Core;

static bool is_x86_64(Elf *elf, GElf_Ehdr *header) {
    return gelf_getehdr(elf, header) && header->e_machine == EM_X86_64 &&
           gelf_getclass(elf) == ELFCLASS64;
}

static void count_threads(void *count, uint32_t type, G_GNUC_UNUSED const char *bytes,
                          size_t size) {
    *(size_t *)count +=
        type == NT_PRSTATUS && size >= STATUS_REGISTERS + sizeof(uint64_t) * GENERAL_WORDS;
}

bool core_target_can_read(const Options *options) {
    g_autoptr(Elf) core = elf_file_open(options->core);
    g_autoptr(Elf) program = options->program ? elf_file_open(options->program) : NULL;
    GElf_Ehdr header;
    if ((options->program && !is_x86_64(program, &header)) || !is_x86_64(core, &header) ||
        header.e_type != ET_CORE) {
        return false;
    }
    size_t size = 0;
    elf_rawfile(core, &size);
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(core, i, &segment); i++) {
        if (segment.p_offset > size || segment.p_filesz > size - segment.p_offset) {
            return false;
        }
    }
    size_t threads = 0;
    elf_file_each_note(core, count_threads, &threads);
    g_autoptr(Arena) arena = arena_new();
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    mappings_of_core(options->core, arena, mappings);
    return threads > 0 && mappings->len > 0;
}

static size_t read_segment(const Core *core, Address address, void *buffer, size_t size) {
    const Area *area = look_area_at(&core->look, address);
    size_t file_size = 0;
    const char *bytes = elf_rawfile(core->elf, &file_size);
    GElf_Phdr segment;
    if (!area || !gelf_getphdr(core->elf, (int)area->offset, &segment) ||
        address - area->start >= segment.p_filesz) {
        return 0;
    }
    Cursor rest = {bytes, bytes + file_size};
    size = MIN(size, segment.p_filesz - (address - area->start));
    cursor_take(&rest, segment.p_offset);
    cursor_take(&rest, address - area->start);
    const char *start = cursor_take(&rest, size);
    if (start) {
        memcpy(buffer, start, size);
    }
    return start ? size : 0;
}

/* Code and constants are left to the modules' files. */
static size_t read_memory(void *target, Address address, void *buffer, size_t size) {
    const Core *core = target;
    size_t done = 0;
    for (size_t count = 1; done < size && count > 0; done += count) {
        Address at = address + done;
        count = read_segment(core, at, (char *)buffer + done, size - done)
                    ?: module_read(program_module_at(core->look.program, at), at,
                                   (char *)buffer + done, size - done);
    }
    return done;
}

static bool read_whole(void *core, Address address, void *buffer, size_t size) {
    return read_memory(core, address, buffer, size) == size;
}

static void read_status(Core *core, Cursor status) {
    Cursor signal = status;
    cursor_take(&signal, STATUS_SIGNAL);
    cursor_take(&status, STATUS_THREAD);
    ThreadState thread = {cursor_little_endian(&status, sizeof(int32_t))};
    cursor_take(&status, STATUS_REGISTERS - STATUS_THREAD - sizeof(int32_t));
    const char *registers = cursor_take(&status, sizeof thread.general);
    if (registers) {
        memcpy(thread.general, registers, sizeof thread.general);
        g_array_append_val(core->look.threads, thread);
    }
    /* The thread that has caused the dump comes first. */
    if (registers && !core->signalled) {
        core->signalled = thread.id;
        core->signal.number = (int)cursor_little_endian(&signal, sizeof(int16_t));
    }
}

/* A thread's other notes follow its status. */
static void read_note(void *payload, uint32_t type, const char *bytes, size_t size) {
    Core *core = payload;
    GArray *threads = core->look.threads;
    ThreadState *last =
        threads->len ? &g_array_index(threads, ThreadState, threads->len - 1) : NULL;
    if (type == NT_PRSTATUS) {
        read_status(core, (Cursor){bytes, bytes + size});
    } else if (type == NT_PRFPREG && last && size >= sizeof last->floats) {
        memcpy(last->floats, bytes, sizeof last->floats);
        last->has_floats = true;
    } else if (type == NT_SIGINFO && threads->len == 1) {
        signal_read_info(&core->signal, (Cursor){bytes, bytes + size});
    } else if (type == NT_PRPSINFO && size >= PROCESS_NAME + PROCESS_NAME_BYTES) {
        core->name =
            arena_printf(core->look.arena, "%.*s", PROCESS_NAME_BYTES, bytes + PROCESS_NAME);
    } else if (type == NT_AUXV) {
        core->source.auxiliary = bytes;
        core->source.auxiliary_size = size;
    }
}

static void read_areas(Core *core) {
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(core->elf, i, &segment); i++) {
        Area area = {segment.p_vaddr,
                     segment.p_vaddr + segment.p_memsz,
                     (uint64_t)i,
                     {segment.p_flags & PF_R ? 'r' : '-', segment.p_flags & PF_W ? 'w' : '-',
                      segment.p_flags & PF_X ? 'x' : '-'}};
        g_array_append_vals(core->look.areas, &area,
                            segment.p_type == PT_LOAD && area.start < area.end);
    }
    sort_by_first_word(core->look.areas);
}

static bool open_core(Target *target, GError **error) {
    Core *core = (Core *)target;
    Look *look = &core->look;
    const char *path = look->setup->options->core;
    core->elf = elf_file_open(path);
    elf_file_each_note(core->elf, read_note, core);
    if (look->threads->len == 0) {
        return fail(error, "cannot read the core file %s: it has just changed", path);
    }
    g_array_index(look->threads, ThreadState, 0).name = core->name;
    sort_by_first_word(look->threads);
    read_areas(core);
    g_autoptr(GArray) mappings = g_array_new(FALSE, FALSE, sizeof(Mapping));
    mappings_of_core(path, look->arena, mappings);
    core->source.mappings = mappings;
    core->source.memory = (MemoryReader){read_whole, core};
    modules_refresh(look->modules, &core->source);
    look->stop = (Stop){STOP_CORE, core->signalled, "core file"};
    if (core->signal.number) {
        look->stop.signal = signal_name(core->signal.number);
        look->stop.description =
            arena_printf(look->arena, "core file, %s", signal_describe(&core->signal, look->arena));
    }
    return true;
}

static void close_core(Target *target) {
    Core *core = (Core *)target;
    look_clear(&core->look);
    elf_end(core->elf);
    g_free(core);
}

Target *core_target_new(const TargetSetup *setup) {
    static const TargetOps ops = {
        .open = open_core,
        .close = close_core,
        .info = look_info,
        .wait = look_wait,
        .wake = look_wake,
        .threads = look_threads,
        .program = look_program,
    };
    static const ProgramSource source = {
        .read = read_memory,
        .regions = look_regions,
        .is_executable = look_is_executable,
        .read_register = look_read_register,
    };
    Core *core = g_new0(Core, 1);
    look_init(&core->look, &ops, &source, setup);
    return &core->look.base;
}
