#include "ui.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "core/state.h"
#include "draw/surface.h"
#include "git/annotator.h"
#include "input/line_editor.h"
#include "loop/catalog.h"
#include "loop/loop.h"
#include "loop/paint.h"
#include "panes/source/source_pane.h"
#include "panes/stacks/stack_pane.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "tty/tty.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/search.h"

#include <stdio.h>
#include <stdlib.h>

static bool wants_no_colour(const Ui *ui) {
    const char *setting = getenv("NO_COLOR");
    return setting && *setting && !ui->options->theme && !ui->config->theme;
}

static bool load_theme(const Ui *ui, Theme *theme, GError **error) {
    const Config *config = ui->config;
    bool from_config = !ui->options->theme && config->theme;
    const char *name = from_config ? config->theme : ui->options->theme;
    if (!name) {
        theme_read_built_in(theme, wants_no_colour(ui) ? THEME_WITHOUT_COLOUR : THEME_DEFAULT);
        return true;
    }
    g_autofree char *folder = from_config ? g_path_get_dirname(config->path) : NULL;
    g_autofree char *path = theme_locate(name, folder, error);
    if (path) {
        theme_read_built_in(theme, THEME_DEFAULT);
        return theme_read_file(theme, path, error);
    }
    if (!*error) {
        theme_read_built_in(theme, name);
    } else if (from_config) {
        g_prefix_error(error, "%s:%d: ", config->path, config->theme_line);
    }
    return !*error;
}

static bool can_stay_open(const PaneClass *class) {
    return class->keys && class->place != PLACE_OVERLAY;
}

static bool check_open_panes(const Config *config, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const PaneClass *class = NULL;
    for (size_t i = 0; (class = catalog_class_at(i)); i++) {
        if (can_stay_open(class)) {
            g_strv_builder_add(builder, class->name);
        }
    }
    g_auto(GStrv) names = g_strv_builder_end(builder);
    for (char **name = config->open_panes; *name; name++) {
        if (!g_strv_contains((const char *const *)names, *name)) {
            g_autofree char *hint = spelling_hint(*name, (const char *const *)names);
            return fail(error, "%s:%d: unknown pane '%s'%s", config->path, config->open_panes_line,
                        *name, hint);
        }
    }
    return true;
}

static void free_pane(void *element) {
    Pane *pane = element;
    g_free(pane->state);
    g_free(pane);
}

static void make_panes(Ui *ui) {
    ui->panes = g_ptr_array_new_with_free_func(free_pane);
    const PaneClass *class = NULL;
    for (PanePlace place = 0; place <= PLACE_OVERLAY; place++) {
        for (size_t i = 0; (class = catalog_class_at(i)); i++) {
            if (class->place == place) {
                Pane *pane = g_malloc0(MAX(class->size, sizeof(Pane)));
                *pane = (Pane){class, ui, .state = g_new0(PaneState, 1)};
                pane->state->at_end = class->follows_end;
                g_ptr_array_add(ui->panes, pane);
            }
        }
    }
    ui->native = ui_pane(ui, &native_pane_class);
    ui->logical = ui_pane(ui, &logical_pane_class);
    ui->source = ui_pane(ui, &source_pane_class);
    ui->native->state->open = ui->logical->state->open = ui->source->state->open = true;
    ui->focus = ui->earlier_focus = ui->logical;
}

static void set_up(Ui *ui) {
    ui->view_serial = 1;
    ui->watches = g_array_new(FALSE, FALSE, sizeof(Watch));
    ui->annotator = ui->options->no_git ? NULL : annotator_new(ui->options->since);
    ui->run = run_new();
    ui->requests = requests_new();
    ui->selection = selection_new();
    ui->messages = messages_new();
    ui->prompt = line_editor_new();
    ui->search = search_new();
    make_panes(ui);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->init) {
            pane->class->init(pane);
        }
    }
    layout_update(ui);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (g_strv_contains((const char *const *)ui->config->open_panes, pane->class->name)) {
            layout_open(pane, false);
        }
    }
}

/* The session goes first: a launched program still has the terminal that a pane owns. */
static void tear_down(Ui *ui) {
    requests_close(ui);
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->destroy) {
            pane->class->destroy(pane);
        }
    }
    g_ptr_array_unref(ui->panes);
    search_free(ui->search);
    line_editor_free(ui->prompt);
    messages_free(ui->messages);
    selection_free(ui->selection);
    requests_free(ui->requests);
    run_free(ui->run);
    g_clear_pointer(&ui->annotator, annotator_free);
    g_array_unref(ui->watches);
}

static void start_session(Ui *ui) {
    bool ready = true;
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class->before_session) {
            ready &= pane->class->before_session(pane, ui->options, &ui->setup);
        }
    }
    if (ready) {
        ui_start_session(ui);
    }
}

static void adapt_to_terminal(const Ui *ui, Theme *theme) {
    if (!tty_has_colour()) {
        theme_read_built_in(theme, THEME_WITHOUT_COLOUR);
    }
    surface_use_theme(theme, tty_has_colour() && !wants_no_colour(ui));
    glyph_use_ascii(ui->config->ascii || !tty_has_unicode());
    row_set_tab_width(ui->config->tab_width);
}

static int report(int status, const char *failure) {
    if (failure) {
        g_autofree char *line = printable_line(failure);
        fprintf(stderr, "ltui: %s\n", line);
    }
    return status;
}

int ui_run(Options *options, SessionSetup setup, const Config *config) {
    g_autoptr(Keymap) keymap = catalog_keymap_new();
    Ui ui = {options, setup, config, keymap};
    Theme theme;
    g_autoptr(GError) error = NULL;
    if (!keymap_configure(keymap, config, &error) || !load_theme(&ui, &theme, &error) ||
        !check_open_panes(config, &error) || !tty_open(config->mouse, &error)) {
        return report(EXIT_USAGE, error->message);
    }
    adapt_to_terminal(&ui, &theme);
    set_up(&ui);
    paint_screen(&ui);
    start_session(&ui);
    loop_run(&ui);
    tty_leave_screen();
    tear_down(&ui);
    tty_close();
    g_autofree char *failure = ui.failure;
    return report(ui.exit_status, failure);
}

void ui_quit(Ui *ui, int status, const char *message) {
    if (!ui->leaving) {
        ui->leaving = true;
        ui->exit_status = status;
        ui->failure = g_strdup(message);
    }
}

const Options *ui_options(const Ui *ui) {
    return ui->options;
}

Annotator *ui_annotator(const Ui *ui) {
    return ui->annotator;
}

Pane *ui_pane(const Ui *ui, const PaneClass *class) {
    for (guint i = 0; i < ui->panes->len; i++) {
        Pane *pane = ui->panes->pdata[i];
        if (pane->class == class) {
            return pane;
        }
    }
    return NULL;
}

const char *ui_key_for(const Ui *ui, const char *action) {
    const Binding *binding = keymap_named(ui->keymap, action);
    return binding && binding->key_count > 0 ? binding->first_name : "(no key)";
}
