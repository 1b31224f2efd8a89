/* Waits in a library, and counts each line of its input there. */
void serve(void);

int main(void) {
    serve(); /* serve */
    return 0;
}
