// One unit of the benchmark's large program, which renames UNIT0000 in each copy of the object.
#include <algorithm>
#include <map>
#include <memory>
#include <unordered_map>
#include <utility>
#include <vector>

namespace UNIT0000 {

template <int N> struct Item {
    int key;
    bool operator<(const Item &other) const {
        return key < other.key;
    }
};

template <int N> size_t work() {
    std::vector<Item<N>> items(3);
    std::sort(items.begin(), items.end());
    std::map<int, std::shared_ptr<Item<N>>> ordered{{1, std::make_shared<Item<N>>()}};
    std::unordered_map<int, Item<N>> hashed{{1, items[0]}};
    return ordered.size() + hashed.size();
}

size_t all() {
    return work<0>() + work<1>() + work<2>() + work<3>();
}

} // namespace UNIT0000
