#include "widgets/search.h"

#include "widgets/list.h"
#include "widgets/messages.h"
#include "widgets/prompt.h"

#include <string.h>

enum {
    SLICE_US = 2500,
    ROWS_BETWEEN_CLOCKS = 64,
};

struct Search {
    char *text;
    bool ignore_case; /* unless the text has a capital */
    Pane *pane;       /* NULL while nothing is highlighted */
    size_t origin;

    bool busy;
    bool wrapped;
    int step;
    long next;
    long first;
    size_t cursor; /* as it was at the start */
};

Search *search_new(void) {
    return g_new0(Search, 1);
}

static void begin(Pane *pane, long first, int step) {
    Search *search = pane->ui->search;
    search->pane = pane;
    search->busy = true;
    search->wrapped = false;
    search->step = step;
    search->cursor = pane->cursor;
    search->next = search->first = first;
    /* At once, so that a key that was typed ahead finds the cursor on a near match. */
    search_proceed(pane->ui);
}

static bool row_matches(const Search *search, GString *words) {
    Row row;
    row_begin_search(&row, words);
    search->pane->class->draw_row(search->pane, (size_t)search->next, &row);
    return (search->ignore_case ? strcasestr : strstr)(words->str, search->text) != NULL;
}

/* Turns round at either end. False where the search is over, or has to wait for rows. */
static bool reach_next_row(Ui *ui, long count) {
    Search *search = ui->search;
    bool outside = search->next < 0 || search->next >= count;
    if (outside && search->step > 0 && list_load_more(search->pane)) {
        return false;
    }
    bool full_circle = search->wrapped && (outside || search->next == search->first);
    if (full_circle || count == 0) {
        search->busy = false;
        messages_info(ui, "No match for '%s'.", search->text);
        return false;
    }
    if (outside) {
        search->wrapped = true;
        search->next = search->step > 0 ? 0 : count - 1;
    }
    return true;
}

bool search_is_busy(const Ui *ui) {
    return ui->search->busy;
}

bool search_proceed(Ui *ui) {
    Search *search = ui->search;
    /* The user who has gone elsewhere would not want the cursor taken back. */
    search->busy =
        search->busy && pane_has_focus(search->pane) && search->pane->cursor == search->cursor;
    if (!search->busy) {
        return false;
    }
    g_autoptr(GString) words = g_string_new(NULL);
    int64_t deadline = g_get_monotonic_time() + SLICE_US;
    for (long count = (long)list_count(search->pane); reach_next_row(ui, count);) {
        if (row_matches(search, words)) {
            search->busy = false;
            list_jump_to(search->pane, (size_t)search->next);
            list_move_to(search->pane, (size_t)search->next);
            break;
        }
        search->next += search->step;
        if (search->next % ROWS_BETWEEN_CLOCKS == 0 && g_get_monotonic_time() > deadline) {
            return true;
        }
    }
    return false;
}

bool search_dismiss(Ui *ui) {
    ui->search->busy = false;
    return g_steal_pointer(&ui->search->pane) != NULL;
}

static void go_back(Pane *pane) {
    if (search_dismiss(pane->ui) && pane->cursor != pane->ui->search->origin) {
        list_move_to(pane, pane->ui->search->origin);
    }
}

static void on_typed(Pane *pane, const char *text) {
    Search *search = pane->ui->search;
    if (!*text) {
        go_back(pane);
        return;
    }
    g_autofree char *lower = g_ascii_strdown(text, -1);
    g_free(search->text);
    search->text = g_strdup(text);
    search->ignore_case = strcmp(lower, text) == 0;
    begin(pane, (long)search->origin, 1);
}

static void on_entered(Pane *pane, const char *text) {
    if (*text) {
        begin(pane, (long)pane->cursor, 1);
    } else {
        search_again(pane, 1);
    }
}

void search_ask(Pane *pane) {
    search_dismiss(pane->ui);
    pane->ui->search->origin = pane->cursor;
    prompt_open(pane, &(PromptSpec){.label = "/",
                                    .history = "search",
                                    .verbatim = true,
                                    .accept = on_entered,
                                    .cancel = go_back,
                                    .changed = on_typed});
}

void search_again(Pane *pane, int step) {
    if (pane->ui->search->text) {
        begin(pane, (long)pane->cursor + step, step);
    } else {
        messages_info(pane->ui, "Search first, with %s.", ui_key_for(pane->ui, "search"));
    }
}

void search_highlight(const Pane *pane, Row *row) {
    const Search *search = pane->ui->search;
    if (search->pane == pane) {
        row_highlight(row, search->text, search->ignore_case, ROLE_MATCH);
    }
}
