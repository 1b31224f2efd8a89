// A variable of each kind that a debugger is apt to misread. `reads:` gives its text.
#include <atomic>
#include <bitset>
#include <chrono>
#include <complex>
#include <cstddef>
#include <filesystem>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <queue>
#include <span>
#include <string>
#include <tuple>
#include <vector>

struct Empty {};
struct Animal {
    virtual ~Animal() = default;
    int legs = 4;
};
struct Named : virtual Animal {
    std::string name = "rex";
};
struct Dog : Named {
    bool barks = true;
};
struct Money {
    long cents;
};
struct Ring {
    int items[4] = {10, 20, 30, 40};
};
enum class Mode : signed char {
    back = -1,
    still,
};
enum Flags {
    readable = 1,
    writable = 2,
};
struct Bits {
    int low : 3;
    unsigned high : 9;
};

thread_local int per_thread = 5;
namespace shop {
double rate = 1.5;
}

int serve(const std::string &key, int round) {
    int doubled = round * 2; // declares doubled
    return doubled + int(key.size());
}

int main() {
    std::byte raw[] = {std::byte('G'), std::byte('E'), std::byte('T'), std::byte('\n')};
    std::span<std::byte> request(raw);              // reads: size=4 "GET\n"
    std::vector<unsigned char> noise{0, 1, 200};    // reads: size=3 {0, 1, 200}
    std::vector<bool> bits{true, false, true};      // reads: size=3 {true, false, true}
    std::tuple<> nothing;                           // reads: {}
    std::tuple<Empty, int, char> mixed{{}, 2, 'c'}; // reads: {{}, 2, 99 'c'}
    std::u16string wide = u"é中";                   // reads: "é中"
    std::filesystem::path path = "/etc/hosts";      // reads: "/etc/hosts"
    std::atomic<long> counter = -7;                 // reads: -7
    std::queue<int> line{{1, 2}};                   // reads: size=2 {1, 2}
    std::unique_ptr<Animal> pet(new Dog);           // reads: {legs = 4, name = "rex", barks = true}
    Mode mode = Mode::back;                         // reads: back
    Flags flags = Flags(readable | writable);       // reads: readable | writable
    Bits packed{-2, 300};                           // reads: {low = -2, high = 300}
    float tenth = 0.1F;                             // reads: 0.1
    long double third = 1.0L / 4;                   // reads: 0.25
    __int128 vast = __int128(1) << 100;             // reads: 1267650600228229401496703205376
    std::map<std::string, int> ages{{"oak", 300}, {"ash", 90}};
    std::vector<int> many(100000, 7);
    Money price{1250};
    Ring ring;
    int total = per_thread; // all made
    for (int round = 0; round < 2000; round++) {
        total += serve("user:" + std::to_string(round), round);
    }
    return total == 0;
}
