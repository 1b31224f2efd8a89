// crowd COUNT: parks that many coroutines, in chains of two, and waits to be attached to.
#include "task.h"

#include <cstdio>
#include <sys/prctl.h>
#include <unistd.h>

std::coroutine_handle<> parked;

Task read_message(int number) {
    char buffer[64];
    escape(buffer);
    if (number % 10 == 0) {
        co_await Park{&parked}; // the header
    }
    co_await Park{&parked}; // the body
    escape(buffer);
}

Task session(int number) {
    co_await read_message(number);
}

int main(int, char **argv) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    for (int number = 0; number < atoi(argv[1]) / 2; number++) {
        session(number).release().resume();
    }
    puts("parked");
    fflush(stdout);
    checkpoint();
    pause();
}
