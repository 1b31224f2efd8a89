/* The actions that give something to keep or to hand on: a report, a note, a core, a copy. */
#include "loop/actions.h"

#include "base/printable.h"
#include "panes/classes.h"
#include "panes/values/value_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

typedef struct {
    RequestKind request;
    const char *noun;
    const char *suffix;
    const char *label;
    void (*accept)(Pane *pane, const char *name);
} Saving;

static char *unused_name(const Saving *saving) {
    char *name = g_strdup_printf("ltui-%s%s", saving->noun, saving->suffix);
    for (unsigned number = 2; g_file_test(name, G_FILE_TEST_EXISTS); number++) {
        g_free(name);
        name = g_strdup_printf("ltui-%s-%u%s", saving->noun, number, saving->suffix);
    }
    return name;
}

static void save_report_as(Pane *pane, const char *name);
static void save_note_as(Pane *pane, const char *name);
static void save_core_as(Pane *pane, const char *name);

enum {
    SAVE_REPORT,
    SAVE_NOTE,
    SAVE_CORE,
};

static const Saving savings[] = {
    [SAVE_REPORT] = {REQUEST_SAVE_REPORT, "report", ".txt", "Save as (.txt or .json)",
                     save_report_as},
    [SAVE_NOTE] = {REQUEST_SAVE_NOTE, "note", ".md", "Save the note as", save_note_as},
    [SAVE_CORE] = {REQUEST_SAVE_CORE, "core", "", "Save the core as", save_core_as},
};

static void save_as(Ui *ui, const Saving *saving, const char *name) {
    g_autofree char *path = !*name ? unused_name(saving)
                            : g_str_has_prefix(name, "~/")
                                ? g_build_filename(g_get_home_dir(), name + 2, NULL)
                                : g_strdup(name);
    g_autofree char *saved = g_strdup_printf("Saved the %s as %s", saving->noun, path);
    g_autofree char *values = value_pane_text(ui_pane(ui, &variables_pane_class));
    Request request = {saving->request, .frame = selection_frame(ui), .text = path,
                       .values = values};
    requests_send(ui, &request, saved);
}

static void save_report_as(Pane *pane, const char *name) {
    save_as(pane->ui, &savings[SAVE_REPORT], name);
}

static void save_note_as(Pane *pane, const char *name) {
    save_as(pane->ui, &savings[SAVE_NOTE], name);
}

static void save_core_as(Pane *pane, const char *name) {
    save_as(pane->ui, &savings[SAVE_CORE], name);
}

static void ask_for_name(Pane *pane, int kind) {
    const Saving *saving = &savings[kind];
    g_autofree char *name = unused_name(saving);
    g_autofree char *label = g_strdup_printf("%s [%s]: ", saving->label, name);
    prompt_open(pane, &(PromptSpec){.label = label,
                                    .history = saving->noun,
                                    .verbatim = true,
                                    .accept = saving->accept});
}

static void copy_stack(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    if (reply->error) {
        messages_error(owner, "%s", reply->error);
    } else {
        tty_copy(reply->text);
        messages_info(owner, "Sent the stack to the terminal's clipboard.");
    }
    event_free(reply);
}

static void read_row(Pane *pane, size_t index, GString *words) {
    const ValueNode *node = value_pane_node_in_focus(pane->ui);
    if (node) {
        g_autofree char *name = value_node_expression(node);
        g_string_printf(words, "%s = %s", name, node->variable.value ? node->variable.value : "");
        return;
    }
    Row row;
    row_begin_search(&row, words);
    pane->class->draw_row(pane, index, &row);
}

static void copy(Pane *pane) {
    Ui *ui = pane->ui;
    if (pane == ui->logical) {
        Request request = selection_request(ui, REQUEST_STACK_TEXT);
        requests_ask(ui, &request, copy_stack, ui, NULL);
        return;
    }
    size_t count = list_count(pane);
    if (count == 0) {
        messages_info(ui, "There is no row to copy.");
        return;
    }
    g_autoptr(GString) words = g_string_new(NULL);
    read_row(pane, pane->at_end ? count - 1 : MIN(pane->cursor, count - 1), words);
    g_autofree char *text = printable_line(g_strstrip(words->str));
    tty_copy(text);
    messages_info(ui, "Sent the row to the terminal's clipboard.");
}

const Action share_actions[] = {
    {"save-report", "W", "save the report to a file", .run_with = ask_for_name,
     .argument = SAVE_REPORT},
    {"save-note", "P", "write a Markdown note: the stack, its commits and the open values",
     .run_with = ask_for_name, .argument = SAVE_NOTE},
    {"save-core", "Z", "save a core, to open later with --core", .run_with = ask_for_name,
     .argument = SAVE_CORE},
    {"copy", "y", "copy the row, or in the logical pane the stack", copy},
    {NULL},
};
