/* Reads the command line and the user's files, then joins the backends to the screen or a batch. */
#include "backends.h"
#include "base/crash.h"
#include "base/error.h"
#include "base/printable.h"
#include "base/quit_signals.h"
#include "config/config.h"
#include "model/process.h"
#include "report/batch.h"
#include "ui.h"

#include <errno.h>
#include <git2/common.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int complain(const GError *error, int status) {
    g_autofree char *line = printable_line(error->message);
    fprintf(stderr, "ltui: %s\n", line);
    return status;
}

static int print_version(void) {
    g_autoptr(GError) error = NULL;
    const char *lldb = backends_lldb_version(&error);
    int major = 0;
    int minor = 0;
    int revision = 0;
    git_libgit2_version(&major, &minor, &revision);
    printf("ltui %s\nLLDB %s\nlibgit2 %d.%d.%d\n", LTUI_VERSION, lldb ? lldb : "missing", major,
           minor, revision);
    return lldb ? EXIT_SUCCESS : complain(error, EXIT_TARGET_FAILED);
}

static void print_key(G_GNUC_UNUSED void *payload, const char *group, const char *action,
                      const char *keys, const char *help) {
    printf("%s\t%s\t%s\t%s\n", group, action, keys, help);
}

/* With several of that name the screen lets the user pick, and a batch lists them. */
static bool find_process(Options *options, GError **error) {
    if (!options->process || options->process_id) {
        return true;
    }
    g_autoptr(Arena) arena = arena_new();
    size_t count = 0;
    const Process *found = processes_named(arena, options->process, &count);
    if (count == 1) {
        options_choose_process(options, found->id);
    }
    if (count == 0) {
        return fail(error, "no process is named '%s'", options->process);
    }
    if (count == 1 || !options->batch) {
        return true;
    }
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < count; i++) {
        g_string_append_printf(list, "%s%d (%.60s)", i ? ", " : "", found[i].id,
                               found[i].command_line);
    }
    return fail(error, "%zu processes are named '%s'; give -p one of %s", count, options->process,
                list->str);
}

static bool check_symbols(const Options *options, GError **error) {
    for (char **path = options->symbols; *path; path++) {
        if (access(*path, R_OK) != 0) {
            return fail(error, "--symbols: %s: %s", *path, g_strerror(errno));
        }
    }
    return true;
}

static int debug(Options *options) {
    g_autoptr(GError) error = NULL;
    g_autoptr(Config) config = config_load(options->config_file, &error);
    if (!config || !check_symbols(options, &error) || !backends_check_user_files(options, &error)) {
        return complain(error, EXIT_USAGE);
    }
    TargetFactory *make_target =
        find_process(options, &error) ? backends_target_for(options, &error) : NULL;
    if (!make_target) {
        return complain(error, EXIT_TARGET_FAILED);
    }
    options->debuginfod |= config->debuginfod;
    options->fold_patterns = (const char *const *)config->fold_patterns;
    options->unfold_patterns = (const char *const *)config->unfold_patterns;
    SessionSetup setup = {
        .options = options,
        .make_target = make_target,
        .decoders = backends_decoders(),
        .build_command = config->build_command,
    };
    crash_catch();
    quit_signals_catch();
    if (!options->batch) {
        return ui_run(options, setup, config);
    }
    return batch_run(&setup, &error) ? EXIT_SUCCESS : complain(error, EXIT_TARGET_FAILED);
}

int main(int argc, char **argv) {
    setlocale(LC_CTYPE, "");
    g_autoptr(GError) error = NULL;
    Options options;
    int status = EXIT_SUCCESS;
    if (!options_parse(&options, argc, argv, &error)) {
        status = complain(error, EXIT_USAGE);
    } else if (options.help) {
        g_autofree char *usage = options_usage();
        fputs(usage, stdout);
    } else if (options.version) {
        status = print_version();
    } else if (options.list_keys) {
        ui_list_keys(print_key, NULL);
    } else {
        status = debug(&options);
    }
    options_clear(&options);
    return status;
}
