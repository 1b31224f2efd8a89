// COUNT of folly's fibers wait on a baton. Others have finished, and their fibers wait in a pool.
#include <cstdio>
#include <folly/fibers/FiberManagerMap.h>
#include <folly/io/async/EventBase.h>
#include <sys/prctl.h>

[[gnu::noinline]] void serve(int client) {
    folly::fibers::Baton request;
    request.wait();
    printf("%d\n", client);
}

int main(int, char **words) {
    prctl(PR_SET_PTRACER, PR_SET_PTRACER_ANY);
    folly::EventBase base;
    folly::fibers::FiberManager &manager = folly::fibers::getFiberManager(base);
    for (int client = 1; client <= atoi(words[1]); client++) {
        manager.addTask([client] { serve(client); });
        manager.addTask([] { folly::fibers::yield(); });
    }
    base.loopOnce(EVLOOP_NONBLOCK);
    base.loopOnce(EVLOOP_NONBLOCK);
    puts("parked"), fflush(stdout);
    pause();
}
