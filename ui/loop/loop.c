#include "loop/loop.h"

#include "base/quit_signals.h"
#include "git/annotator.h"
#include "loop/dispatch.h"
#include "loop/execution.h"
#include "loop/paint.h"
#include "panes/classes.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "tty/tty.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/search.h"

#include <poll.h>
#include <stdlib.h>

enum {
    /* What no key has caused is painted no more often than this. */
    FRAME_US = 16000,
    /* Keys and events take turns, so that a flood of one does not hold up the other. */
    INPUT_SLICE_US = 8000,
    EVENT_SLICE_US = 4000,
};

enum {
    FD_QUIT,
    FD_SIGNALS,
    FD_SESSION,
    FD_GIT,
    FD_CAPTURED,
    FD_INPUT,
    FD_FIRST_WATCH,
};

typedef struct {
    int64_t painted_at;
    bool paint_due;
    bool input_waits; /* in curses' own buffer, where poll cannot see it */
    bool searching;
} Loop;

static GArray *list_descriptors(const Ui *ui) {
    const struct pollfd own[FD_FIRST_WATCH] = {
        [FD_QUIT] = {quit_signals_fd(), POLLIN},
        [FD_SIGNALS] = {ui->tty.signal_fd, POLLIN},
        [FD_SESSION] = {ui->session ? session_fd(ui->session) : -1, POLLIN},
        [FD_GIT] = {ui->annotator ? annotator_fd(ui->annotator) : -1, POLLIN},
        [FD_CAPTURED] = {ui->tty.captured_fd, POLLIN},
        [FD_INPUT] = {ui->tty.input_fd, POLLIN},
    };
    GArray *list = g_array_new(FALSE, FALSE, sizeof(struct pollfd));
    g_array_append_vals(list, own, FD_FIRST_WATCH);
    for (guint i = 0; i < ui->watches->len; i++) {
        const Watch *watch = &g_array_index(ui->watches, Watch, i);
        g_array_append_val(list, ((struct pollfd){watch->fd, POLLIN}));
    }
    return list;
}

static int timeout_ms(const Ui *ui, const Loop *loop) {
    if (loop->input_waits || loop->searching) {
        return 0;
    }
    int64_t deadline = loop->paint_due ? loop->painted_at + FRAME_US : selection_deadline(ui);
    return deadline ? (int)((MAX(deadline - g_get_monotonic_time(), 0) + 999) / 1000) : -1;
}

static void take_events(Ui *ui) {
    int64_t deadline = g_get_monotonic_time() + EVENT_SLICE_US;
    for (Event *event; g_get_monotonic_time() < deadline && (event = session_take(ui->session));) {
        run_take_event(ui, event);
        selection_take_event(ui, event);
        execution_take_event(ui, event);
        console_pane_take_event(ui, event);
        build_pane_take_event(ui, event);
        if (event->kind == EVENT_CHOICE) {
            launch_picker_open(ui, &event->page);
        } else if (event->kind == EVENT_LOG) {
            terminal_pane_add_line(ui, event->text);
        } else if (event->kind == EVENT_REPLY) {
            requests_deliver(ui, event);
        }
    }
    execution_proceed(ui);
}

static void take_annotations(Ui *ui) {
    annotator_collect(ui->annotator);
    for (char *warning; (warning = annotator_take_warning(ui->annotator)); g_free(warning)) {
        messages_warn(ui, warning);
    }
}

static void serve_descriptors(Ui *ui, const struct pollfd *ready, guint count) {
    if (ready[FD_SIGNALS].revents) {
        tty_serve_signals();
    }
    if (ready[FD_SESSION].revents) {
        take_events(ui);
    }
    if (ready[FD_GIT].revents) {
        take_annotations(ui);
    }
    if (ready[FD_CAPTURED].revents) {
        messages_read_captured(ui);
    }
    for (guint i = FD_FIRST_WATCH; i < count; i++) {
        const Watch *watch = &g_array_index(ui->watches, Watch, i - FD_FIRST_WATCH);
        if (ready[i].revents) {
            watch->ready(watch->pane);
        }
    }
    selection_check_deadline(ui);
    layout_update(ui);
}

/* True where it stopped for a paint, and more may wait. */
static bool serve_input(Ui *ui) {
    int64_t deadline = g_get_monotonic_time() + INPUT_SLICE_US;
    for (Input input;
         !ui->leaving && (input = keyboard_read(ui->tty.input_fd)).kind != INPUT_NONE;) {
        dispatch_input(ui, input);
        if (g_get_monotonic_time() > deadline) {
            return true;
        }
    }
    return false;
}

static void iterate(Ui *ui, Loop *loop) {
    g_autoptr(GArray) list = list_descriptors(ui);
    struct pollfd *ready = (struct pollfd *)list->data;
    if (poll(ready, list->len, timeout_ms(ui, loop)) < 0) {
        return;
    }
    if (ready[FD_QUIT].revents || ready[FD_INPUT].revents & (POLLHUP | POLLERR | POLLNVAL)) {
        ui_quit(ui, EXIT_SUCCESS, NULL);
        return;
    }
    serve_descriptors(ui, ready, list->len);
    bool typed = ready[FD_INPUT].revents || loop->input_waits;
    if (typed) {
        loop->input_waits = serve_input(ui);
    }
    loop->searching = typed ? search_is_busy(ui) : search_proceed(ui);

    int64_t now = g_get_monotonic_time();
    loop->paint_due = !typed && now < loop->painted_at + FRAME_US;
    if (!loop->paint_due && !ui->leaving) {
        paint_screen(ui);
        loop->painted_at = now;
    }
}

void loop_run(Ui *ui) {
    Loop loop = {.paint_due = true};
    while (!ui->leaving) {
        iterate(ui, &loop);
    }
}
