// Throws in the way that its argument names.
#include <cstdio>
#include <functional>
#include <future>
#include <stdexcept>
#include <string>
#include <vector>

namespace shop {
struct SoldOut : std::runtime_error {
    using std::runtime_error::runtime_error;
};
} // namespace shop

int fail(const std::string &way) {
    std::string held(40, 'x'); // fail first
    if (way == "derived" || way == "uncaught") {
        throw shop::SoldOut("no tea");
    }
    if (way == "library") {
        return std::vector<int>().at(3);
    }
    if (way == "again") {
        std::rethrow_exception(std::make_exception_ptr(std::logic_error("once more")));
    }
    throw 7;
}

int recover() {
    try {
        return fail("number");
    } catch (int number) {
        return number;
    }
}

int main(int, char **words) {
    std::string way = words[1];
    int sum = recover();                           // recovers
    std::function<int(int)> twice = [](int item) { // makes a function
        return 2 * item;                           // in the lambda
    };
    sum += twice(sum); // calls it
    std::packaged_task<int()> task([&] { return fail("derived"); });
    if (way == "task") {
        task(); // runs the task
    } else if (way == "uncaught") {
        fail(way); // nothing catches
    }
    try {
        sum += fail(way); // tries
        std::printf("%d\n", sum);
    } catch (...) {          // handler
        std::puts("caught"); // handles
    }
}
