/* Uses its terminal in the way that its argument names. */
#include <curses.h>
#include <fcntl.h>
#include <locale.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

static int greet(void) {
    struct winsize size;
    ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
    printf("\033[2J\033]0;a title\a\033[31msize\033[m %dx%d\n", size.ws_col, size.ws_row);
    dprintf(open("/dev/tty", O_WRONLY), "your name? ");
    char name[64];
    if (fgets(name, sizeof name, stdin)) {
        fprintf(stderr, "greetings, %s", name);
    }
    return 3;
}

static int flood(void) {
    for (int line = 0; line < 125000; line++) {
        printf("\033[3%dm%06d %s\033[m\n", line % 8, line,
               "the quick brown fox jumps over the lazy dog, again and again, 日本語");
    }
    puts("flood over");
    return 0;
}

static int chatter(void) {
    for (;;) {
        puts("y");
    }
}

static int menu(void) {
    setlocale(LC_ALL, "");
    initscr();
    cbreak();
    noecho();
    keypad(stdscr, TRUE);
    int choice = 0;
    for (int key = 0; key != 'q'; key = getch()) {
        choice += (key == KEY_DOWN) - (key == KEY_UP);
        erase();
        box(stdscr, 0, 0);
        mvprintw(1, 2, "choice %d on %dx%d", choice, COLS, LINES);
        mvprintw(LINES - 2, COLS - 8, "corner");
    }
    endwin();
    printf("chose %d\n", choice);
    return 0;
}

int main(int argc, char **argv) {
    const char *way = argc > 1 ? argv[1] : "";
    if (strcmp(way, "flood") == 0) {
        return flood();
    }
    if (strcmp(way, "chatter") == 0) {
        return chatter();
    }
    return strcmp(way, "menu") == 0 ? menu() : greet();
}
