/* All that tells Chapel's compiler driver from another program. */
_Bool fDriverDoMonolithic;

int main(void) {
    return fDriverDoMonolithic;
}
