// Standard generators: three that nest, and one that reads them.
#include <generator>

extern "C" [[gnu::noinline]] void checkpoint() {
    asm volatile("" : : : "memory");
}

std::generator<int> tree(int depth) {
    if (depth == 0) {
        checkpoint(); // tree leaf
    } else {
        co_yield std::ranges::elements_of(tree(depth - 1)); // tree nest
    }
    co_yield depth;
}

std::generator<int> doubled(std::generator<int> source) {
    for (int number : source) { // doubled pull
        co_yield 2 * number;
    }
}

int main() {
    return *doubled(tree(2)).begin();
}
