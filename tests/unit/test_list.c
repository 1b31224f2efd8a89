#include "unit.h"

#include "widgets/list.h"

typedef struct {
    Pane pane;
    size_t count;
    unsigned handled; /* a bit for each PaneRequest that it takes */
    int selections;
    int requests[PANE_CLICK_MARGIN + 1];
} ToyPane;

static size_t row_count(Pane *pane) {
    return ((ToyPane *)pane)->count;
}

static void select_row(Pane *pane) {
    ((ToyPane *)pane)->selections++;
}

static bool handle(Pane *pane, PaneRequest request) {
    ToyPane *toy = (ToyPane *)pane;
    toy->requests[request]++;
    return toy->handled & 1U << request;
}

/* Its first row starts at the cell 1, 1. */
static ToyPane toy_pane(size_t count, unsigned handled) {
    static const PaneClass class = {.row_count = row_count, .select = select_row, .handle = handle};
    return (ToyPane){{&class, .box = {0, 0, 42, 12}, .width = 40, .height = 10}, count, handled};
}

TEST(right_and_left_scroll_sideways_only_where_the_pane_passes_them_on) {
    ToyPane tree = toy_pane(3, 1U << PANE_UNFOLD);
    list_request(&tree.pane, PANE_UNFOLD);
    assert_int_equal(tree.requests[PANE_UNFOLD], 1);
    assert_int_equal(tree.pane.sideways, 0);

    ToyPane plain = toy_pane(3, 0);
    list_request(&plain.pane, PANE_UNFOLD);
    assert_true(plain.pane.sideways > 0);
    list_request(&plain.pane, PANE_FOLD);
    list_request(&plain.pane, PANE_FOLD);
    assert_int_equal(plain.pane.sideways, 0);
}

TEST(a_pane_hears_of_nothing_where_there_is_no_row) {
    ToyPane toy = toy_pane(0, 0);
    list_request(&toy.pane, PANE_ACTIVATE);
    list_move_by(&toy.pane, 1);
    toy.count = 3;
    list_click(&toy.pane, 9, 0, true);
    list_click(&toy.pane, 9, 4, true);
    assert_int_equal(toy.requests[PANE_ACTIVATE], 0);
    assert_int_equal(toy.selections, 0);
}

TEST(a_second_click_activates_unless_the_margin_takes_it) {
    ToyPane toy = toy_pane(3, 1U << PANE_CLICK_MARGIN);
    list_click(&toy.pane, 9, 2, true);
    assert_int_equal(toy.pane.cursor, 1);
    list_click(&toy.pane, 9, 2, false);
    list_click(&toy.pane, 1, 2, true);
    assert_int_equal(toy.requests[PANE_CLICK_MARGIN], 1);
    assert_int_equal(toy.requests[PANE_ACTIVATE], 0);
    list_click(&toy.pane, 9, 2, true);
    assert_int_equal(toy.requests[PANE_ACTIVATE], 1);
}

TEST(a_key_scrolls_the_cursor_clear_of_the_edge_but_a_click_does_not) {
    ToyPane toy = toy_pane(100, 0);
    list_click(&toy.pane, 9, 10, true);
    list_fit_view(&toy.pane);
    assert_int_equal(toy.pane.top, 0);
    list_move_by(&toy.pane, 1);
    list_fit_view(&toy.pane);
    assert_int_equal(toy.pane.top, 3);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(right_and_left_scroll_sideways_only_where_the_pane_passes_them_on),
        cmocka_unit_test(a_pane_hears_of_nothing_where_there_is_no_row),
        cmocka_unit_test(a_second_click_activates_unless_the_margin_takes_it),
        cmocka_unit_test(a_key_scrolls_the_cursor_clear_of_the_edge_but_a_click_does_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
