#include "draw/theme.h"

#include "base/error.h"
#include "base/spelling.h"
#include "config/ini_file.h"

#include <string.h>

enum {
    BASIC_COLOURS = 8,
    LAST_COLOUR = 255,
    HEX_COLOUR_LENGTH = 7,
};

static const struct {
    const char *name;
    const char *text;
} built_in[] = {
#include "built_in_themes.inc"
};

static const char *const role_keys[] = {
#define ROLE_KEY(name, key) key,
    ROLES(ROLE_KEY)
#undef ROLE_KEY
        NULL,
};

/* The colours by number, then the flags by bit, then the rest. */
static const char *const words[] = {
    "black", "red",    "green",     "yellow",  "blue",    "magenta", "cyan",  "white", "bold",
    "dim",   "italic", "underline", "reverse", "default", "on",      "plain", NULL,
};

enum {
    WORD_FIRST_FLAG = BASIC_COLOURS,
    WORD_DEFAULT = WORD_FIRST_FLAG + 5,
    WORD_ON,
    WORD_PLAIN,
};

typedef struct {
    Theme *theme;
    bool has_roles;
    bool has_basic[ROLE_COUNT];
} Parser;

static int index_of(const char *word, const char *const *list) {
    for (int i = 0; list[i]; i++) {
        if (g_ascii_strcasecmp(word, list[i]) == 0) {
            return i;
        }
    }
    return -1;
}

static const char *built_in_text(const char *name) {
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        if (g_ascii_strcasecmp(name, built_in[i].name) == 0) {
            return built_in[i].text;
        }
    }
    return NULL;
}

static bool refuse_theme_name(const char *name, GError **error) {
    const char *names[G_N_ELEMENTS(built_in) + 1] = {NULL};
    for (size_t i = 0; i < G_N_ELEMENTS(built_in); i++) {
        names[i] = built_in[i].name;
    }
    g_autofree char *all = g_strjoinv(", ", (char **)names);
    g_autofree char *hint = spelling_hint(name, names);
    return fail(error, "unknown theme '%s' (built in: %s)%s", name, all, hint);
}

static bool parse_colour(const char *word, short *colour) {
    bool bright = g_ascii_strncasecmp(word, "bright-", strlen("bright-")) == 0;
    int index = index_of(bright ? word + strlen("bright-") : word, words);
    guint64 number = 0;
    if (index >= 0 && index < BASIC_COLOURS) {
        *colour = (short)(index + (bright ? BASIC_COLOURS : 0));
    } else if (index == WORD_DEFAULT) {
        *colour = COLOUR_DEFAULT;
    } else if (g_ascii_string_to_unsigned(word, 10, 0, LAST_COLOUR, &number, NULL)) {
        *colour = (short)number;
    } else if (*word == '#' && strlen(word) == HEX_COLOUR_LENGTH &&
               g_ascii_string_to_unsigned(word + 1, 16, 0, 0xffffff, &number, NULL)) {
        *colour =
            palette_from_rgb((int)(number >> 16), (int)(number >> 8 & 0xff), (int)(number & 0xff));
    } else {
        return false;
    }
    return true;
}

/* Words in any order: a colour, `on` and a colour for the background, and flags. */
static bool parse_style(const char *text, Style *style, GError **error) {
    *style = (Style){COLOUR_DEFAULT, COLOUR_DEFAULT, 0};
    g_auto(GStrv) parts = g_strsplit_set(text, " \t,", -1);
    bool after_on = false;
    for (char **part = parts; *part; part++) {
        int index = index_of(*part, words);
        if (!**part || index == WORD_PLAIN) {
            continue;
        }
        if (index == WORD_ON) {
            after_on = true;
        } else if (index >= WORD_FIRST_FLAG && index < WORD_DEFAULT) {
            style->flags |= 1U << (index - WORD_FIRST_FLAG);
        } else if (parse_colour(*part, after_on ? &style->background : &style->foreground)) {
            after_on = false;
        } else {
            g_autofree char *hint = spelling_hint(*part, words);
            return fail(error, "'%s' is no colour (a name, 0 to 255 or #rrggbb) or attribute%s",
                        *part, hint);
        }
    }
    return !after_on || fail(error, "'on' needs a colour after it");
}

static bool read_base(Parser *parser, const IniEntry *entry, GError **error) {
    if (strcmp(entry->key, "base") != 0) {
        return fail(error, "unknown setting '%s'; [theme] has only 'base'", entry->key);
    }
    if (!built_in_text(entry->value)) {
        return refuse_theme_name(entry->value, error);
    }
    if (parser->has_roles) {
        return fail(error, "'base' must come before the roles");
    }
    theme_read_built_in(parser->theme, entry->value);
    return true;
}

static bool read_role(Parser *parser, const IniEntry *entry, bool basic, GError **error) {
    g_autofree char *key = g_strdelimit(g_strdup(entry->key), "_", '-');
    int role = index_of(key, role_keys);
    if (role < 0) {
        g_autofree char *hint = spelling_hint(key, role_keys);
        return fail(error, "unknown role '%s'%s", entry->key, hint);
    }
    Style style;
    if (!parse_style(entry->value, &style, error)) {
        return false;
    }
    if (!basic) {
        parser->theme->rich[role] = style;
    }
    if (basic || !parser->has_basic[role]) {
        parser->theme->basic[role] = style;
    }
    parser->has_basic[role] |= basic;
    parser->has_roles = true;
    return true;
}

static bool read_entry(void *payload, const IniEntry *entry, GError **error) {
    enum {
        SECTION_THEME,
        SECTION_ROLES,
        SECTION_BASIC,
    };
    static const char *const sections[] = {"theme", "roles", "8-colours", NULL};
    int section = index_of(entry->section, sections);
    if (!*entry->section) {
        return fail(error, "'%s' needs a section above it, such as [roles]", entry->key);
    }
    if (section < 0) {
        g_autofree char *hint = spelling_hint(entry->section, sections);
        return fail(error, "unknown section [%s]%s", entry->section, hint);
    }
    return section == SECTION_THEME ? read_base(payload, entry, error)
                                    : read_role(payload, entry, section == SECTION_BASIC, error);
}

void theme_read_built_in(Theme *theme, const char *name) {
    for (int role = 0; role < ROLE_COUNT; role++) {
        theme->rich[role] = theme->basic[role] = (Style){COLOUR_DEFAULT, COLOUR_DEFAULT, 0};
    }
    Parser parser = {theme};
    g_autoptr(GError) error = NULL;
    if (!ini_text_read(name, built_in_text(name), read_entry, &parser, &error)) {
        g_error("the built-in theme %s", error->message);
    }
}

bool theme_read_file(Theme *theme, const char *path, GError **error) {
    Parser parser = {theme};
    return ini_file_read(path, read_entry, &parser, error);
}

char *theme_locate(const char *name, const char *folder, GError **error) {
    if (g_str_has_prefix(name, "~/")) {
        return g_build_filename(g_get_home_dir(), name + 2, NULL);
    }
    g_autofree char *path =
        folder && *name != '/' ? g_build_filename(folder, name, NULL) : g_strdup(name);
    if (strchr(name, '/') || g_str_has_suffix(name, ".ini")) {
        return g_steal_pointer(&path);
    }
    g_autofree char *own = g_strdup_printf("%s/ltui/themes/%s.ini", g_get_user_config_dir(), name);
    if (g_file_test(own, G_FILE_TEST_EXISTS)) {
        return g_steal_pointer(&own);
    }
    if (built_in_text(name)) {
        return NULL;
    }
    if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
        return g_steal_pointer(&path);
    }
    refuse_theme_name(name, error);
    return NULL;
}
