#include "sbpf/test_run.h"

#include "base/error.h"
#include "base/signal_name.h"
#include "model/process.h"

#include <errno.h>
#include <fcntl.h>
#include <netinet/in.h>
#include <signal.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* A port that is bound but does not listen can still be bound by the VM, and by nothing else. */
static int reserve_port(TestRun *run) {
    struct sockaddr_in address = {AF_INET, 0, {htonl(INADDR_LOOPBACK)}};
    run->reservation = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(run->reservation, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    bool is_bound = bind(run->reservation, (struct sockaddr *)&address, sizeof address) == 0 &&
                    getsockname(run->reservation, (struct sockaddr *)&address,
                                &(socklen_t){sizeof address}) == 0;
    return is_bound ? ntohs(address.sin_port) : 0;
}

static void set(TestRun *run, const char *name, const char *value) {
    run->environment = g_environ_setenv(run->environment, name, value, TRUE);
}

/* Cargo runs a test in its package's folder, so every path is made absolute. */
static char *folder_from(const char *variable) {
    const char *value = g_getenv(variable);
    return value && *value ? g_canonicalize_filename(value, NULL) : NULL;
}

static void prepare(TestRun *run) {
    const Options *options = run->setup->options;
    GPtrArray *folders = run->workspace.folders;
    char *output = folder_from("SBF_OUT_DIR");
    if (output) {
        g_ptr_array_insert(folders, 0, output);
    }
    g_ptr_array_add(folders, g_strdup(run->trace_folder));
    run->address = g_strdup_printf("127.0.0.1:%d", run->port);
    run->environment = g_get_environ();
    set(run, "SBF_DEBUG_PORT", strchr(run->address, ':') + 1);
    set(run, "SBF_TRACE_DIR", run->trace_folder);
    set(run, "SBF_OUT_DIR", output ? output : run->workspace.output_folder);
    /* Two VMs cannot share the port. */
    set(run, "RUST_TEST_THREADS", "1");
    set(run, "NEXTEST_TEST_THREADS", "1");

    guint given = g_strv_length(options->symbols);
    run->symbols = g_new0(char *, given + folders->len + 1);
    memcpy(run->symbols, options->symbols, given * sizeof(char *));
    memcpy(run->symbols + given, folders->pdata, folders->len * sizeof(char *));
}

TestRun *test_run_new(const TargetSetup *setup, GError **error) {
    TestRun *run = g_new(TestRun, 1);
    *run = (TestRun){setup, workspace_read(setup->options->sbpf_command),
                     .trace_folder = folder_from("SBF_TRACE_DIR"), .ended_fd = -1};
    run->port = reserve_port(run);
    if (!run->port) {
        fail(error, "cannot find a free port: %s", g_strerror(errno));
    } else if (!run->trace_folder) {
        run->trace_folder = g_dir_make_tmp("ltui-trace-XXXXXX", error);
        run->owns_trace_folder = run->trace_folder != NULL;
    }
    if (!run->port || !run->trace_folder) {
        test_run_free(run);
        return NULL;
    }
    prepare(run);
    return run;
}

void test_run_remove_traces(const TestRun *run, bool with_folder) {
    g_autoptr(GDir) listing =
        run->owns_trace_folder ? g_dir_open(run->trace_folder, 0, NULL) : NULL;
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(run->trace_folder, name, NULL);
        if (with_folder || !g_str_has_suffix(name, ".map")) {
            unlink(path);
        }
    }
    if (listing && with_folder) {
        rmdir(run->trace_folder);
    }
}

void test_run_free(TestRun *run) {
    test_run_kill(run);
    test_run_remove_traces(run, true);
    close(run->reservation);
    workspace_clear(&run->workspace);
    g_strfreev(run->environment);
    g_free(run->symbols);
    g_free(run->trace_folder);
    g_free(run->address);
    g_free(run);
}

/* In a session of its own, so that what ends ltui does not end the test. */
static void enter_session(void *has_terminal) {
    process_enter_session(NULL);
    if (has_terminal) {
        ioctl(STDIN_FILENO, TIOCSCTTY, 0);
    }
}

/* The option would win over the variable. */
static char **with_one_thread(char **given) {
    static const char option[] = "--test-threads";
    char **command = g_strdupv(given);
    for (char **word = command; *word; word++) {
        bool is_apart = g_str_equal(*word, option) && word[1];
        if (is_apart || (g_str_has_prefix(*word, option) && (*word)[strlen(option)] == '=')) {
            g_free(word[is_apart]);
            word[is_apart] = g_strconcat(is_apart ? "" : option, is_apart ? "1" : "=1", NULL);
        }
    }
    return command;
}

bool test_run_start(TestRun *run, GError **error) {
    const char *path = run->setup->terminal;
    g_auto(GStrv) command = with_one_thread(run->setup->options->sbpf_command);
    int terminal = path ? open(path, O_RDWR | O_NOCTTY | O_CLOEXEC) : -1;
    g_autoptr(GError) failure = NULL;
    /* A batch has joined its standard output to its standard error, so all three are inherited. */
    GSpawnFlags flags =
        G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | (path ? 0 : G_SPAWN_CHILD_INHERITS_STDIN);
    bool has_started =
        g_spawn_async_with_fds(NULL, command, run->environment, flags, enter_session, (void *)path,
                               &run->process_id, terminal, terminal, terminal, &failure);
    if (terminal >= 0) {
        close(terminal);
    }
    if (!has_started) {
        return fail(error, "cannot run the test: %s", failure->message);
    }
    run->ended_fd = process_open(run->process_id);
    return run->ended_fd >= 0 ||
           fail(error, "cannot watch the test (%s): that needs Linux 5.3", g_strerror(errno));
}

static bool reap(TestRun *run, int flags, int *status) {
    if (!run->process_id || TEMP_FAILURE_RETRY(waitpid(run->process_id, status, flags)) == 0) {
        return false;
    }
    run->process_id = 0;
    close(run->ended_fd);
    run->ended_fd = -1;
    return true;
}

void test_run_kill(TestRun *run) {
    if (run->process_id) {
        kill(-run->process_id, SIGKILL);
        reap(run, 0, NULL);
    }
}

bool test_run_take_end(TestRun *run, Arena *arena, Stop *stop) {
    int status = 0;
    if (!reap(run, WNOHANG, &status)) {
        return false;
    }
    *stop = (Stop){STOP_EXIT, .exit_code = WEXITSTATUS(status)};
    if (WIFSIGNALED(status)) {
        stop->signal = signal_name(WTERMSIG(status));
    }
    stop->description = stop->signal ? arena_printf(arena, "killed by %s", stop->signal)
                                     : arena_printf(arena, "exited with %d", stop->exit_code);
    return true;
}

const char *test_run_advice(const TestRun *run, Arena *arena, const Stop *end) {
    const char *name = run->setup->options->sbpf_command[0];
    if (run->workspace.missing_feature) {
        return arena_printf(arena, "the test's harness has no debugger: write %s",
                            run->workspace.missing_feature);
    }
    return arena_printf(
        arena, "%s %s before any SBPF program ran%s", name, end->description,
        end->exit_code || end->signal
            ? ""
            : ": does a test match, and has its harness the feature sbpf-debugger?");
}
