// Waiting frames with every kind of variable.
#include "task.h"

#include <string>
#include <vector>

std::coroutine_handle<> parked;

struct Timer {
    int milliseconds;
    bool await_ready() {
        return false;
    }
    void await_suspend(std::coroutine_handle<> self) {
        parked = self;
        escape(this);
    }
    std::string await_resume() {
        return std::to_string(milliseconds);
    }
};

struct Shop {
    int stock = 31;

    Task order(int amount, std::string item, int &total, int cell_2_3) {
        int price = amount * 10;
        std::vector<int> parts{1, 2, 3};
        {
            int earlier = 5;
            co_await Timer{100};
            escape(&earlier);
        }
        for (int part : parts) {
            long price = part + 70;
            std::string answer = co_await Timer{250}; // order waits
            escape(&price);
            escape(&answer);
            escape(&part);
        }
        int later = 6;
        co_await Timer{300};
        escape(&later);
        total += price + amount + stock + cell_2_3 + int(item.size());
    }
};

Task unstarted(int seed) {
    int doubled = seed * 2;
    co_await Park{&parked};
    escape(&doubled);
}

int main() {
    Shop shop;
    int total = 8;
    int by_value = 44;
    auto visit = [by_value, &total, &shop](int amount) -> Task {
        co_await shop.order(amount, "bolt", total, 23); // the lambda waits
        total += by_value;
    };
    Task visiting = visit(4);
    escape(visiting.handle.address());
    visiting.handle.resume();
    parked.resume();
    auto idle = unstarted(21).release();
    escape(idle.address());
    checkpoint();
}
