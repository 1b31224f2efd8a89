// Values of many shapes, which change from one pass of a loop to the next.
#include <cstdio>
#include <vector>

struct Point {
    int x;
    int y;
};

static int numbers[100000];

static void refuse(int code) {
    throw code;
}

static int survey(int limit) {
    int (&table)[100000] = numbers;
    std::vector<int> sizes = {10, 20, 30};
    Point corner = {255, 2};
    const char *label = "\x1b[2Jplain";
    int total = 0;
    for (int pass = 0; pass < limit; pass++) {
        total += pass; // each pass
        corner.y += 10;
    }
    std::printf("total %d, %zu sizes, last %d\n", total, sizes.size(), table[99999]);
    return *label + total; // surveyed
}

int main() {
    for (int i = 0; i < 100000; i++) {
        numbers[i] = 2 * i;
    }
    int result = survey(6);
    try {
        refuse(result);
    } catch (int) {
    }
}
