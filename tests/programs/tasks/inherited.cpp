// A waiting frame whose variable has members from a base class and an anonymous union.
#include "task.h"

std::coroutine_handle<> parked;

struct Socket {
    int descriptor = 7;
    int port = 1;
};

struct Client : Socket {
    int port = 8080;
    union {
        int token = 99;
        float weight;
    };
};

Task serve() {
    Client client;
    co_await Park{&parked};
    escape(&client);
}

int main() {
    Task serving = serve();
    serving.handle.resume();
    checkpoint();
}
