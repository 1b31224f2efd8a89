#include "config/options.h"

#include "base/arena.h"
#include "base/error.h"
#include "base/intern.h"
#include "base/spelling.h"
#include "model/breakpoint.h"
#include "model/process.h"
#include "program/expressions/expression.h"

#include <getopt.h>
#include <stddef.h>
#include <string.h>

enum {
    FIRST_LONG_CODE = 256,
    HELP_COLUMN = 28,
    LONGEST_TIMEOUT_SECONDS = 1000000,
    LARGEST_COUNT = 1000000,
};

typedef bool OptionReader(void *field, const char *argument, GError **error);

static bool read_flag(void *field, G_GNUC_UNUSED const char *argument,
                      G_GNUC_UNUSED GError **error) {
    *(bool *)field = true;
    return true;
}

static bool read_text(void *field, const char *argument, GError **error) {
    *(const char **)field = argument;
    return *argument || fail(error, "its value is empty");
}

static bool read_list(void *field, const char *argument, G_GNUC_UNUSED GError **error) {
    char ***list = field;
    guint length = g_strv_length(*list);
    *list = g_renew(char *, *list, length + 2);
    (*list)[length] = (char *)argument;
    (*list)[length + 1] = NULL;
    return true;
}

static bool read_breakpoint(void *field, const char *argument, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    BreakpointSpec spec;
    return breakpoint_spec_parse(&spec, arena, argument, error) &&
           read_list(field, argument, error);
}

static bool read_column(void *field, const char *argument, GError **error) {
    g_autoptr(Arena) arena = arena_new();
    if (strchr(argument, '\n')) {
        return fail(error, "an expression is one line");
    }
    return expression_parse(arena, argument, error) && read_list(field, argument, error);
}

static bool read_source_map(void *field, const char *argument, GError **error) {
    const char *equals = strchr(argument, '=');
    if (!equals || equals == argument || !equals[1]) {
        return fail(error, "'%s' is not OLD=NEW", argument);
    }
    return read_list(field, argument, error);
}

static bool read_folder(void *field, const char *argument, GError **error) {
    return read_text(field, argument, error) && (g_file_test(argument, G_FILE_TEST_IS_DIR) ||
                                                 fail(error, "'%s' is no folder", argument));
}

static bool read_endpoint(void *field, const char *argument, GError **error) {
    const char *colon = strrchr(argument, ':');
    if (!colon || !g_ascii_string_to_unsigned(colon + 1, 10, 1, G_MAXUINT16, NULL, NULL)) {
        return fail(error, "'%s' is not HOST:PORT, with a port from 1 to 65535", argument);
    }
    return read_text(field, argument, error);
}

static bool read_seconds(void *field, const char *argument, GError **error) {
    char *end = NULL;
    double seconds = g_ascii_strtod(argument, &end);
    if (*end || !(seconds > 0 && seconds <= LONGEST_TIMEOUT_SECONDS)) {
        return fail(error, "'%s' is not a number of seconds above 0 and up to %d", argument,
                    LONGEST_TIMEOUT_SECONDS);
    }
    *(double *)field = seconds;
    return true;
}

static bool read_count(void *field, const char *argument, GError **error) {
    guint64 count = 0;
    bool is_count = g_ascii_string_to_unsigned(argument, 10, 0, LARGEST_COUNT, &count, NULL);
    *(uint32_t *)field = (uint32_t)count;
    return is_count || fail(error, "'%s' is not a number from 0 to %d", argument, LARGEST_COUNT);
}

static bool read_stack_method(void *field, const char *argument, GError **error) {
    *(bool *)field = strcmp(argument, "walk") == 0;
    return *(bool *)field || strcmp(argument, "shadow") == 0 ||
           fail(error, "'%s' is neither walk nor shadow", argument);
}

typedef struct {
    OptionHelp help;
    OptionReader *read;
    size_t field;
} OptionRow;

#define ROW(name, letter, argument, read, field, help)                                             \
    {{name, letter, argument, help}, read, offsetof(Options, field)}

static const OptionRow table[] = {
    ROW("pid", 'p', "PID", read_text, process, "attach to a process, by number or by name"),
    ROW("core", 0, "FILE", read_text, core, "open a core file of PROGRAM"),
    ROW("remote", 0, "HOST:PORT", read_endpoint, remote, "connect to lldb-server or gdbserver"),
    ROW("sbpf", 0, "HOST:PORT", read_endpoint, sbpf, "connect to the debug stub of an SBPF VM"),
    ROW("sbpf-skip", 0, "COUNT", read_count, sbpf_skip,
        "let a test's first instructions run through"),
    ROW("sbpf-stack", 0, "METHOD", read_stack_method, sbpf_walks,
        "shadow (default), or walk, for compute units"),
    ROW("break", 'b', "LOC", read_breakpoint, breakpoints,
        "stop at FILE:LINE or a function; repeatable"),
    ROW("run", 'r', NULL, read_flag, run, "do not stop at main"),
    ROW("follow-fork", 0, NULL, read_flag, follow_fork, "at a fork, go with the child"),
    ROW("exec", 'x', "CMD", read_list, commands, "run a command after the first stop; repeatable"),
    ROW("batch", 0, NULL, read_flag, batch, "no screen: print the stacks as text and leave"),
    ROW("json", 0, NULL, read_flag, json, "the same, as JSON"),
    ROW("tasks", 0, NULL, read_flag, tasks, "report every parked task"),
    ROW("task-column", 0, "EXPR", read_column, task_columns,
        "list each task with that value; repeatable"),
    ROW("task-filter", 0, "TEXT", read_text, task_filter,
        "only tasks with it in a function, file or column"),
    ROW("locals", 0, NULL, read_flag, locals, "report the variables of each logical frame"),
    ROW("detail", 0, NULL, read_flag, detail, "show the rows that decoders usually leave out"),
    ROW("timeout", 0, "SECONDS", read_seconds, timeout_seconds,
        "in a batch, interrupt or give up after that long"),
    ROW("no-git", 0, NULL, read_flag, no_git, "do not annotate frames with commits"),
    ROW("since", 0, "REV", read_text, since, "mark frames that changed since that revision"),
    ROW("symbols", 0, "FILE", read_list, symbols, "separate debug info, or its folder; repeatable"),
    ROW("source-map", 0, "OLD=NEW", read_source_map, source_map.pairs,
        "sources have moved since the build; repeatable"),
    ROW("sysroot", 0, "DIR", read_folder, sysroot, "where the files of a core or a remote lie"),
    ROW("system-symbols", 0, NULL, read_flag, system_symbols,
        "read system libraries' debug info from the start"),
    ROW("debuginfod", 0, NULL, read_flag, debuginfod, "ask the servers in DEBUGINFOD_URLS"),
    ROW("init-files", 0, NULL, read_flag, init_files, "read LLDB's init files"),
    ROW("rules", 0, "FILE", read_list, rule_files, "logical frames from a rule file; repeatable"),
    ROW("theme", 0, "NAME", read_text, theme, "colours: a theme's name, or a file"),
    ROW("config", 0, "FILE", read_text, config_file, "read this file in place of config.ini"),
    ROW("help", 'h', NULL, read_flag, help, "print this help"),
    ROW("list-keys", 0, NULL, read_flag, list_keys, "print every action and its default keys"),
    ROW("version", 0, NULL, read_flag, version, "print the versions of ltui, LLDB and libgit2"),
};

const OptionHelp *options_help_at(size_t index) {
    return index < G_N_ELEMENTS(table) ? &table[index].help : NULL;
}

char *options_usage(void) {
    GString *text = g_string_new(
        "Usage: ltui [OPTIONS] PROGRAM [ARG...]             launch\n"
        "       ltui [OPTIONS] -p PID                       attach\n"
        "       ltui [OPTIONS] --core CORE PROGRAM          open a core file\n"
        "       ltui [OPTIONS] --remote HOST:PORT [PROGRAM] lldb-server or gdbserver\n"
        "       ltui [OPTIONS] --sbpf -- COMMAND [ARG...]   a Solana test\n"
        "       ltui [OPTIONS] --sbpf HOST:PORT [PROGRAM]   an SBPF VM\n\n"
        "Shows the stack that the programmer wrote beside the one that the machine ran.\n\n");
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        const OptionHelp *option = &table[i].help;
        char letter[] = {'-', option->letter, ',', '\0'};
        g_autofree char *spelling =
            g_strdup_printf("  %3s --%s %s", option->letter ? letter : "", option->name,
                            option->argument ? option->argument : "");
        g_string_append_printf(text, "%-*s%s\n", HELP_COLUMN, spelling, option->help);
    }
    g_string_append(text, "\nOptions end at PROGRAM or at --. On screen, ? lists the keys.\n");
    return g_string_free(text, FALSE);
}

static int code_of(size_t row) {
    return table[row].help.letter ? table[row].help.letter : FIRST_LONG_CODE + (int)row;
}

static const OptionRow *row_with_code(int code) {
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        if (code_of(i) == code) {
            return &table[i];
        }
    }
    return NULL;
}

static bool refuse_option(const char *word, GError **error) {
    const OptionRow *known = row_with_code(optopt);
    if (known) {
        return known->help.argument
                   ? fail(error, "--%s needs a value: %s", known->help.name, known->help.argument)
                   : fail(error, "--%s takes no value", known->help.name);
    }
    const char *names[G_N_ELEMENTS(table) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        names[i] = table[i].help.name;
    }
    g_autofree char *bare = g_strdup(word + strspn(word, "-"));
    const char *likely =
        strlen(bare) > 1 ? spelling_closest(g_strdelimit(bare, "=", '\0'), names) : NULL;
    return likely ? fail(error, "unknown option '%s'; did you mean --%s?", word, likely)
                  : fail(error, "unknown option '%s'; see ltui --help", word);
}

static bool read_options(Options *options, int argc, char **argv, GError **error) {
    struct option long_options[G_N_ELEMENTS(table) + 1] = {0};
    g_autoptr(GString) letters = g_string_new("+");
    for (size_t i = 0; i < G_N_ELEMENTS(table); i++) {
        const OptionHelp *option = &table[i].help;
        long_options[i] = (struct option){
            option->name, option->argument ? required_argument : no_argument, NULL, code_of(i)};
        if (option->letter) {
            g_string_append_printf(letters, "%c%s", option->letter, option->argument ? ":" : "");
        }
    }
    opterr = 0;
    optind = 0;
    bool runs_test = false;
    for (int word = 1, code;
         (code = getopt_long(argc, argv, letters->str, long_options, NULL)) != -1; word = optind) {
        const OptionRow *row = row_with_code(code);
        if (!row) {
            return refuse_option(argv[word], error);
        }
        /* With no address, --sbpf is followed by another option, or by -- and a command. */
        if (row->field == offsetof(Options, sbpf) && optarg == argv[optind - 1] && *optarg == '-') {
            runs_test = true;
            optind--;
        } else if (!row->read((char *)options + row->field, optarg, error)) {
            g_prefix_error(error, "--%s: ", row->help.name);
            return false;
        }
    }
    options->sbpf_command = runs_test ? &argv[optind] : NULL;
    options->program = optind < argc && !runs_test ? argv[optind] : NULL;
    options->arguments = &argv[runs_test ? argc : MIN(optind + 1, argc)];
    return !runs_test || (optind < argc && !options->sbpf) ||
           fail(error, "--sbpf needs either HOST:PORT, or a command: --sbpf -- cargo test");
}

static bool choose_entry(Options *options, GError **error) {
    const char *ways[] = {[ENTRY_ATTACH] = options->process,
                          [ENTRY_CORE] = options->core,
                          [ENTRY_REMOTE] = options->remote,
                          [ENTRY_SBPF] = options->sbpf_command ? "" : options->sbpf};
    for (EntryKind way = ENTRY_ATTACH; way <= ENTRY_SBPF; way++) {
        if (ways[way] && options->entry != ENTRY_LAUNCH) {
            return fail(error, "give only one of -p, --core, --remote and --sbpf");
        }
        options->entry = ways[way] ? way : options->entry;
    }
    if (options->entry == ENTRY_LAUNCH && !options->program) {
        return fail(error, "no program to debug; see ltui --help");
    }
    if (options->entry == ENTRY_CORE && !options->program) {
        return fail(error, "--core needs the program too: ltui --core CORE PROGRAM");
    }
    if (options->entry == ENTRY_ATTACH && options->program) {
        return fail(error, "unexpected '%s' after -p %s; a process needs no program or arguments",
                    options->program, options->process);
    }
    if (options->entry != ENTRY_LAUNCH && options->arguments[0]) {
        return fail(error, "unexpected '%s' after the program; options go before it",
                    options->arguments[0]);
    }
    return true;
}

static bool check_options_fit_entry(const Options *options, GError **error) {
    EntryKind entry = options->entry;
    if (options->sysroot && entry != ENTRY_CORE && entry != ENTRY_REMOTE) {
        return fail(error, "--sysroot is for --core and --remote");
    }
    if (options->sbpf_skip && entry != ENTRY_SBPF) {
        return fail(error, "--sbpf-skip is for --sbpf");
    }
    if (options->follow_fork && (entry == ENTRY_CORE || entry == ENTRY_SBPF)) {
        return fail(error, "--follow-fork is for a process that runs, not for %s",
                    entry == ENTRY_CORE ? "--core" : "--sbpf");
    }
    return true;
}

void options_choose_process(Options *options, int id) {
    g_autofree char *root = process_root(id);
    options->process_id = id;
    options->source_map.root = intern(root);
}

static bool read_process_id(Options *options, GError **error) {
    const char *process = options->process;
    guint64 id = 0;
    if (process && strspn(process, "0123456789") == strlen(process) &&
        !g_ascii_string_to_unsigned(process, 10, 1, G_MAXINT, &id, NULL)) {
        return fail(error, "-p: '%s' is no process id", process);
    }
    if (id) {
        options_choose_process(options, (int)id);
    }
    return true;
}

bool options_parse(Options *options, int argc, char **argv, GError **error) {
    *options = (Options){
        .breakpoints = g_new0(char *, 1),
        .commands = g_new0(char *, 1),
        .task_columns = g_new0(char *, 1),
        .symbols = g_new0(char *, 1),
        .source_map.pairs = g_new0(char *, 1),
        .rule_files = g_new0(char *, 1),
    };
    if (!read_options(options, argc, argv, error)) {
        return false;
    }
    options->batch |= options->json;
    options->tasks |= options->task_columns[0] || options->task_filter;
    g_autofree char *root = options->sysroot ? realpath(options->sysroot, NULL) : NULL;
    options->source_map.root = g_strcmp0(root, "/") == 0 ? NULL : intern(root);
    if (options->help || options->list_keys || options->version) {
        return true;
    }
    if (options->timeout_seconds > 0 && !options->batch) {
        return fail(error, "--timeout is for --batch and --json; on screen, Ctrl-C interrupts");
    }
    return choose_entry(options, error) && check_options_fit_entry(options, error) &&
           read_process_id(options, error);
}

void options_clear(Options *options) {
    g_free(options->breakpoints);
    g_free(options->commands);
    g_free(options->task_columns);
    g_free(options->symbols);
    g_free(options->source_map.pairs);
    g_free(options->rule_files);
}
