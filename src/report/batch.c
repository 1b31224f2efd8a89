#include "report/batch.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/quit_signals.h"
#include "base/signal_name.h"
#include "report/output.h"
#include "session/script.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum {
    /* How long an interrupt may take before the target counts as lost. */
    INTERRUPT_TIMEOUT_SECONDS = 20,
    LOAD_TIMEOUT_SECONDS = 120,
};

typedef struct {
    const Options *options;
    Session *session;
    Report *report;
    Script script;
    bool running;
    FrameRef selection;
    gint64 deadline_us; /* 0 for none */
    bool interrupted;
} Batch;

static gint64 seconds_from_now(double seconds) {
    return g_get_monotonic_time() + (gint64)(seconds * G_USEC_PER_SEC);
}

static void start_clock(Batch *batch) {
    double timeout = batch->options->timeout_seconds;
    batch->deadline_us = timeout > 0 ? seconds_from_now(timeout) : 0;
}

static void note_running(Batch *batch) {
    if (!batch->running) {
        start_clock(batch);
    }
    batch->running = true;
}

static bool interrupt(Batch *batch, GError **error) {
    if (batch->interrupted) {
        return fail(error, "the target does not answer");
    }
    if (!batch->running) {
        session_cancel(batch->session); /* a command that does not return */
    }
    session_send(batch->session, &(Request){.kind = REQUEST_INTERRUPT});
    batch->interrupted = true;
    batch->deadline_us = seconds_from_now(INTERRUPT_TIMEOUT_SECONDS);
    return true;
}

/* Ctrl-C asks for the report of a running program; anything else ends the batch. */
static bool handle_signal(Batch *batch, int number, GError **error) {
    if (number == SIGINT && batch->running && !batch->interrupted) {
        return interrupt(batch, error);
    }
    return fail(error, "ended by %s", signal_name(number));
}

static Event *await_event(Batch *batch, GError **error) {
    Event *event = NULL;
    while (!(event = session_take(batch->session))) {
        struct pollfd watched[] = {{session_fd(batch->session), POLLIN, 0},
                                   {quit_signals_fd(), POLLIN, 0}};
        gint64 left_ms = (batch->deadline_us - g_get_monotonic_time() + 999) / 1000;
        int ready =
            poll(watched, G_N_ELEMENTS(watched), batch->deadline_us ? (int)MAX(left_ms, 0) : -1);
        int number = quit_signals_take();
        if ((number && !handle_signal(batch, number, error)) ||
            (ready == 0 && !interrupt(batch, error))) {
            return NULL;
        }
    }
    return event;
}

static void note_command(Batch *batch, const Event *reply) {
    if (!batch->running) {
        batch->deadline_us = 0;
        batch->interrupted = false;
    }
    g_autofree char *refusal = reply->error ? g_strdup_printf("error: %s\n", reply->error) : NULL;
    report_add_command(batch->report, reply->request.text,
                       refusal ? refusal : reply->page.lines[0]);
}

static void print_build_line(const char *text) {
    g_autofree char *line = printable_lines(text);
    fprintf(stderr, "%s\n", line);
}

/* Takes in one event. The reply that holds the snapshot is handed on. */
static bool take_event(Batch *batch, Event **snapshot, GError **error) {
    g_autoptr(Event) event = await_event(batch, error);
    if (!event) {
        return false;
    }
    if (script_take_event(&batch->script, event)) {
        note_command(batch, event);
    }
    switch (event->kind) {
    case EVENT_REPLY:
        if (event->request.kind == REQUEST_SNAPSHOT ||
            event->request.kind == REQUEST_SNAPSHOT_AGAIN) {
            *snapshot = g_steal_pointer(&event);
        }
        break;
    case EVENT_RUNNING:
        /* The time-out is the program's, so it starts anew once the target is open. */
        batch->running &= batch->interrupted;
        note_running(batch);
        break;
    case EVENT_STOPPED:
        batch->running = batch->interrupted = false;
        batch->deadline_us = 0;
        batch->selection = (FrameRef){{event->stop.thread}, FRAME_IN_NATIVE, event->stop.frame};
        break;
    case EVENT_SELECTED:
        batch->selection = event->request.frame;
        break;
    case EVENT_WARNING:
        report_add_warning(batch->report, event->text);
        break;
    case EVENT_BUILD_LINE:
        print_build_line(event->text);
        break;
    case EVENT_LOG:
        report_add_log(batch->report, event->text);
        break;
    case EVENT_FAILED:
        return fail(error, "%s", event->error);
    default:
        break;
    }
    return true;
}

static Event *ask_for_snapshot(Batch *batch, RequestKind kind, GError **error) {
    g_autoptr(Event) reply = NULL;
    session_send(batch->session, &(Request){.kind = kind});
    while (!reply && take_event(batch, &reply, error)) {
    }
    if (reply && reply->error) {
        fail(error, "%s", reply->error);
        return NULL;
    }
    return g_steal_pointer(&reply);
}

/* What was read of a process after it had run on is dropped, warnings and all. */
static Event *take_snapshot(Batch *batch, GError **error) {
    GPtrArray *warnings = batch->report->warnings;
    gint earlier = (gint)warnings->len;
    g_autoptr(Event) reply = ask_for_snapshot(batch, REQUEST_SNAPSHOT, error);
    while (reply && reply->page.snapshot->standstill.is_partial) {
        g_ptr_array_set_size(warnings, earlier);
        g_clear_pointer(&reply, event_free);
        reply = ask_for_snapshot(batch, REQUEST_SNAPSHOT_AGAIN, error);
    }
    return g_steal_pointer(&reply);
}

static Event *reach_snapshot(Batch *batch, GError **error) {
    note_running(batch);
    if (batch->deadline_us && batch->options->entry == ENTRY_LAUNCH) {
        /* Reading a large program's debug info is no part of its run. */
        batch->deadline_us += (gint64)LOAD_TIMEOUT_SECONDS * G_USEC_PER_SEC;
    }
    g_autoptr(Event) reply = NULL;
    while (!script_is_done(&batch->script)) {
        if (script_send_next(&batch->script, batch->session, batch->selection)) {
            start_clock(batch);
        }
        if (!take_event(batch, &reply, error)) {
            return NULL;
        }
    }
    return take_snapshot(batch, error);
}

/* From here on whatever a library or a script prints goes to standard error. */
static FILE *take_standard_output(GError **error) {
    FILE *output = fdopen(fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, STDERR_FILENO + 1), "w");
    if (!output) {
        fail(error, "standard output is closed");
    }
    dup2(STDERR_FILENO, STDOUT_FILENO);
    return output;
}

bool batch_run(const SessionSetup *setup, GError **error) {
    FILE *output = take_standard_output(error);
    if (!output) {
        return false;
    }
    Session *session = session_start(setup);
    g_autoptr(Report) report = report_new(setup->options);
    Batch batch = {setup->options, session, report, {setup->options->commands}};
    g_autoptr(Event) reply = reach_snapshot(&batch, error);
    /* Before git is asked, so that an attached process stands still no longer than it must. */
    session_close(batch.session);
    batch.running = false;
    report->snapshot = reply ? reply->page.snapshot : NULL;
    bool printed = reply &&
                   (report_annotate(report, quit_signals_fd()) ||
                    handle_signal(&batch, quit_signals_take(), error)) &&
                   report_write(report, setup->options->json, output, error);
    fclose(output);
    return printed;
}
