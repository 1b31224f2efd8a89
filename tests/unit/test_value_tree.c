#include "unit.h"

#include <stdlib.h>

#include "base/arena.h"
#include "panes/values/value_tree.h"

static ValueNode *child(const ValueNode *node, guint index) {
    assert_in_range(index, 0, node->children->len - 1);
    return node->children->pdata[index];
}

static void assert_rows(ValueNode *root, const char *expected) {
    g_autoptr(GPtrArray) rows = g_ptr_array_new();
    g_autoptr(GString) text = g_string_new(NULL);
    value_node_list_rows(root, rows);
    for (guint i = 0; i < rows->len; i++) {
        const ValueNode *node = rows->pdata[i];
        g_string_append_printf(text, "%*s%s=%s;", value_node_depth(node), "", node->variable.name,
                               node->variable.value);
    }
    assert_string_equal(text->str, expected);
}

TEST(what_was_open_stays_open_and_is_read_again) {
    g_autoptr(ValueNode) root = value_node_new("f");
    const Variable before[] = {{"i", .value = "1"}, {"p", .value = "{}", .has_children = true}};
    value_node_set_children(root, before, 2, 1);
    ValueNode *point = child(root, 1);
    assert_false(value_node_claim_page(point, 1));
    point->open = true;
    assert_true(value_node_claim_page(point, 1));
    assert_false(value_node_claim_page(point, 1));
    value_node_set_page(point, &(Variable){"x", .value = "3"}, 1);
    assert_rows(root, "i=1;p={}; x=3;");

    assert_false(value_node_claim_page(point, 2)); /* its handle is of the stop before */
    const Variable after[] = {before[1], {"i", .value = "2"}, {"i", .value = "7"}};
    value_node_set_children(root, after, 3, 2);
    assert_true(value_node_claim_page(point, 2));
    value_node_set_page(point, &(Variable){"x", .value = "4"}, 1);
    assert_rows(root, "p={}; x=4;i=2;i=7;");
}

static void open_elements(ValueNode *node, uint32_t total) {
    g_autoptr(Arena) arena = arena_new();
    Variable page[VALUE_PAGE_SIZE + 1];
    uint32_t count = 0;
    node->open = true;
    assert_true(value_node_claim_page(node, 1));
    for (; count < G_N_ELEMENTS(page) && (uint64_t)node->first + count < total; count++) {
        page[count] = (Variable){arena_printf(arena, "[%u]", node->first + count)};
    }
    value_node_set_page(node, page, count);
}

/* Opens every range, and returns the index after the last element. */
static uint32_t assert_elements_in_order(ValueNode *node, uint32_t total, uint32_t next) {
    open_elements(node, total);
    assert_in_range(node->children->len, 1, VALUE_PAGE_SIZE + 30);
    for (guint i = 0; i < node->children->len; i++) {
        if (child(node, i)->is_range) {
            next = assert_elements_in_order(child(node, i), total, next);
        } else {
            assert_int_equal(strtoul(child(node, i)->variable.name + 1, NULL, 10), next++);
        }
    }
    return next;
}

TEST(ranges_hold_every_element_once) {
    const uint32_t totals[] = {1, 100, 101, 200, 201, 1000, 1001, 12345, 100000};
    for (size_t i = 0; i < 2 * G_N_ELEMENTS(totals); i++) {
        uint32_t total = totals[i / 2];
        g_autoptr(ValueNode) root = value_node_new("f");
        Variable array = {"a", .has_children = true, .child_count = i % 2 ? total : 0};
        value_node_set_children(root, &array, 1, 1);
        assert_int_equal(assert_elements_in_order(child(root, 0), total, 0), total);
    }
}

TEST(an_absurd_length_makes_few_rows) {
    g_autoptr(ValueNode) root = value_node_new("f");
    value_node_set_children(root, &(Variable){"a", .has_children = true, .child_count = UINT32_MAX},
                            1, 1);
    ValueNode *array = child(root, 0);
    open_elements(array, UINT32_MAX);
    assert_in_range(array->children->len, VALUE_PAGE_SIZE, 2 * VALUE_PAGE_SIZE);
    const ValueNode *last = child(array, array->children->len - 1);
    assert_int_equal((uint64_t)last->first + last->variable.child_count, UINT32_MAX);
}

static ValueNode *below(ValueNode *parent, const char *name, const char *type) {
    ValueNode *node = value_node_append(parent, name);
    value_node_set(node, &(Variable){.type = type}, 1);
    return node;
}

static void assert_expression(const ValueNode *node, const char *expected) {
    g_autofree char *expression = value_node_expression(node);
    assert_string_equal(expression, expected);
}

TEST(a_row_has_the_expression_that_names_it) {
    g_autoptr(ValueNode) root = value_node_new("f");
    ValueNode *list = below(root, "list", "List *const");
    ValueNode *items = below(below(list, "Base", "Base"), "items", "std::vector<Item *>");
    ValueNode *range = below(items, "[100..]", NULL);
    range->is_range = true;
    assert_expression(below(below(range, "[103]", "Item *"), "id", "int"), "list->items[103]->id");
    assert_expression(below(below(list, "(anonymous)", "union"), "id", "int"), "list->id");
    assert_expression(below(items, "size", "int"), "list->items.size");
    ValueNode *target = below(below(root, "p", "Item **"), "*p", "Item *");
    assert_expression(target, "*p");
    assert_expression(below(target, "id", "int"), "(*p)->id");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(what_was_open_stays_open_and_is_read_again),
        cmocka_unit_test(ranges_hold_every_element_once),
        cmocka_unit_test(an_absurd_length_makes_few_rows),
        cmocka_unit_test(a_row_has_the_expression_that_names_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
