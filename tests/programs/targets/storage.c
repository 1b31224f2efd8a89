/* Thread-local variables, of a program or, with LIBRARY, of its library. */
#include <pthread.h>
#include <stdio.h>
#include <unistd.h>

void in_library(int number);

#ifdef LIBRARY
void in_library(int number) {
    static _Thread_local long lent = 1;
    lent = number * 100;
    puts("ready");
    fflush(stdout);
    pause();
}
#else
_Thread_local _Alignas(64) char padding[3] = "ab";

static void *in_program(void *number) {
    static _Thread_local int own;
    own = (int)(long)number + padding[2];
    in_library(own);
    return NULL;
}

int main(void) {
    pthread_create(&(pthread_t){0}, NULL, in_program, (void *)7);
    in_program((void *)3);
}
#endif
