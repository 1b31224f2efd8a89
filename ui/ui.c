#include "ui.h"

#include "base/error.h"
#include "base/printable.h"
#include "base/spelling.h"
#include "draw/surface.h"
#include "git/annotator.h"
#include "loop/catalog.h"
#include "loop/execution.h"
#include "loop/loop.h"
#include "loop/paint.h"
#include "panes/classes.h"
#include "state/run.h"
#include "state/selection.h"
#include "tty/tty.h"
#include "widgets/layout.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"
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

static bool check_open_panes(const Config *config, GError **error) {
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    for (size_t i = 0; catalog_classes[i]; i++) {
        const PaneClass *class = catalog_classes[i];
        if (class->keys && class->place != PLACE_OVERLAY) {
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

static Pane *new_pane(Ui *ui, const PaneClass *class) {
    Pane *pane = g_malloc0(class->size);
    *pane = (Pane){class, ui, .title = class->title, .at_end = class->follows_end};
    if (class->init) {
        class->init(pane);
    }
    return pane;
}

static void make_panes(Ui *ui) {
    Pane **end = &ui->panes;
    for (PanePlace place = 0; place <= PLACE_OVERLAY; place++) {
        for (size_t i = 0; catalog_classes[i]; i++) {
            if (catalog_classes[i]->place == place) {
                *end = new_pane(ui, catalog_classes[i]);
                end = &(*end)->next;
            }
        }
    }
    ui->native = ui_pane(ui, &native_pane_class);
    ui->logical = ui_pane(ui, &logical_pane_class);
    ui->source = ui_pane(ui, &source_pane_class);
    ui->native->open = ui->logical->open = ui->source->open = true;
    ui->focus = ui->earlier_focus = ui->logical;
}

static void set_up(Ui *ui) {
    ui->watches = g_array_new(FALSE, FALSE, sizeof(Watch));
    ui->annotator = ui->options->no_git ? NULL : annotator_new(ui->options->since);
    ui->run = g_new0(Run, 1);
    ui->selection = selection_new();
    ui->execution = execution_new(ui->options);
    ui->messages = messages_new();
    ui->prompt = prompt_new();
    ui->search = search_new();
    make_panes(ui);
    layout_update(ui);
    for (Pane *pane = ui->panes; pane; pane = pane->next) {
        if (g_strv_contains((const char *const *)ui->config->open_panes, pane->class->name)) {
            layout_open(pane, false);
        }
    }
}

static void start_session(Ui *ui) {
    g_autoptr(GError) error = NULL;
    if (ui->options->sbpf_command) {
        layout_open(ui_pane(ui, &terminal_pane_class), false);
    }
    if (ui->options->entry == ENTRY_LAUNCH || ui->options->sbpf_command) {
        terminal_pane_open_pty(ui, &error);
    }
    if (error) {
        ui_quit(ui, EXIT_TARGET_FAILED, error->message);
    } else if (ui->options->entry == ENTRY_ATTACH && ui->options->process_id == 0) {
        process_picker_open(ui);
    } else {
        ui->session = session_start(&ui->setup);
    }
}

static void adapt_to_terminal(const Ui *ui, Theme *theme) {
    if (!ui->tty.has_colour) {
        theme_read_built_in(theme, THEME_WITHOUT_COLOUR);
    }
    surface_use_theme(theme, ui->tty.has_colour && !wants_no_colour(ui));
    glyph_use_ascii(ui->config->ascii || !ui->tty.has_unicode);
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
    /* The screen's memory goes with the process. A static keeps it in a leak checker's reach. */
    static Ui ui;
    ui = (Ui){options, config, catalog_keymap_new(), setup};
    Theme theme;
    g_autoptr(GError) error = NULL;
    if (!keymap_configure(ui.keymap, config, &error) || !load_theme(&ui, &theme, &error) ||
        !check_open_panes(config, &error) || !tty_open(&ui.tty, config->mouse, &error)) {
        return report(EXIT_USAGE, error->message);
    }
    adapt_to_terminal(&ui, &theme);
    set_up(&ui);
    paint_screen(&ui);
    start_session(&ui);
    loop_run(&ui);
    tty_leave_screen();
    g_clear_pointer(&ui.session, session_close);
    g_clear_pointer(&ui.annotator, annotator_free);
    tty_close();
    return report(ui.exit_status, ui.failure);
}

void ui_list_keys(KeyVisitor *visit, void *payload) {
    g_autoptr(Keymap) keymap = catalog_keymap_new();
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        visit(payload, binding->group, binding->action.name, binding->all_names,
              binding->action.help);
    }
}
