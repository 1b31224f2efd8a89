#include "launch/tool.h"

#include "base/error.h"
#include "base/path.h"
#include "model/process.h"

#include <poll.h>
#include <signal.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    /* A daemon that the tool has started can hold its pipes open, so its end is looked for too. */
    POLL_MS = 100,
    LINE_LIMIT = 16 << 10,
    OUTPUT_LIMIT = 256 << 20,
};

typedef struct {
    int descriptor; /* -1 at its end */
    GString *text;
    bool is_printed;
} Stream;

typedef struct {
    const Build *build;
    const Tool *tool;
    Diagnostics diagnostics;
} Reader;

static void print_lines(Reader *reader, Stream *stream) {
    GString *text = stream->text;
    while (text->len > 0) {
        const char *end = memchr(text->str, '\n', MIN(text->len, LINE_LIMIT));
        size_t length = end ? (size_t)(end - text->str) : MIN(text->len, LINE_LIMIT);
        if (!end && length < LINE_LIMIT && stream->descriptor >= 0) {
            return;
        }
        g_autofree char *words = g_strchomp(g_strndup(text->str, length));
        BuildLine line = diagnostics_read(&reader->diagnostics, words);
        reader->build->print(reader->build->payload, &line);
        if (reader->tool->errors) {
            g_string_append_printf(reader->tool->errors, "%s\n", words);
        }
        g_string_erase(text, 0, (gssize)(length + (end != NULL)));
    }
}

static void end_stream(Reader *reader, Stream *stream) {
    if (stream->descriptor >= 0) {
        close(stream->descriptor);
        stream->descriptor = -1;
    }
    if (stream->is_printed) {
        print_lines(reader, stream);
    }
}

static void read_stream(Reader *reader, Stream *stream) {
    char bytes[4096];
    ssize_t count = TEMP_FAILURE_RETRY(read(stream->descriptor, bytes, sizeof bytes));
    if (count <= 0 || stream->text->len > OUTPUT_LIMIT) {
        end_stream(reader, stream);
        return;
    }
    g_string_append_len(stream->text, bytes, count);
    if (stream->is_printed) {
        print_lines(reader, stream);
    }
}

static bool has_ended(pid_t child) {
    siginfo_t end = {0};
    return waitid(P_PID, (id_t)child, &end, WEXITED | WNOHANG | WNOWAIT) != 0 || end.si_pid != 0;
}

/* False where it is cancelled. */
static bool follow(Reader *reader, pid_t child, Stream streams[2]) {
    Progress *progress = reader->build->progress;
    g_autofree char *what = g_strconcat("running ", path_base_name(reader->tool->words[0]), NULL);
    while (progress_report(progress, what, 0, 0)) {
        struct pollfd sources[] = {{streams[0].descriptor, POLLIN, 0},
                                   {streams[1].descriptor, POLLIN, 0},
                                   {progress_cancel_fd(progress), POLLIN, 0}};
        bool is_over = has_ended(child);
        bool is_silent = streams[0].descriptor < 0 && streams[1].descriptor < 0;
        if (poll(sources, G_N_ELEMENTS(sources),
                 is_over     ? 0
                 : is_silent ? 1
                             : POLL_MS) == 0 &&
            is_over) {
            return true;
        }
        for (int i = 0; i < 2; i++) {
            if (sources[i].revents) {
                read_stream(reader, &streams[i]);
            }
        }
    }
    return false;
}

bool tool_run(const Build *build, const Tool *tool, GError **error) {
    g_autoptr(GString) output = g_string_new(NULL);
    g_autoptr(GString) errors = g_string_new(NULL);
    Stream streams[] = {{-1, tool->output ? tool->output : output, !tool->output},
                        {-1, errors, true}};
    const char *name = path_base_name(tool->words[0]);
    GPid child;
    if (!g_spawn_async_with_pipes(tool->folder, (char **)tool->words,
                                  tool->environment ? tool->environment : build->environment,
                                  G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD,
                                  process_enter_session, NULL, &child, NULL, &streams[0].descriptor,
                                  &streams[1].descriptor, error)) {
        return false;
    }
    Reader reader = {build, tool, {build->arena, tool->folder ? tool->folder : "."}};
    bool has_finished = follow(&reader, child, streams);
    if (!has_finished) {
        kill(-child, SIGKILL);
    }
    int status = 0;
    TEMP_FAILURE_RETRY(waitpid(child, &status, 0));
    end_stream(&reader, &streams[0]);
    end_stream(&reader, &streams[1]);
    const char *first = reader.diagnostics.first_error;
    return has_finished ? status == 0 || fail(error, "%s failed%s%s", name, first ? ": " : "",
                                              first ? first : "")
                        : fail(error, "%s was cancelled", name);
}

char **words_joined(Arena *arena, const char *const *first, const char *const *second) {
    const char *const *lists[] = {first, second};
    size_t count = g_strv_length((char **)first) + g_strv_length((char **)second);
    const char **joined = arena_array(arena, const char *, count + 1);
    const char **next = joined;
    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (const char *const *word = lists[i]; *word; word++) {
            *next++ = arena_string(arena, *word);
        }
    }
    return (char **)joined;
}

const char *words_value(const char *const *words, const char *option) {
    for (; *words && !g_str_equal(*words, "--"); words++) {
        if (g_str_equal(*words, option)) {
            return words[1];
        }
        if (g_str_has_prefix(*words, option) && (*words)[strlen(option)] == '=') {
            return *words + strlen(option) + 1;
        }
    }
    return NULL;
}
