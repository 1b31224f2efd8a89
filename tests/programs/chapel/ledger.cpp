// A stand-in for what the Chapel compiler makes of ledger.chpl, and for its runtime: the same
// symbols, lines and tables, with no Chapel behind them. An argument is a seed to damage the
// tables.
#include <atomic>
#include <cstdint>
#include <cstdlib>
#include <random>
#include <thread>
#include <unistd.h>

extern "C" {

#ifdef NO_TABLE
const char *chpl_funSymTable[] = {"", ""};
int chpl_filenumSymTable[] = {0, 0};
int32_t chpl_sizeSymTable = 0;
#else
const char *chpl_funSymTable[] = {"check_chpl2", "check", "PLUS_chpl", "+", "halt_chpl14", "halt"};
int chpl_filenumSymTable[] = {0, 2, 0, 5, 1, 40};
int32_t chpl_sizeSymTable = 6;
#endif
const char *chpl_filenameTable[] = {"ledger.chpl", "$CHPL_HOME/modules/standard/Errors.chpl"};

void check(int amount) asm("check_chpl2");
void chpl_user_main();
void chpl__init_Ledger();
void coforall_fn_chpl3();
void on_fn_chpl12();

std::atomic<int> idleWorkers;

void qt_scheduler_get_thread() {
    for (idleWorkers++;;) {
        pause();
    }
}

void qthread_master() {
    qt_scheduler_get_thread();
}

void chpl_exit_any() {
    abort();
}

void halt_chpl14() {
    chpl_exit_any();
}

void chpl_ftable_call(void (*body)()) {
    body();
}

void chapel_wrapper(void (*body)()) {
    body();
}

void qthread_wrapper(void (*body)()) {
    chapel_wrapper(body);
}

void chpl_task_addTask(void (*body)()) {
    std::thread(qthread_wrapper, body).join();
}

void chpl_gen_main() {
    chpl__init_Ledger();
    chpl_user_main();
}

static void damageTables(unsigned seed) {
    std::mt19937 random(seed);
    for (int i = 0; i < 2; i++) {
        chpl_funSymTable[random() % std::size(chpl_funSymTable)] += random() << random() % 32;
        chpl_filenumSymTable[random() % std::size(chpl_filenumSymTable)] = random();
    }
    chpl_sizeSymTable = random();
}

// The compiler's C back end numbers its lines like this.
// clang-format off
#line 3 "ledger.chpl"
void check(int amount) { if (amount < 0) halt_chpl14(); }
#line 5
void PLUS_chpl(int a) { check(a); }
#line 9
void on_fn_chpl12() { PLUS_chpl(-1); }
#line 8
void wrapon_fn_chpl12() { on_fn_chpl12(); }
#line 8
void coforall_fn_chpl3() { chpl_ftable_call(wrapon_fn_chpl12); }
#line 7
void wrapcoforall_fn_chpl3() { coforall_fn_chpl3(); }
#line 7
void chpl_user_main() { chpl_task_addTask(wrapcoforall_fn_chpl3); }
#line 11
void chpl__init_Ledger() { check(1); }
#line 1 "main.c"
// clang-format on
}

int main(int argc, char **argv) {
    if (argc > 1) {
        damageTables(atoi(argv[1]));
    }
    std::thread(qthread_master).detach();
    while (idleWorkers == 0) {
        usleep(1000);
    }
    chpl_gen_main();
}
