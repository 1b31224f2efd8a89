/* config.ini, the keys that it sets, and themes. */
#include "draw/theme.h"
#include "loop/catalog.h"
#include "memory_file.h"
#include "panes/classes.h"

#include "unit.h"

#include <string.h>

static Config *load(const char *text, GError **error) {
    return config_load(memory_file(text, strlen(text)), error);
}

static Keymap *configure(const char *text, GError **error) {
    g_autoptr(Config) config = load(text, error);
    g_autoptr(Keymap) keymap = catalog_keymap_new();
    return config && keymap_configure(keymap, config, error) ? g_steal_pointer(&keymap) : NULL;
}

static const char *action_of(const Keymap *keymap, Key key) {
    const Binding *binding = keymap_find(keymap, &logical_pane_class, key);
    return binding ? binding->action.name : "";
}

TEST(settings_are_read_however_they_are_saved) {
    g_autoptr(Config) config = load("\xef\xbb\xbf[Screen]\r\nTheme = light\r\n\r\n  MOUSE=Off\r\n"
                                    "tab_width = 8 ; wide\r\n[layout]\r\nstacks = Left\r\n"
                                    "stacks-percent = 35 %\r\nopen = Variables, messages\r\n"
                                    "[frames]\r\nfold = a<b, c>::*\r\nfold = d*\r\n"
                                    "[symbols]\r\ndebuginfod = true",
                                    NULL);
    assert_non_null(config);
    assert_string_equal(config->theme, "light");
    assert_false(config->mouse);
    assert_int_equal(config->tab_width, 8);
    assert_int_equal(config->stacks, STACKS_LEFT);
    assert_int_equal(config->stacks_percent, 35);
    assert_true(g_strv_equal((const char *const *)config->open_panes,
                             (const char *[]){"variables", "messages", NULL}));
    assert_true(g_strv_equal((const char *const *)config->fold_patterns,
                             (const char *[]){"a<b, c>::*", "d*", NULL}));
    assert_true(config->debuginfod);
}

TEST(a_mistake_in_the_config_names_its_line_and_the_likely_word) {
    static const char *const cases[][2] = {
        {"[screen]\nthme = dark", ":2: unknown setting 'thme'; did you mean 'theme'?"},
        {"[layuot]\nstacks = left", ":2: unknown section [layuot]; did you mean 'layout'?"},
        {"theme = dark", ":1: 'theme' belongs under [screen]"},
        {"[screen]\n\nmouse = flase", ":3: mouse is yes or no, not 'flase'; did you mean 'false'?"},
        {"[layout]\nside-percent = 5", ":2: side-percent is a number from 10 to 90, not '5'"},
        {"[keys]\nfinsh = F", ":2: unknown action 'finsh'; did you mean 'finish'?"},
        {"[keys]\nx = finish", ":2: the action comes first, as in 'finish = x'"},
        {"[keys]\nnext = Entr", ":2: unknown key 'Entr'; did you mean 'Enter'?"},
        {"[keys]\nnext = Ctrl-M", ":2: a terminal sends Ctrl-M as"},
        {"[keys]\nnext =", ":2: 'next' needs keys, or 'none'"},
        {"[keys]\nnext = x\nstep = x", ":3: line 2 has already given the key x to 'next'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(GError) error = NULL;
        assert_null(configure(cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
    }
}

TEST(a_key_that_the_user_gives_is_taken_from_its_default_action) {
    g_autoptr(Keymap) keymap = configure("[keys]\nnext = s, ctrl+n F8\nquit = none", NULL);
    assert_string_equal(action_of(keymap, 's'), "next");
    assert_string_equal(action_of(keymap, KEYCODE_CONTROL('N')), "next");
    assert_string_equal(action_of(keymap, 'n'), "");
    assert_string_equal(action_of(keymap, 'q'), "");
    assert_string_equal(keymap_named(keymap, "next")->all_names, "s Ctrl-N F8");
    assert_string_equal(keymap_named(keymap, "step")->all_names, "F11");
}

TEST(no_default_key_or_name_serves_two_actions) {
    g_autoptr(Keymap) keymap = catalog_keymap_new();
    const Binding *binding = NULL;
    for (size_t i = 0; (binding = keymap_at(keymap, i)); i++) {
        assert_ptr_equal(keymap_named(keymap, binding->action.name), binding);
        const PaneClass *scope = binding_scope(binding);
        for (size_t key = 0; key < binding->key_count; key++) {
            assert_string_equal(keymap_find(keymap, scope, binding->keys[key])->action.name,
                                binding->action.name);
        }
    }
}

static bool read_theme(Theme *theme, const char *text, GError **error) {
    return theme_read_file(theme, memory_file(text, strlen(text)), error);
}

static void assert_style(Style style, int foreground, int background, unsigned flags) {
    assert_int_equal(style.foreground, foreground);
    assert_int_equal(style.background, background);
    assert_int_equal(style.flags, flags);
}

TEST(a_theme_changes_its_base_role_by_role) {
    Theme theme;
    Theme light;
    theme_read_built_in(&light, "light");
    assert_true(read_theme(&theme,
                           "[theme]\nbase = Light\n[8-colours]\ncursor = reverse\n[roles]\n"
                           "Keyword = #ff8700 bold\ncursor = underline bright-white on 24\n",
                           NULL));
    assert_style(theme.rich[ROLE_KEYWORD], 208, COLOUR_DEFAULT, STYLE_BOLD);
    assert_style(theme.basic[ROLE_KEYWORD], 208, COLOUR_DEFAULT, STYLE_BOLD);
    assert_style(theme.rich[ROLE_CURSOR], 15, 24, STYLE_UNDERLINE);
    assert_style(theme.basic[ROLE_CURSOR], COLOUR_DEFAULT, COLOUR_DEFAULT, STYLE_REVERSE);
    assert_int_equal(theme.rich[ROLE_STRING].foreground, light.rich[ROLE_STRING].foreground);
}

TEST(a_mistake_in_a_theme_names_its_line_and_the_likely_word) {
    static const char *const cases[][3] = {
        {"[roles]\nkeywrd = red", ":2: unknown role", "'keyword'"},
        {"[roles]\nkeyword = yelow", ":2: 'yelow' is no colour", "'yellow'"},
        {"[roles]\nkeyword = 256", ":2: '256' is no colour", "0 to 255"},
        {"[roles]\nkeyword = red on", ":2: 'on' needs", "a colour"},
        {"[theme]\nbase = ligth", ":2: unknown theme", "'light'"},
        {"[8-colors]\ncursor = red", ":2: unknown section", "'8-colours'"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        Theme theme;
        g_autoptr(GError) error = NULL;
        assert_false(read_theme(&theme, cases[i][0], &error));
        assert_contains(error->message, cases[i][1]);
        assert_contains(error->message, cases[i][2]);
    }
}

static bool stands_out(Style style) {
    return style.background != COLOUR_DEFAULT || style.flags & STYLE_REVERSE;
}

TEST(every_built_in_theme_shows_the_cursor_and_the_marks_on_any_terminal) {
    static const char *const names[] = {"dark", "light", "high-contrast", "monochrome"};
    static const Role marks[] = {ROLE_CURSOR, ROLE_MARKED, ROLE_MATCH};
    Theme theme;
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        theme_read_built_in(&theme, names[i]);
        for (size_t mark = 0; mark < G_N_ELEMENTS(marks); mark++) {
            assert_true(stands_out(theme.rich[marks[mark]]));
            assert_true(stands_out(theme.basic[marks[mark]]));
        }
        for (int role = 0; role < ROLE_COUNT; role++) {
            assert_true(theme.basic[role].foreground < 16 && theme.basic[role].background < 16);
        }
    }
    for (int role = 0; role < ROLE_COUNT; role++) {
        assert_style(theme.rich[role], COLOUR_DEFAULT, COLOUR_DEFAULT, theme.rich[role].flags);
    }
}

TEST(colours_find_their_nearest) {
    assert_int_equal(palette_from_rgb(0xff, 0, 0), 196);
    assert_int_equal(palette_from_rgb(0x30, 0x30, 0x30), 236);
    assert_int_equal(palette_basic(196), 1);
    assert_int_equal(palette_basic(51), 6);
    assert_int_equal(palette_basic(12), 4);
    assert_int_equal(palette_basic(253), 7);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(settings_are_read_however_they_are_saved),
        cmocka_unit_test(a_mistake_in_the_config_names_its_line_and_the_likely_word),
        cmocka_unit_test(a_key_that_the_user_gives_is_taken_from_its_default_action),
        cmocka_unit_test(no_default_key_or_name_serves_two_actions),
        cmocka_unit_test(a_theme_changes_its_base_role_by_role),
        cmocka_unit_test(a_mistake_in_a_theme_names_its_line_and_the_likely_word),
        cmocka_unit_test(every_built_in_theme_shows_the_cursor_and_the_marks_on_any_terminal),
        cmocka_unit_test(colours_find_their_nearest),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
