/* The actions on the screen as a whole, and on what lies outside it. */
#include "loop/actions.h"

#include "base/error.h"
#include "git/annotator.h"
#include "panes/source/source_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "tty/tty.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"
#include "widgets/search.h"

#include <stdlib.h>

static void leave_now(Pane *pane, G_GNUC_UNUSED const char *answer) {
    const Event *failure = pane->ui->run->failure;
    ui_quit(pane->ui, failure ? EXIT_TARGET_FAILED : EXIT_SUCCESS, failure ? failure->error : NULL);
}

static bool answer_leave_warning(Pane *pane, Key key) {
    Ui *ui = pane->ui;
    prompt_close(ui);
    if (key == 'q' || key == 'y' || key == KEYCODE_ENTER) {
        leave_now(pane, NULL);
    } else if (key == 's') {
        requests_send(ui, &(Request){.kind = REQUEST_LET_RUN}, NULL);
        messages_info(ui, "Letting every run through. %s leaves.", ui_key_for(ui, "quit"));
    }
    return true;
}

static void quit(Pane *pane) {
    const char *warning = pane->ui->run->target.leave_warning;
    if (!warning || pane->ui->run->failure) {
        leave_now(pane, NULL);
        return;
    }
    messages_warn(pane->ui, warning);
    prompt_open(pane, &(PromptSpec){.label = " q leave  s stay and let each run through  Esc back ",
                                    .accept = leave_now,
                                    .key = answer_leave_warning});
}

/* Undoes one thing, the most passing first. */
static void cancel(Pane *pane) {
    Ui *ui = pane->ui;
    if (ui->run->progress) {
        requests_cancel(ui);
    } else if (search_dismiss(ui)) {
        return;
    } else if (ui->maximised && pane->class->place != PLACE_OVERLAY) {
        ui->maximised = false;
    } else {
        layout_close_last(ui);
    }
}

static void maximise(Pane *pane) {
    pane->ui->maximised = !pane->ui->maximised;
}

static const char *editor_command(void) {
    const char *choices[] = {getenv("VISUAL"), getenv("EDITOR"), "vi"};
    const char *const *choice = choices;
    while (!*choice || !**choice) {
        choice++;
    }
    return *choice;
}

/* No shell sees the path, and being absolute it cannot pass for an option. */
static bool run_editor(const char *path, uint32_t line, GError **error) {
    g_auto(GStrv) words = NULL;
    if (!g_shell_parse_argv(editor_command(), NULL, &words, error)) {
        return false;
    }
    g_autofree char *place = g_strdup_printf("+%u", MAX(line, 1));
    g_autofree char *absolute = g_canonicalize_filename(path, NULL);
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_addv(builder, (const char **)words);
    g_strv_builder_add_many(builder, place, *path == '/' ? path : absolute, NULL);
    g_auto(GStrv) arguments = g_strv_builder_end(builder);
    return tty_run(arguments, error);
}

static void edit(Pane *pane) {
    Ui *ui = pane->ui;
    Position position = source_pane_position(ui);
    g_autoptr(GError) error = NULL;
    if (!position.file || !g_file_test(position.file, G_FILE_TEST_IS_REGULAR)) {
        messages_info(ui, "There is no file on disk to edit here.");
    } else if (!run_editor(position.file, position.line, &error)) {
        messages_error(ui, "the editor '%s' failed: %s", editor_command(), error->message);
    }
    selection_force_refresh(ui->source);
    if (ui->annotator) {
        annotator_revalidate(ui->annotator);
    }
}

static void suspend(G_GNUC_UNUSED Pane *pane) {
    tty_suspend();
}

static void redraw(G_GNUC_UNUSED Pane *pane) {
    tty_force_redraw();
}

static bool while_no_stack(const Pane *pane) {
    return !action_while_stopped(pane);
}

const Action screen_actions[] = {
    {"quit", "q", "leave; ends what ltui launched, lets what it attached to run on", quit, "leave",
     .hint_applies = while_no_stack},
    {"cancel", "Esc", "close a pane, end a search, or cancel slow work", cancel},
    {"maximise", "O", "give the focused pane the whole screen, and back", maximise},
    {"edit", "e", "open $EDITOR at the line", edit},
    {"suspend", "Ctrl-Z", "back to the shell, until fg", suspend},
    {"redraw", "Ctrl-L", "paint the screen afresh", redraw},
    {NULL},
};
