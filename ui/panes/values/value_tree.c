#include "panes/values/value_tree.h"

#include "model/members.h"

#include <string.h>

ValueNode *value_node_new(const char *name) {
    ValueNode *node = g_new0(ValueNode, 1);
    node->variable.name = g_strdup(name ? name : "");
    node->children = g_ptr_array_new();
    return node;
}

static void free_value(Variable *variable) {
    g_free((char *)variable->type);
    g_free((char *)variable->value);
    g_free((char *)variable->hex);
}

static void free_nodes(GPtrArray *nodes) {
    for (guint i = 0; i < nodes->len; i++) {
        if (nodes->pdata[i]) {
            value_node_free(nodes->pdata[i]);
        }
    }
    g_ptr_array_unref(nodes);
}

void value_node_free(ValueNode *node) {
    free_nodes(node->children);
    free_value(&node->variable);
    g_free((char *)node->variable.name);
    g_free(node);
}

static ValueNode *adopt(ValueNode *parent, ValueNode *child) {
    child->parent = parent;
    g_ptr_array_add(parent->children, child);
    return child;
}

ValueNode *value_node_append(ValueNode *parent, const char *name) {
    return adopt(parent, value_node_new(name));
}

void value_node_set(ValueNode *node, const Variable *variable, uint64_t generation) {
    Variable copy = *variable;
    copy.name = node->variable.name;
    copy.type = g_strdup(variable->type);
    copy.value = g_strdup(variable->value);
    copy.hex = g_strdup(variable->hex);
    free_value(&node->variable);
    node->variable = copy;
    node->generation = generation;
}

/* The old child of that name, or else a new one. The search starts where the child is likely to
 * stand, which also keeps two variables of one name apart. */
static ValueNode *reuse_child(ValueNode *parent, GPtrArray *old, const char *name) {
    for (guint step = 0; step < old->len; step++) {
        guint i = (parent->children->len + step) % old->len;
        ValueNode *child = old->pdata[i];
        if (child && g_str_equal(child->variable.name, name ? name : "")) {
            old->pdata[i] = NULL;
            return adopt(parent, child);
        }
    }
    return value_node_append(parent, name);
}

/* Returns the old children that were not used again. */
static GPtrArray *merge_children(ValueNode *node, const Variable *children, uint32_t count) {
    GPtrArray *old = node->children;
    node->children = g_ptr_array_sized_new(count);
    for (uint32_t i = 0; i < count; i++) {
        value_node_set(reuse_child(node, old, children[i].name), &children[i], node->generation);
    }
    return old;
}

void value_node_set_children(ValueNode *node, const Variable *children, uint32_t count,
                             uint64_t generation) {
    node->generation = node->children_generation = generation;
    free_nodes(merge_children(node, children, count));
}

bool value_node_claim_page(ValueNode *node, uint64_t generation) {
    if (!node->open || !node->variable.has_children || node->generation != generation ||
        node->children_generation == generation) {
        return false;
    }
    node->children_generation = generation;
    return true;
}

static void add_range(ValueNode *node, GPtrArray *old, uint64_t first, uint64_t count) {
    g_autofree char *name = g_strdup_printf("[%u..]", (uint32_t)first);
    ValueNode *range = reuse_child(node, old, name);
    range->is_range = true;
    range->first = (uint32_t)first;
    Variable span = {
        .has_children = true,
        .handle = node->variable.handle,
        .child_count = (uint32_t)count,
    };
    value_node_set(range, &span, node->generation);
}

/* Ranges grow tenfold with their distance from the start: nine of 100, nine of 1,000, and so on.
 * So the list stays short, and any element is a few steps away. */
static void add_ranges(ValueNode *node, GPtrArray *old) {
    uint64_t total = node->variable.child_count;
    if (total <= VALUE_PAGE_SIZE) {
        add_range(node, old, (uint64_t)node->first + VALUE_PAGE_SIZE, 0);
        return;
    }
    uint64_t size = VALUE_PAGE_SIZE;
    for (uint64_t offset = size; offset < total; offset += size) {
        if (offset == size * 10) {
            size = offset;
        }
        add_range(node, old, node->first + offset, MIN(size, total - offset));
    }
}

void value_node_set_page(ValueNode *node, const Variable *children, uint32_t count) {
    if (node->is_range && node->variable.child_count > 0) {
        count = MIN(count, node->variable.child_count);
    }
    GPtrArray *old = merge_children(node, children, MIN(count, VALUE_PAGE_SIZE));
    if (count > VALUE_PAGE_SIZE) {
        add_ranges(node, old);
    }
    free_nodes(old);
}

void value_node_list_rows(ValueNode *root, GPtrArray *rows) {
    for (guint i = 0; i < root->children->len; i++) {
        ValueNode *child = root->children->pdata[i];
        g_ptr_array_add(rows, child);
        if (child->open && child->variable.has_children) {
            value_node_list_rows(child, rows);
        }
    }
}

int value_node_depth(const ValueNode *node) {
    int depth = -1;
    for (; node->parent; node = node->parent) {
        depth++;
    }
    return depth;
}

static bool is_transparent(const ValueNode *node) {
    return node->is_range || member_is_unwritten(&node->variable);
}

static bool is_pointer(const char *type) {
    const char *star = type ? strrchr(type, '*') : NULL;
    return star && !strpbrk(star, ">[)");
}

char *value_node_expression(const ValueNode *node) {
    const char *name = node->variable.name;
    const ValueNode *owner = node->parent;
    if (!owner->parent) {
        return g_strdup(name);
    }
    if (is_transparent(node)) {
        return value_node_expression(owner);
    }
    while (owner->parent->parent && is_transparent(owner)) {
        owner = owner->parent;
    }
    g_autofree char *outer = value_node_expression(owner);
    if (*name == '*') {
        return g_strconcat("*", outer, NULL);
    }
    if (*outer == '*') {
        g_autofree char *bare = outer;
        outer = g_strconcat("(", bare, ")", NULL);
    }
    const char *joint = is_pointer(owner->variable.type) ? "->" : ".";
    return g_strconcat(outer, *name == '[' ? "" : joint, name, NULL);
}
