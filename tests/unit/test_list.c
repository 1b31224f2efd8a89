#include "unit.h"

#include "widgets/list.h"

typedef struct {
    Pane pane;
    size_t count;
    int selections;
    int activations;
    bool open;
} ToyPane;

static size_t row_count(Pane *pane) {
    return ((ToyPane *)pane)->count;
}

static void select_row(Pane *pane) {
    ((ToyPane *)pane)->selections++;
}

static void activate(Pane *pane) {
    ((ToyPane *)pane)->activations++;
}

static void set_open(Pane *pane, bool open) {
    ((ToyPane *)pane)->open = open;
}

static const PaneClass plain_class = {
    .margin_action = "break", .row_count = row_count, .select = select_row, .activate = activate};
static const PaneClass tree_class = {.row_count = row_count, .set_open = set_open};

/* Its first row starts at the cell 1, 1. */
static ToyPane toy_pane(size_t count, const PaneClass *class) {
    return (ToyPane){{class, .box = {0, 0, 42, 12}, .width = 40, .height = 10}, count};
}

TEST(right_and_left_scroll_sideways_only_where_the_pane_is_no_tree) {
    ToyPane tree = toy_pane(3, &tree_class);
    list_move_sideways(&tree.pane, 1);
    assert_true(tree.open);
    assert_int_equal(tree.pane.sideways, 0);

    ToyPane plain = toy_pane(3, &plain_class);
    list_move_sideways(&plain.pane, 1);
    assert_true(plain.pane.sideways > 0);
    list_move_sideways(&plain.pane, -1);
    list_move_sideways(&plain.pane, -1);
    assert_int_equal(plain.pane.sideways, 0);
}

TEST(a_pane_hears_of_nothing_where_there_is_no_row) {
    ToyPane toy = toy_pane(0, &plain_class);
    list_activate(&toy.pane);
    list_move_by(&toy.pane, 1);
    toy.count = 3;
    list_click(&toy.pane, 9, 0, true);
    list_click(&toy.pane, 9, 4, true);
    assert_int_equal(toy.activations, 0);
    assert_int_equal(toy.selections, 0);
}

TEST(a_second_click_activates_unless_the_margin_takes_it) {
    ToyPane toy = toy_pane(3, &plain_class);
    list_click(&toy.pane, 9, 2, true);
    assert_int_equal(toy.pane.cursor, 1);
    assert_false(list_click(&toy.pane, 9, 2, false));
    assert_true(list_click(&toy.pane, 1, 2, true));
    assert_int_equal(toy.activations, 0);
    list_click(&toy.pane, 9, 2, true);
    assert_int_equal(toy.activations, 1);
}

TEST(a_key_scrolls_the_cursor_clear_of_the_edge_but_a_click_does_not) {
    ToyPane toy = toy_pane(100, &plain_class);
    list_click(&toy.pane, 9, 10, true);
    list_fit_view(&toy.pane);
    assert_int_equal(toy.pane.top, 0);
    list_move_by(&toy.pane, 1);
    list_fit_view(&toy.pane);
    assert_int_equal(toy.pane.top, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_and_left_scroll_sideways_only_where_the_pane_is_no_tree),
        cmocka_unit_test(a_pane_hears_of_nothing_where_there_is_no_row),
        cmocka_unit_test(a_second_click_activates_unless_the_margin_takes_it),
        cmocka_unit_test(a_key_scrolls_the_cursor_clear_of_the_edge_but_a_click_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
