#include "widgets/prompt.h"

#include "base/intern.h"
#include "draw/surface.h"
#include "widgets/history.h"
#include "widgets/messages.h"

#include <string.h>

enum {
    LINE_BYTE_LIMIT = 4000,
    COMPLETIONS_SHOWN = 60,
};

struct Prompt {
    Pane *pane; /* NULL while it is closed */
    PromptSpec spec;
    char *label;
    GString *text; /* valid UTF-8 */
    size_t cursor; /* a byte of it */

    History *history;
    guint recalled; /* how far back; 0 for the line that is being typed */
    char *draft;
};

Prompt *prompt_new(void) {
    Prompt *prompt = g_new0(Prompt, 1);
    prompt->text = g_string_new(NULL);
    prompt->history = history_new();
    return prompt;
}

static void set_text(Prompt *prompt, const char *text) {
    g_autofree char *valid = g_utf8_make_valid(text ? text : "", -1);
    prompt->cursor = g_string_assign(prompt->text, valid)->len;
}

void prompt_open(Pane *pane, const PromptSpec *spec) {
    Prompt *prompt = pane->ui->prompt;
    prompt->pane = pane;
    prompt->spec = *spec;
    prompt->spec.history = intern(spec->history);
    prompt->recalled = 0;
    g_free(prompt->label);
    prompt->label = g_strdup(spec->label);
    set_text(prompt, spec->initial);
}

void prompt_close(Ui *ui) {
    ui->prompt->pane = NULL;
}

bool prompt_is_open(const Ui *ui) {
    return ui->prompt->pane != NULL;
}

void prompt_cancel(Ui *ui) {
    Pane *pane = ui->prompt->pane;
    prompt_close(ui);
    if (pane && ui->prompt->spec.cancel) {
        ui->prompt->spec.cancel(pane);
    }
}

static void accept_line(Prompt *prompt) {
    Pane *pane = prompt->pane;
    g_autofree char *line = g_strdup(prompt->text->str);
    if (prompt->spec.history) {
        history_add(prompt->history, prompt->spec.history, line);
    }
    prompt_close(pane->ui);
    prompt->spec.accept(pane, prompt->spec.verbatim ? line : g_strstrip(line));
}

static void recall(Prompt *prompt, int step) {
    const char *name = prompt->spec.history;
    const GPtrArray *lines = name ? history_lines(prompt->history, name) : NULL;
    guint back = prompt->recalled + (guint)step;
    if (!lines || back > lines->len) {
        return;
    }
    if (prompt->recalled == 0) {
        g_free(prompt->draft);
        prompt->draft = g_strdup(prompt->text->str);
    }
    prompt->recalled = back;
    set_text(prompt, back == 0 ? prompt->draft : lines->pdata[lines->len - back]);
}

static size_t character_before(const Prompt *prompt) {
    const char *text = prompt->text->str;
    return prompt->cursor ? (size_t)(g_utf8_prev_char(text + prompt->cursor) - text) : 0;
}

static size_t character_after(const Prompt *prompt) {
    const char *text = prompt->text->str;
    return text[prompt->cursor] ? (size_t)(g_utf8_next_char(text + prompt->cursor) - text)
                                : prompt->cursor;
}

static size_t word_start(const Prompt *prompt, size_t end) {
    while (end > 0 && prompt->text->str[end - 1] != ' ') {
        end--;
    }
    return end;
}

static size_t word_before(const Prompt *prompt) {
    size_t end = prompt->cursor;
    while (end > 0 && prompt->text->str[end - 1] == ' ') {
        end--;
    }
    return word_start(prompt, end);
}

static void erase_to(Prompt *prompt, size_t other_end) {
    size_t start = MIN(prompt->cursor, other_end);
    g_string_erase(prompt->text, (gssize)start, (gssize)(MAX(prompt->cursor, other_end) - start));
    prompt->cursor = start;
}

static bool insert(Prompt *prompt, Key key) {
    if (!g_unichar_validate(key) || g_unichar_iscntrl(key)) {
        return false;
    }
    if (prompt->text->len < LINE_BYTE_LIMIT) {
        g_string_insert_unichar(prompt->text, (gssize)prompt->cursor, key);
        prompt->cursor = character_after(prompt);
    }
    return true;
}

static bool edit(Prompt *prompt, Key key) {
    switch (key) {
    case KEYCODE_LEFT:
    case KEYCODE_CONTROL('B'):
        prompt->cursor = character_before(prompt);
        break;
    case KEYCODE_RIGHT:
    case KEYCODE_CONTROL('F'):
        prompt->cursor = character_after(prompt);
        break;
    case KEYCODE_HOME:
    case KEYCODE_CONTROL('A'):
        prompt->cursor = 0;
        break;
    case KEYCODE_END:
    case KEYCODE_CONTROL('E'):
        prompt->cursor = prompt->text->len;
        break;
    case KEYCODE_BACKSPACE:
        erase_to(prompt, character_before(prompt));
        break;
    case KEYCODE_DELETE:
    case KEYCODE_CONTROL('D'):
        erase_to(prompt, character_after(prompt));
        break;
    case KEYCODE_CONTROL('W'):
        erase_to(prompt, word_before(prompt));
        break;
    case KEYCODE_CONTROL('U'):
        erase_to(prompt, 0);
        break;
    case KEYCODE_CONTROL('K'):
        erase_to(prompt, prompt->text->len);
        break;
    case KEYCODE_UP:
    case KEYCODE_CONTROL('P'):
        recall(prompt, 1);
        break;
    case KEYCODE_DOWN:
    case KEYCODE_CONTROL('N'):
        recall(prompt, -1);
        break;
    default:
        return insert(prompt, key);
    }
    return true;
}

bool prompt_take_key(Ui *ui, Key key) {
    Prompt *prompt = ui->prompt;
    const PromptSpec *spec = &prompt->spec;
    if ((spec->key && spec->key(prompt->pane, key)) || !prompt->pane) {
        return true;
    }
    g_autofree char *before = g_strdup(prompt->text->str);
    if (key == KEYCODE_ENTER) {
        accept_line(prompt);
    } else if (key == KEYCODE_ESCAPE) {
        prompt_cancel(ui);
    } else if (key == KEYCODE_TAB && spec->complete) {
        before[prompt->cursor] = '\0';
        spec->complete(prompt->pane, before);
    } else if (!edit(prompt, key)) {
        return false;
    } else if (spec->changed && strcmp(before, prompt->text->str) != 0) {
        spec->changed(prompt->pane, prompt->text->str);
    }
    return true;
}

void prompt_paste(Ui *ui, const char *text) {
    Prompt *prompt = ui->prompt;
    g_autoptr(GString) line = g_string_new(text);
    while (g_str_has_suffix(line->str, "\n")) {
        g_string_truncate(line, line->len - 1);
    }
    if (prompt->text->len + line->len > LINE_BYTE_LIMIT) {
        messages_error(ui, "a prompt holds %d bytes; the paste was ignored", LINE_BYTE_LIMIT);
        return;
    }
    g_string_insert(prompt->text, (gssize)prompt->cursor, g_strdelimit(line->str, "\n\t", ' '));
    prompt->cursor += line->len;
    if (prompt->spec.changed) {
        prompt->spec.changed(prompt->pane, prompt->text->str);
    }
}

static char *common_start(const char *const *words, size_t count) {
    size_t length = strlen(words[0]);
    for (size_t i = 1; i < count; i++) {
        size_t same = 0;
        while (same < length && words[i][same] == words[0][same]) {
            same++;
        }
        length = same;
    }
    const char *end = NULL;
    g_utf8_validate_len(words[0], length, &end);
    return g_strndup(words[0], (size_t)(end - words[0]));
}

static void list_completions(Ui *ui, const char *const *words, size_t count) {
    g_autoptr(GString) list = g_string_new(NULL);
    for (size_t i = 0; i < MIN(count, COMPLETIONS_SHOWN); i++) {
        g_string_append_printf(list, "%s  ", words[i]);
    }
    messages_info(ui, "%s%s", list->str,
                  count > COMPLETIONS_SHOWN ? glyph_text(GLYPH_ELLIPSIS) : "");
}

void prompt_complete(Ui *ui, const char *text, const char *const *words, size_t count) {
    Prompt *prompt = ui->prompt;
    if (!prompt->pane || count == 0 || strlen(text) != prompt->cursor ||
        !g_str_has_prefix(prompt->text->str, text)) {
        return;
    }
    g_autofree char *common = common_start(words, count);
    size_t start = word_start(prompt, prompt->cursor);
    if (count == 1 || strlen(common) > prompt->cursor - start) {
        erase_to(prompt, start);
        g_string_insert(prompt->text, (gssize)start, common);
        prompt->cursor += strlen(common);
    }
    if (count > 1) {
        list_completions(ui, words, count);
    } else if (*common && !strchr("/.>: ", common[strlen(common) - 1])) {
        insert(prompt, ' ');
    }
}

void prompt_paint(const Ui *ui, int y) {
    const Prompt *prompt = ui->prompt;
    if (!prompt->pane) {
        return;
    }
    Rect screen = surface_area();
    g_autofree char *typed = g_strndup(prompt->text->str, prompt->cursor);
    int label_width = MIN(row_measure(prompt->label), screen.width * 3 / 4);
    int cursor = label_width + row_measure(typed);
    int scroll = MAX(cursor - (screen.width - 2), 0);

    Row row;
    row_begin_scrolled(&row, screen.width, label_width, scroll);
    row_add_fitted(&row, ROLE_KEY, prompt->label, label_width);
    row_add(&row, ROLE_TEXT, prompt->text->str);
    surface_put_row(&row, 0, y);
    surface_show_cursor(cursor - scroll, y);
}
