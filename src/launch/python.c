#include "launch/python.h"

#include "base/path.h"

#include <stdio.h>
#include <string.h>

enum {
    FIRST_LINE_LIMIT = 256, /* as Linux has it */
};

static bool is_python(const char *path) {
    return path && g_str_has_prefix(path_base_name(path), "python");
}

/* The words after its `#!`; NULL for a program that is no script. */
static char **interpreter_words(const char *path) {
    char line[FIRST_LINE_LIMIT] = "";
    FILE *file = path && g_file_test(path, G_FILE_TEST_IS_REGULAR) ? fopen(path, "re") : NULL;
    bool is_script = file && fgets(line, sizeof line, file) && g_str_has_prefix(line, "#!");
    if (file) {
        fclose(file);
    }
    char **words = NULL;
    return is_script && g_shell_parse_argv(line + strlen("#!"), NULL, &words, NULL) ? words : NULL;
}

bool python_resolve_launch(const Build *build, Launch *launch, GError **error) {
    g_autofree char *script = g_find_program_in_path(launch->program);
    g_auto(GStrv) words = interpreter_words(script);
    if (!words) {
        return true;
    }
    const char *const *command = (const char *const *)words;
    command += g_str_equal(path_base_name(*command), "env");
    command += command != (const char *const *)words && g_strcmp0(*command, "-S") == 0;
    if (is_python(*command)) {
        const char *path = strchr(launch->program, '/') ? launch->program : script;
        char **own = words_joined(build->arena, command + 1, WORDS(path));
        launch->arguments = words_joined(build->arena, (const char *const *)own,
                                         (const char *const *)launch->arguments);
        launch->program = arena_string(build->arena, *command);
    }
    g_autofree char *program = g_find_program_in_path(launch->program);
    g_auto(GStrv) wrapper = is_python(program) ? interpreter_words(program) : NULL;
    g_autoptr(GString) output = g_string_new(NULL);
    Tool ask = {WORDS(program, "-S", "-c", "import sys; print(sys.executable)"), .output = output};
    if (wrapper && !tool_run(build, &ask, error)) {
        return false;
    }
    launch->program =
        wrapper ? arena_string(build->arena, g_strstrip(output->str)) : launch->program;
    return true;
}
