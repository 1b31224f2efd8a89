/* Calls `serve` so many times: hits COUNT. */
#include <stdio.h>
#include <stdlib.h>

struct Request {
    int id;
    char key[16];
};

static int serve(const struct Request *request) {
    return request->id;
}

static void done(void) {}

int main(int argc, char **argv) {
    for (struct Request request = {0}; request.id < atoi(argv[argc - 1]); request.id++) {
        snprintf(request.key, sizeof request.key, "user:%d", request.id);
        serve(&request);
    }
    done();
}
