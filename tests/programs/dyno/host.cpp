// Runs the stand-in from a shared library, as `chpl` runs libChplFrontend.
int standInMain(int argc, char **argv);

int main(int argc, char **argv) {
    return standInMain(argc, argv);
}
