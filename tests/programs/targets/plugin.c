/* A library whose code runs as soon as it is loaded. */
int greetings;

__attribute__((constructor)) static void greet(void) {
    greetings++; /* greet */
}
