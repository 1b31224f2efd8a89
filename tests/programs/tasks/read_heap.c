/* read_heap PID: reads that process's heap and does nothing with it. Prints seconds and bytes. */
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/uio.h>
#include <time.h>

static char piece[256 * 1024];

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

int main(int argc, char **argv) {
    int pid = argc > 1 ? atoi(argv[1]) : 0;
    char line[512];
    snprintf(line, sizeof line, "/proc/%d/maps", pid);
    FILE *maps = fopen(line, "r");
    unsigned long at = 0, end = 0, total = 0;
    double start = now();
    while (maps && fgets(line, sizeof line, maps)) {
        if (!strstr(line, "[heap]") || sscanf(line, "%lx-%lx", &at, &end) != 2) {
            continue;
        }
        while (at < end) {
            size_t size = end - at < sizeof piece ? end - at : sizeof piece;
            struct iovec here = {piece, size}, there = {(void *)at, size};
            if (process_vm_readv(pid, &here, 1, &there, 1, 0) != (ssize_t)size) {
                perror("process_vm_readv");
                return 1;
            }
            at += size;
            total += size;
        }
    }
    printf("%f %lu\n", now() - start, total);
    return total == 0;
}
