#include "state/run.h"

#include "base/error.h"
#include "git/annotator.h"
#include "widgets/messages.h"

static void enter(Run *run, RunState state, const Event *event) {
    run->state = state;
    run->stop_number = event->stop_number;
    if (state != RUN_LOST) {
        run->target = event->info;
    }
}

static void keep(Event **slot, Event *event) {
    g_clear_pointer(slot, event_free);
    *slot = event;
}

void run_take_event(Ui *ui, Event *event) {
    Run *run = ui->run;
    if (event->kind != EVENT_WARNING && event->kind != EVENT_BUILD_LINE) {
        keep(&run->progress, NULL);
    }
    switch (event->kind) {
    case EVENT_REPLY:
        break;
    case EVENT_RUNNING:
        keep(&run->other, event);
        enter(run, RUN_RUNNING, event);
        run->resumed_at = event->stop_number;
        break;
    case EVENT_STOPPED:
        keep(&run->stop, event);
        enter(run, event->stop.reason == STOP_EXIT ? RUN_EXITED : RUN_STOPPED, event);
        if (ui->annotator) {
            annotator_revalidate(ui->annotator);
        }
        break;
    case EVENT_REFRESHED:
        keep(&run->stop, event);
        enter(run, RUN_STOPPED, event);
        break;
    case EVENT_BUILDING:
    case EVENT_BUILT:
        run->build = event->kind == EVENT_BUILDING ? BUILD_UNDER_WAY
                     : event->error                ? BUILD_FAILED
                                                   : BUILD_NONE;
        keep(&run->other, event);
        break;
    case EVENT_SELECTED:
    case EVENT_LOG:
    case EVENT_BUILD_LINE:
    case EVENT_CHOICE:
        keep(&run->other, event);
        break;
    case EVENT_BREAKPOINTS:
        keep(&run->breakpoints, event);
        break;
    case EVENT_WARNING:
        keep(&run->other, event);
        messages_warn(ui, event->text);
        break;
    case EVENT_PROGRESS:
        keep(&run->progress, event);
        break;
    case EVENT_FAILED:
        if (run->state == RUN_STARTING) {
            ui_quit(ui, EXIT_TARGET_FAILED, event->error);
        }
        keep(&run->failure, event);
        enter(run, RUN_LOST, event);
        messages_error(ui, "%s", event->error);
        break;
    }
}

bool run_can(const Ui *ui, unsigned abilities) {
    return (ui->run->target.abilities & abilities) == abilities;
}

bool run_has_program(const Ui *ui) {
    return ui->run->state == RUN_STOPPED || ui->run->state == RUN_RUNNING;
}

const char *run_why_not_stopped(const Ui *ui) {
    static const char *const reasons[] = {
        [RUN_STARTING] = "Waiting for the program.",
        [RUN_RUNNING] = "The program is running.",
        [RUN_STOPPED] = NULL,
        [RUN_EXITED] = "The program has ended.",
        [RUN_LOST] = "The target is lost.",
    };
    return ui->run->state == RUN_STARTING && ui->run->build == BUILD_FAILED
               ? "The program is not built."
               : reasons[ui->run->state];
}

const Page *run_breakpoints(const Ui *ui) {
    static const Page none = {.is_last = true};
    const Event *event = ui->run->breakpoints;
    return event ? &event->page : &none;
}
