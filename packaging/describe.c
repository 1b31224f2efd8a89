/* Fills in the man page or a shell's completions from the tables of options and keys.
 * Usage: ltui_describe FORMAT TEMPLATE OUTPUT */
#include "config/options.h"
#include "ui.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef void OptionWriter(GString *text, const OptionHelp *option);

static char *replaced(const char *text, const char *old, const char *new) {
    GString *result = g_string_new(text);
    g_string_replace(result, old, new, 0);
    return g_string_free(result, FALSE);
}

static void append_roff(GString *text, const char *words) {
    g_autofree char *backslashes = replaced(words, "\\", "\\e");
    g_autofree char *dashes = replaced(backslashes, "-", "\\-");
    g_string_append_printf(text, "\\&%s", dashes);
}

static bool takes_file(const OptionHelp *option) {
    return g_strcmp0(option->argument, "FILE") == 0 || g_strcmp0(option->argument, "DIR") == 0 ||
           strcmp(option->name, "theme") == 0;
}

static void write_man_option(GString *text, const OptionHelp *option) {
    g_string_append(text, ".TP\n\\fB");
    if (option->letter) {
        g_string_append_printf(text, "\\-%c, ", option->letter);
    }
    g_string_append(text, "\\-\\-");
    append_roff(text, option->name);
    g_string_append_printf(text, "\\fR \\fI%s\\fR\n", option->argument ? option->argument : "");
    append_roff(text, option->help);
    g_string_append_c(text, '\n');
}

/* A word for each spelling; "=" ends one that takes a value, and "=f" one that takes a file. */
static void write_bash_option(GString *text, const OptionHelp *option) {
    const char *ending = takes_file(option) ? "=f" : option->argument ? "=" : "";
    g_string_append_printf(text, "--%s%s ", option->name, ending);
    if (option->letter) {
        g_string_append_printf(text, "-%c%s ", option->letter, ending);
    }
}

static void write_zsh_option(GString *text, const OptionHelp *option) {
    g_autofree char *label = replaced(option->argument ? option->argument : "", ":", "\\:");
    const char *action = takes_file(option) ? "_files" : option->letter == 'p' ? "_pids" : " ";
    g_autofree char *value =
        option->argument ? g_strdup_printf(":%s:%s", label, action) : g_strdup("");
    g_autofree char *help = replaced(option->help, "'", "'\\''");
    g_string_append_printf(text, "    '*--%s%s[%s]%s'\n", option->name, option->argument ? "=" : "",
                           help, value);
    if (option->letter) {
        g_string_append_printf(text, "    '*-%c%s[%s]%s'\n", option->letter,
                               option->argument ? "+" : "", help, value);
    }
}

static void write_fish_option(GString *text, const OptionHelp *option) {
    g_autofree char *help = replaced(option->help, "'", "\\'");
    g_string_append_printf(text, "complete -c ltui -l %s", option->name);
    if (option->letter) {
        g_string_append_printf(text, " -s %c", option->letter);
    }
    const char *value = takes_file(option) ? " -r" : option->argument ? " -x" : "";
    g_string_append_printf(text, "%s -d '%s'\n", value, help);
}

typedef struct {
    GString *text;
    const char *group;
} KeyPage;

static void write_man_key(void *payload, const char *group, const char *action, const char *keys,
                          const char *help) {
    KeyPage *page = payload;
    if (g_strcmp0(group, page->group) != 0) {
        g_string_append_printf(page->text, ".SS %s\n", group);
        page->group = group;
    }
    g_string_append(page->text, ".TP\n\\fB");
    append_roff(page->text, keys);
    g_string_append(page->text, "\\fR\n");
    append_roff(page->text, help);
    g_string_append(page->text, " (\\fI");
    append_roff(page->text, action);
    g_string_append(page->text, "\\fR)\n");
}

static OptionWriter *writer_for(const char *format) {
    static const struct {
        const char *format;
        OptionWriter *write;
    } writers[] = {{"man", write_man_option},
                   {"bash", write_bash_option},
                   {"zsh", write_zsh_option},
                   {"fish", write_fish_option}};
    for (size_t i = 0; i < G_N_ELEMENTS(writers); i++) {
        if (strcmp(writers[i].format, format) == 0) {
            return writers[i].write;
        }
    }
    return NULL;
}

static bool describe(OptionWriter *write, const char *template_path, const char *output,
                     GError **error) {
    g_autofree char *template = NULL;
    if (!g_file_get_contents(template_path, &template, NULL, error)) {
        return false;
    }
    g_autoptr(GString) options = g_string_new(NULL);
    for (size_t i = 0; options_help_at(i); i++) {
        write(options, options_help_at(i));
    }
    g_autoptr(GString) keys = g_string_new(NULL);
    ui_list_keys(write_man_key, &(KeyPage){keys, NULL});
    g_autoptr(GString) text = g_string_new(template);
    g_string_replace(text, "@OPTIONS@", g_strchomp(options->str), 0);
    g_string_replace(text, "@KEYS@", g_strchomp(keys->str), 0);
    g_string_replace(text, "@VERSION@", LTUI_VERSION, 0);
    return g_file_set_contents(output, text->str, -1, error);
}

int main(int argc, char **argv) {
    OptionWriter *write = argc == 4 ? writer_for(argv[1]) : NULL;
    g_autoptr(GError) error = NULL;
    if (write && describe(write, argv[2], argv[3], &error)) {
        return EXIT_SUCCESS;
    }
    fprintf(stderr, "%s\n", error ? error->message : "usage: ltui_describe FORMAT TEMPLATE OUTPUT");
    return EXIT_FAILURE;
}
