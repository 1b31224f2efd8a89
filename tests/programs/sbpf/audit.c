/* Invoked by vault.c, with an amount. */
#include "runtime.h"

enum AuditError {
    TOO_LARGE = 17,
};

static u64 judge(u8 amount) {
    enum AuditError error = TOO_LARGE;
    return amount > 100 ? error : 0; /* judges */
}

u64 entrypoint(u8 *input) {
    Account *accounts[1];
    return judge(*read_input(input, accounts));
}
