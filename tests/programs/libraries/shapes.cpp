// One scene for each shape of link, and some that only look like links.
#include "deps/shapes.h"
#include "record.h"

using namespace shapes;

bool stops_in_leaf;
Handle parked;

struct Park : std::suspend_always {
    void await_suspend(Handle self) {
        parked = self;
    }
};

#define LEAF(name, Link)                                                                           \
    Job<Link> name(Id awaiter) {                                                                   \
        Record self(#name, awaiter);                                                               \
        co_await Park{};                                                                           \
    }
LEAF(received, ToReceiver)
LEAF(forked, ToHandle)
LEAF(called_back, ToCallback)
LEAF(operated, ToOperation)
LEAF(numbered, Numbered)

Job<Plain> leaf(Id awaiter) {
    Record self("leaf", awaiter); // the first line of a leaf
    if (stops_in_leaf) {
        checkpoint();
    }
    co_await Park{};
}

Job<Plain> receiver(Id awaiter) {
    Record self("receiver", awaiter);
    Receiver result(received(self));
    co_await result;
}

Job<Plain> forker(Id awaiter) {
    Record self("forker", awaiter);
    Fork branch(forked(self));
    co_await branch;
}

Job<Plain> callback(Id awaiter) {
    Record self("callback", awaiter);
    co_await Callback{{}, called_back(self)};
}

Job<Plain> operation(Id awaiter) {
    Record self("operation", awaiter);
    co_await Operation{{}, operated(self)};
}

Job<Plain> via(Id awaiter) {
    Record self("via", awaiter);
    co_await Via{{}, leaf(self)};
}

Job<Plain> any(Id awaiter) {
    Record self("any", awaiter);
    co_await Await{{}, when_any(leaf(self), leaf(self))}; // awaits two
}

Job<Plain> table(Id awaiter) {
    Record self("table", awaiter);
    co_await InTable{{}, numbered(self)};
}

// The program's own helper, whose only way back is a parameter.
Detached runner(Id awaiter, Job<Plain> (*make)(Id), Handle caller) {
    Record self("runner", awaiter);
    co_await Await{{}, make(self)};
    caller.resume();
}

struct Run : std::suspend_always {
    Id awaiter;
    void await_suspend(Handle self) {
        runner(awaiter, leaf, self);
    }
};

Job<Plain> helped(Id awaiter) {
    Record self("helped", awaiter);
    co_await Run{{}, self};
}

// It holds the results of two tasks, and awaits neither.
Job<Plain> owner(Id awaiter) {
    Record self("owner", awaiter);
    Receiver result(received(Id::nobody));
    Fork branch(forked(Id::nobody));
    Event other;
    keep(&other);
    co_await other;
    co_await result;
    co_await branch;
}

Detached producer(Event &channel) {
    Record self("producer", Id::nobody);
    co_await Park{};
    channel.waiter.resume();
}

// It waits at a channel that another task will write to, which is no await of that task.
Job<Plain> consumer(Id awaiter) {
    Record self("consumer", awaiter);
    Event channel;
    producer(channel);
    co_await channel;
}

Job<ToSignal> root() {
    Record self("root", Id::nobody);
    for (int i = 0; i < INSTANCES; i++) {
        for (auto scene :
             {receiver, forker, callback, operation, via, any, table, helped, owner, consumer}) {
            scene(Id::nobody).start();
        }
    }
    report_when_idle();
    co_await Await{{}, leaf(self)};
}

Job<ToSignal> running_root() {
    while (threads_awake() > 1) {
    }
    stops_in_leaf = true;
    co_await Await{{}, via(Id::nobody)};
}

int main(int argc, char **) {
    sync_wait(argc > 1 ? running_root() : root());
}
