// Several kinds of unique_ptr: g++ gives all their tuples the same template arguments.
#include <cstdio>
#include <map>
#include <memory>
#include <optional>
#include <string>

struct Item {
    int price;
    const char *name;
};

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
    std::puts("made"); // made
    int later = *alias + *some + empty.has_value();
    return later;
}
