/* The library that restless.c loads and unloads. */
long plugin(long number) {
    return number + 1;
}
