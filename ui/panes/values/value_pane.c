#include "panes/values/value_pane.h"

#include "base/printable.h"
#include "state/requests.h"
#include "state/run.h"
#include "state/selection.h"
#include "widgets/list.h"
#include "widgets/messages.h"

enum {
    REMEMBERED_FUNCTION_LIMIT = 256,
};

static void ask_for_open_pages(ValuePane *self);

void value_pane_init(Pane *pane, RequestKind source) {
    ValuePane *self = (ValuePane *)pane;
    self->source = source;
    self->watches = value_node_new(NULL);
    self->trees =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)value_node_free);
    self->rows = g_ptr_array_new();
}

static char *path_of(const ValueNode *node) {
    GString *path = g_string_new(NULL);
    for (; node; node = node->parent) {
        g_string_append_printf(path, "%s\n", node->variable.name);
    }
    return g_string_free(path, false);
}

static bool is_at_path(const ValueNode *node, const char *path) {
    if (!g_str_has_prefix(path, node->variable.name)) {
        return false;
    }
    g_autofree char *own = path_of(node);
    return g_str_equal(own, path);
}

static void list_rows(ValuePane *self) {
    g_ptr_array_set_size(self->rows, 0);
    value_node_list_rows(self->watches, self->rows);
    if (self->values) {
        value_node_list_rows(self->values, self->rows);
    }
    /* From the cursor on, so that it stays on the second of two variables of one name. */
    for (guint step = 0; self->cursor_path && step < self->rows->len; step++) {
        size_t index = (self->pane.cursor + step) % self->rows->len;
        if (is_at_path(self->rows->pdata[index], self->cursor_path)) {
            list_set_cursor(&self->pane, index);
            break;
        }
    }
    ask_for_open_pages(self);
}

/* A node that has a value of this generation lives until the next, so a reply can lead back to it.
 */
static void take_page(void *owner, Event *reply, void *node) {
    Pane *pane = owner;
    ValuePane *self = (ValuePane *)pane;
    if (reply->error) {
        messages_error(pane->ui, "%s", reply->error);
    }
    value_node_set_page(node, reply->page.variables, reply->page.count);
    list_rows(self);
    event_free(reply);
}

static void ask_for_open_pages(ValuePane *self) {
    if (self->pane.ui->run->state != RUN_STOPPED) {
        return;
    }
    for (guint i = 0; i < self->rows->len; i++) {
        ValueNode *node = self->rows->pdata[i];
        if (value_node_claim_page(node, self->generation)) {
            Request request = selection_request(self->pane.ui, REQUEST_CHILDREN);
            request.handle = node->variable.handle;
            request.first = node->first;
            request.count = VALUE_PAGE_SIZE + 1;
            requests_ask(self->pane.ui, &request, take_page, self, node);
        }
    }
}

static ValueNode *tree_for(ValuePane *self, const char *function) {
    ValueNode *root = g_hash_table_lookup(self->trees, function);
    if (!root) {
        if (g_hash_table_size(self->trees) == REMEMBERED_FUNCTION_LIMIT) {
            g_hash_table_remove_all(self->trees);
        }
        root = value_node_new(function);
        g_hash_table_insert(self->trees, (char *)root->variable.name, root);
    }
    return root;
}

static void take_values(void *owner, Event *reply, G_GNUC_UNUSED void *payload) {
    Pane *pane = owner;
    ValuePane *self = (ValuePane *)pane;
    bool of_registers = self->source == REQUEST_REGISTERS;
    const char *function = selection_location(pane->ui).function;
    g_free(self->failure);
    self->failure = g_strdup(reply->error);
    self->values = tree_for(self, function && !of_registers ? function : "");
    value_node_set_children(self->values, reply->page.variables, reply->page.count,
                            self->generation);
    list_rows(self);
    event_free(reply);
}

static void take_watch(void *owner, Event *reply, void *node) {
    ValuePane *self = owner;
    Variable failed = {.value = reply->error, .unavailable = true};
    value_node_set(node, reply->page.count ? reply->page.variables : &failed, self->generation);
    list_rows(self);
    event_free(reply);
}

static void start_generation(ValuePane *self) {
    requests_forget(self->pane.ui, self);
    self->generation++;
}

void value_pane_update(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    if (!pane->visible || !selection_claim_refresh(pane)) {
        return;
    }
    start_generation(self);
    if (pane->ui->run->state != RUN_STOPPED) {
        return;
    }
    Request request = selection_request(pane->ui, self->source);
    requests_ask(pane->ui, &request, take_values, pane, NULL);
    request.kind = REQUEST_EVALUATE;
    for (guint i = 0; i < self->watches->children->len; i++) {
        ValueNode *watch = self->watches->children->pdata[i];
        request.text = watch->variable.name;
        requests_ask(pane->ui, &request, take_watch, self, watch);
    }
}

size_t value_pane_row_count(Pane *pane) {
    return run_has_program(pane->ui) ? ((ValuePane *)pane)->rows->len : 0;
}

static void remember_cursor(ValuePane *self, const ValueNode *node) {
    g_free(self->cursor_path);
    self->cursor_path = path_of(node);
}

void value_pane_select(Pane *pane) {
    ValuePane *self = (ValuePane *)pane;
    remember_cursor(self, self->rows->pdata[pane->cursor]);
}

void value_pane_set_open(Pane *pane, bool open) {
    ValuePane *self = (ValuePane *)pane;
    ValueNode *node = self->rows->pdata[pane->cursor];
    if (node->variable.has_children && node->open != open) {
        node->open = open;
    } else if (!open && node->parent->parent) {
        node = node->parent;
    }
    remember_cursor(self, node);
    list_rows(self);
}

void value_pane_activate(Pane *pane) {
    const ValueNode *node = ((ValuePane *)pane)->rows->pdata[pane->cursor];
    if (node->variable.has_children) {
        value_pane_set_open(pane, !node->open);
    } else if (node->variable.value) {
        messages_info(pane->ui, "%s", node->variable.value);
    }
}

void value_pane_add_watch(Pane *pane, const char *expression) {
    ValuePane *self = (ValuePane *)pane;
    remember_cursor(self, value_node_append(self->watches, expression));
    list_rows(self);
    selection_force_refresh(pane);
}

void value_pane_remove_watch(Pane *pane, ValueNode *watch) {
    ValuePane *self = (ValuePane *)pane;
    start_generation(self);
    g_ptr_array_remove(self->watches->children, watch);
    value_node_free(watch);
    list_rows(self);
    selection_force_refresh(pane);
}

bool value_pane_is_current(const ValuePane *self, const ValueNode *node) {
    return node->generation == self->generation && is_at_path(node, self->cursor_path);
}

const ValueNode *value_pane_node_in_focus(const Ui *ui) {
    Pane *pane = ui->focus;
    if (pane->class->update != value_pane_update || pane->cursor >= value_pane_row_count(pane)) {
        return NULL;
    }
    const ValueNode *node = ((ValuePane *)pane)->rows->pdata[pane->cursor];
    return node->is_range ? NULL : node;
}

char *value_pane_text(const Pane *pane) {
    const GPtrArray *rows = ((const ValuePane *)pane)->rows;
    if (!pane->visible) {
        return NULL;
    }
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < rows->len; i++) {
        const ValueNode *node = rows->pdata[i];
        const Variable *variable = &node->variable;
        g_autofree char *value = printable_line(variable->value ? variable->value : "");
        if (!variable->out_of_scope) {
            g_string_append_printf(text, "%*s%s%s%s\n", 2 * value_node_depth(node), "",
                                   node->is_range ? "..." : variable->name,
                                   node->is_range ? "" : " = ", node->is_range ? "" : value);
        }
    }
    return g_string_free(text, FALSE);
}
