#include "config/config.h"

#include "base/error.h"
#include "base/spelling.h"
#include "config/ini_file.h"

#include <stddef.h>
#include <string.h>

enum {
    DEFAULT_TAB_WIDTH = 4,
    WIDEST_TAB = 16,
    DEFAULT_STACKS_PERCENT = 40,
    DEFAULT_NATIVE_PERCENT = 42,
    DEFAULT_SIDE_PERCENT = 45,
    SMALLEST_PERCENT = 10,
    LARGEST_PERCENT = 90,
};

typedef struct {
    const char *section;
    const char *key;
    /* Given the member at `offset`. */
    bool (*read)(Config *config, void *member, const IniEntry *entry, GError **error);
    size_t offset;
} Setting;

/* The index of the entry's value among the NULL-ended `words`; -1 after failing. */
static int choose(const IniEntry *entry, const char *const *words, const char *expected,
                  GError **error) {
    for (int i = 0; words[i]; i++) {
        if (g_ascii_strcasecmp(entry->value, words[i]) == 0) {
            return i;
        }
    }
    g_autofree char *hint = spelling_hint(entry->value, words);
    fail(error, "%s is %s, not '%s'%s", entry->key, expected, entry->value, hint);
    return -1;
}

static bool read_switch(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                        GError **error) {
    static const char *const words[] = {"no", "yes", "off", "on", "false", "true", "0", "1", NULL};
    int index = choose(entry, words, "yes or no", error);
    *(bool *)member = index % 2 == 1;
    return index >= 0;
}

static bool read_placement(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                           GError **error) {
    static const char *const words[] = {[STACKS_ABOVE] = "above", [STACKS_LEFT] = "left", NULL};
    int index = choose(entry, words, "above or left", error);
    *(StackPlacement *)member = index == STACKS_LEFT ? STACKS_LEFT : STACKS_ABOVE;
    return index >= 0;
}

static bool read_number(int *member, const IniEntry *entry, int least, int most, GError **error) {
    g_autofree char *digits = g_strstrip(g_strdelimit(g_strdup(entry->value), "%", ' '));
    gint64 number = 0;
    if (!g_ascii_string_to_signed(digits, 10, least, most, &number, NULL)) {
        return fail(error, "%s is a number from %d to %d, not '%s'", entry->key, least, most,
                    entry->value);
    }
    *member = (int)number;
    return true;
}

static bool read_tab_width(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                           GError **error) {
    return read_number(member, entry, 1, WIDEST_TAB, error);
}

static bool read_percent(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                         GError **error) {
    return read_number(member, entry, SMALLEST_PERCENT, LARGEST_PERCENT, error);
}

static bool read_theme(Config *config, G_GNUC_UNUSED void *member, const IniEntry *entry,
                       GError **error) {
    if (!*entry->value) {
        return fail(error, "theme needs a name or a file");
    }
    g_free(config->theme);
    config->theme = g_strdup(entry->value);
    config->theme_line = entry->line;
    return true;
}

static bool read_command(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                         GError **error) {
    g_free(*(char **)member);
    *(char **)member = g_strdup(entry->value);
    return *entry->value || fail(error, "command is empty");
}

static void append_word(char ***list, const char *word) {
    if (*word) {
        guint length = g_strv_length(*list);
        *list = g_renew(char *, *list, length + 2);
        (*list)[length] = g_strdup(word);
        (*list)[length + 1] = NULL;
    }
}

static bool read_open_panes(Config *config, void *member, const IniEntry *entry,
                            G_GNUC_UNUSED GError **error) {
    g_autofree char *lower = g_strdelimit(g_ascii_strdown(entry->value, -1), "_", '-');
    g_auto(GStrv) names = g_strsplit_set(lower, " \t,", -1);
    for (char **name = names; *name; name++) {
        append_word(member, *name);
    }
    config->open_panes_line = entry->line;
    return true;
}

/* One pattern a line, since a C++ name may hold spaces and commas. */
static bool read_pattern(G_GNUC_UNUSED Config *config, void *member, const IniEntry *entry,
                         G_GNUC_UNUSED GError **error) {
    append_word(member, entry->value);
    return true;
}

static const Setting settings[] = {
    {"screen", "theme", read_theme, offsetof(Config, theme)},
    {"screen", "ascii", read_switch, offsetof(Config, ascii)},
    {"screen", "mouse", read_switch, offsetof(Config, mouse)},
    {"screen", "tab-width", read_tab_width, offsetof(Config, tab_width)},
    {"layout", "stacks", read_placement, offsetof(Config, stacks)},
    {"layout", "stacks-percent", read_percent, offsetof(Config, stacks_percent)},
    {"layout", "native-percent", read_percent, offsetof(Config, native_percent)},
    {"layout", "side-percent", read_percent, offsetof(Config, side_percent)},
    {"layout", "open", read_open_panes, offsetof(Config, open_panes)},
    {"frames", "fold", read_pattern, offsetof(Config, fold_patterns)},
    {"frames", "unfold", read_pattern, offsetof(Config, unfold_patterns)},
    {"symbols", "debuginfod", read_switch, offsetof(Config, debuginfod)},
    {"build", "command", read_command, offsetof(Config, build_command)},
};

static bool read_setting(Config *config, const char *section, const IniEntry *entry,
                         GError **error) {
    const char *keys[G_N_ELEMENTS(settings) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++) {
        const Setting *setting = &settings[i];
        keys[i] = setting->key;
        if (strcmp(setting->key, entry->key) != 0) {
            continue;
        }
        if (strcmp(setting->section, section) != 0) {
            return fail(error, "'%s' belongs under [%s]", entry->key, setting->section);
        }
        return setting->read(config, (char *)config + setting->offset, entry, error);
    }
    g_autofree char *hint = spelling_hint(entry->key, keys);
    return fail(error, "unknown setting '%s'%s", entry->key, hint);
}

static bool read_entry(void *payload, const IniEntry *written, GError **error) {
    static const char *const sections[] = {"screen", "layout", "frames", "symbols",
                                           "build",  "keys",   NULL};
    Config *config = payload;
    g_autofree char *section = g_ascii_strdown(written->section, -1);
    g_autofree char *key = g_strdelimit(g_strdup(written->key), "_", '-');
    IniEntry entry = {section, key, written->value, written->line};
    if (*section && !g_strv_contains(sections, section)) {
        g_autofree char *hint = spelling_hint(section, sections);
        return fail(error, "unknown section [%s]%s", written->section, hint);
    }
    if (strcmp(section, "keys") == 0) {
        KeySetting setting = {g_strdup(key), g_strdup(entry.value), entry.line};
        g_array_append_val(config->keys, setting);
        return true;
    }
    return read_setting(config, section, &entry, error);
}

static void clear_key_setting(void *element) {
    KeySetting *setting = element;
    g_free(setting->action);
    g_free(setting->keys);
}

static char *usual_path(void) {
    g_autofree char *path = g_build_filename(g_get_user_config_dir(), "ltui", "config.ini", NULL);
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : NULL;
}

Config *config_load(const char *path, GError **error) {
    g_autoptr(Config) config = g_new(Config, 1);
    *config = (Config){
        .path = path ? g_strdup(path) : usual_path(),
        .mouse = true,
        .tab_width = DEFAULT_TAB_WIDTH,
        .stacks_percent = DEFAULT_STACKS_PERCENT,
        .native_percent = DEFAULT_NATIVE_PERCENT,
        .side_percent = DEFAULT_SIDE_PERCENT,
        .open_panes = g_new0(char *, 1),
        .keys = g_array_new(FALSE, FALSE, sizeof(KeySetting)),
        .fold_patterns = g_new0(char *, 1),
        .unfold_patterns = g_new0(char *, 1),
    };
    g_array_set_clear_func(config->keys, clear_key_setting);
    if (config->path && !ini_file_read(config->path, read_entry, config, error)) {
        return NULL;
    }
    return g_steal_pointer(&config);
}

void config_free(Config *config) {
    g_free(config->path);
    g_free(config->theme);
    g_free(config->build_command);
    g_strfreev(config->open_panes);
    g_array_unref(config->keys);
    g_strfreev(config->fold_patterns);
    g_strfreev(config->unfold_patterns);
    g_free(config);
}
