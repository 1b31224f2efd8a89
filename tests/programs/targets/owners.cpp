// Values that trouble LLDB's own formatters.
#include <cstdio>
#include <cstdlib>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>

struct Item {
    int price;
    const char *name;
};

// Gives the tree a cycle, and a size that would excuse any walk.
static void tangle(std::map<int, int> &tree) {
    std::_Rb_tree_node_base *last = std::prev(tree.end())._M_node;
    last->_M_left = last;
    reinterpret_cast<std::_Rb_tree_header *>(tree.end()._M_node)->_M_node_count = 2000000000;
}

int main() {
    auto number = std::make_unique<int>(4);
    auto item = std::make_unique<Item>(Item{7, "pen"});
    auto row = std::make_unique<long[]>(3);
    std::unique_ptr<double> none;
    std::unique_ptr<short, void (*)(short *)> deleted(new short(5), [](short *p) { delete p; });
    std::map<int, std::unique_ptr<std::string>> names;
    names[1] = std::make_unique<std::string>("one");
    auto &alias = number;
    std::optional<int> some = 3;
    std::optional<int> empty;
    std::optional<std::string> text = "set";
    std::variant<int, std::string> either = "second";
    std::map<int, int> tangled{{1, 1}, {2, 2}, {3, 3}};
    tangle(tangled);
    std::puts("made"); // made
    int later = *alias + *some + empty.has_value();
    std::string unmade;
    std::_Exit(later);
}
