// Every shape of data that a rule's path can follow, and lists both sound and damaged.
#include "../damage.h"

#include <array>
#include <csignal>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

namespace shapes {

enum class Kind {
    Leaf,
    Branch
};

struct Node {
    virtual ~Node() = default;
    Kind kind = Kind::Branch;
};

struct Labelled {
    const char *label = "from a base";
};

struct Sample : Node, Labelled {
    const char *pointer = "C string";
    char array[16] = "array";
    char full[4] = {'f', 'u', 'l', 'l'};
    char after = '!';
    std::string small = "small";
    std::string large = "a string too long to be stored in place";
    std::string_view view = std::string_view("view of a text").substr(0, 4);
    const char *unended = "counted text";
    unsigned length = 7;
    union {
        struct {
            int inner = -12;
        };
    };
    unsigned low : 3 = 5;
    int high : 9 = -200;
    const char *names[3] = {"zero", "one", "two"};
    const char **indirect = names;
    std::array<int, 2> pair = {20, 21};
    std::vector<std::string> words = {"first", "second"};
    std::unique_ptr<Labelled> owned = std::make_unique<Labelled>();
    std::shared_ptr<Labelled> shared = std::make_shared<Labelled>();
    std::unique_ptr<Labelled> nothing;
    const Labelled *null = nullptr;
    const Labelled *wild = reinterpret_cast<Labelled *>(0xbad0);
    const char *hostile = "\x1b]0;title\a\xff";
    size_t huge = -1;
};

const char *globalName = "a global";

// One native frame for each case of the test, told apart by `number`.
void visit(const Sample &sample, const Node *node, const int &number) {
    if (number == 0) {
        abort();
    }
    visit(sample, node, number - 1);
}

struct Token {
    long offset;
    long line;
};

// Optimised, it has lost the line by the time that it calls.
__attribute__((noinline)) void halfLost(Token token) {
    asm volatile("" : : "r"(token.line));
    kill(getpid(), SIGABRT);
    asm volatile("" : : "r"(token.offset));
}

struct Call {
    std::string name;
    const char *file;
    int line;
    Call *caller;
};

Call *push(Call *caller, std::vector<std::string> names) {
    for (const std::string &name : names) {
        caller = new Call{name, "script.txt", caller ? caller->line + 1 : 1, caller};
    }
    return caller;
}

// An interpreter's loop, entered again by a built-in function: each entry runs part of the list.
void loop(Call *top, Call *entry) {
    if (top->name == "sort") {
        loop(push(top, {"compare", "hidden", "key"}), top);
    }
    damage::corruptAndPark();
    abort();
}

} // namespace shapes

int main(int, char **argv) {
    using namespace shapes;
    std::string scenario = argv[1];
    if (scenario == "visit") {
        Sample sample;
        visit(sample, &sample, atoi(argv[2]) - 1);
    } else if (scenario == "lost") {
        halfLost({atol(argv[2]), atol(argv[3])});
    } else if (scenario == "reenter") {
        loop(push(nullptr, {"top", "sort"}), nullptr);
    } else if (scenario == "damage") {
        damage::onThreads(60, [] {
            std::vector<std::string> names(12, "a name too long to be stored in place");
            loop(push(nullptr, names), nullptr);
        });
    }
    Call *first = push(nullptr, {"a"});
    Call *last = push(first, {"b", "c"});
    first->caller = scenario == "cycle" ? last : reinterpret_cast<Call *>(0xbad0);
    loop(last, nullptr);
}
