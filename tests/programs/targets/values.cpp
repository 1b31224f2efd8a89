// Values of many kinds, a throw, and calls to step into or over.
#include <map>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

enum class Colour {
    red,
    green
};

struct Point {
    int x;
    double y;
    unsigned flag : 3;
};

int counter;

static int twice(int number) {
    int result = number * 2; // twice
    return result;
}

static void count_locally() {
    int local = 0;
    local = 5; // local write
    counter++;
}

static void give_up() {
    throw std::runtime_error("no"); // throw
}

static void show(int number, const Point &place) {
    std::vector<int> small{1, 2, 3};
    std::vector<int> huge(100000, 7);
    std::string text = "hello";
    std::string lengthy(2000, 'x');
    std::map<int, int> table{{1, 2}};
    const char *escape = "a\033[2Jb";
    Colour colour = Colour::green;
    Point *nothing = nullptr;
    static int calls;
    calls++;                          // shown
    small.push_back(twice(small[0])); // step in
}

int main() {
    show(42, {1, 2.5, 5});
    for (int i = 0; i < 5; i++) {
        counter += twice(i); // loop
    }
    count_locally();
    try {
        give_up();
    } catch (const std::exception &) {
        counter = 100;
    }
    return counter;
}
