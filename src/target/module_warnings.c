#include "target/module_warnings.h"

#include "program/interpreters.h"

#include <errno.h>
#include <unistd.h>

void warn_of_lost_file(const TargetSetup *setup, const char *path, bool is_local) {
    if (is_local) {
        target_warn(setup,
                    "%s was replaced or deleted after it was loaded, so it is read from memory; "
                    "for its lines, give the old file to --symbols",
                    path);
    } else {
        target_warn(setup, "%s is missing here, or is of another build; see --sysroot", path);
    }
}

void warn_of_wrong_program(const TargetSetup *setup) {
    const Options *options = setup->options;
    target_warn(setup, "%s does not match %s, which is left out", options->core ?: options->remote,
                options->program);
}

void warn_of_missing_debug_info(const TargetSetup *setup, const Module *program,
                                bool is_from_memory) {
    for (char **given = setup->options->symbols; *given; given++) {
        if (access(*given, R_OK) != 0) {
            target_warn(setup, "cannot open %s: %s", *given, g_strerror(errno));
        }
    }
    if (!program) {
        target_warn(setup, "the program's file is not to be found: name a copy of it");
    }
    if (!program || program->debug_path || is_from_memory || module_only_runs_scripts(program)) {
        return;
    }
    for (char **given = setup->options->symbols; *given; given++) {
        if (g_file_test(*given, G_FILE_TEST_IS_REGULAR)) {
            target_warn(setup, "%s is not the debug info of %s: it comes from another build",
                        *given, program->path);
        }
    }
    char **environment = setup->launch->environment;
    target_warn(setup, "%s has no debug info: %s", program->path,
                environment && g_environ_getenv(environment, "CARGO")
                    ? "set debug = true in its Cargo profile"
                    : "build it with -g, or give --symbols");
}
