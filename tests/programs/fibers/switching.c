/* The other stack is littered with a return address, as a runtime's own often is. */
void run_on_stack(void (*function)(void), void *top);

_Alignas(16) void *stack[4096];

void checkpoint(void) {}

void litter(void) {
    for (int i = 0; i < 4096; i++) {
        stack[i] = __builtin_return_address(0);
    }
}

int main(void) {
    litter();
    run_on_stack(checkpoint, &stack[4000]);
}
