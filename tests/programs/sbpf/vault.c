/* For LiteSVM and Mollusk: keeps a balance in its second account, and has each deposit audited. */
#include "runtime.h"

enum Kind {
    OPEN,
    DEPOSIT,
    WITHDRAW,
    TRESPASS,
    SPIN,
};

#define INSUFFICIENT_FUNDS (6UL << 32)

static u64 open_safe(Account *safe) {
    u8 copy[16];
    int order = 1;
    sol_memset_(copy, 9, sizeof copy);
    sol_memcpy_(copy, &safe->key, 4);
    sol_memmove_(copy + 2, copy, 8);
    sol_memcmp_(copy, &safe->key, 8, &order);
    const u64 field[] = {(u64)copy, 8};
    sol_log_64_(1, 2, 3, 4, (u64)order);
    sol_log_pubkey(&safe->key);
    sol_log_data(field, 1);
    sol_log_compute_units_();
    return 0;
}

static u64 deposit(Account **accounts, u8 amount) {
    typedef u64 Invoke(const SolInstruction *, const void *, u64, const void *, u64);
    SolInstruction check = {(const char *)&accounts[4]->key, &check, 0, &amount, 1};
    sol_log_("deposit\x1b[2J", 11);
    u64 status = ((Invoke *)sol_invoke_signed_c)(&check, &check, 0, &check, 0); /* invokes */
    accounts[1]->data[0] += amount;                                             /* adds */
    return status;
}

static u64 trespass(Account *foreign) {
    foreign->data[0] = 1; /* trespasses */
    return 0;
}

static u64 spin(void) {
    for (volatile u64 turns = 0;; turns++) { /* spins */
    }
}

u64 entrypoint(u8 *input) {
    Account *accounts[5];
    const u8 *data = read_input(input, accounts);
    switch (data[0]) {
    case OPEN:
        return open_safe(accounts[1]);
    case DEPOSIT:
        return deposit(accounts, data[1]); /* deposits */
    case WITHDRAW:
        return INSUFFICIENT_FUNDS;
    default:
        return data[0] == TRESPASS ? trespass(accounts[2]) : spin();
    }
}
