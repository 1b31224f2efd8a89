/* Tally, a very small interpreter. A script has one procedure on each line, `name: word word ...`.
 * A word is a number to push, one of + - * / or the name of a procedure. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const char *path;
    int line;
    int column;
} Place;

typedef struct Word {
    enum {
        NUMBER,
        OPERATOR,
        CALL
    } kind;
    const char *text; /* points into the script, and has no NUL at its end */
    int length;
    Place place;
    struct Word *next;
} Word;

typedef struct {
    char name[32];
    Word *body;
} Procedure;

static Procedure procedures[64];
static int procedure_count;
static long stack[256];
static int depth;

static void run_procedure(const char *name, int length);

static void fatal(const char *message) {
    fprintf(stderr, "tally: %s\n", message);
    abort();
}

static void push(long value) {
    if (depth == 256) {
        fatal("the stack is full");
    }
    stack[depth++] = value;
}

static void apply(char sign) {
    if (depth < 2) {
        fatal("too few numbers");
    }
    long right = stack[--depth];
    long left = stack[--depth];
    if (sign == '/' && right == 0) {
        fatal("division by zero");
    }
    push(sign == '+'   ? left + right
         : sign == '-' ? left - right
         : sign == '*' ? left * right
                       : left / right);
}

static void run_word(const Word *word) {
    if (word->kind == NUMBER) {
        push(atol(word->text));
    } else if (word->kind == OPERATOR) {
        apply(*word->text);
    } else {
        run_procedure(word->text, word->length);
    }
}

static void run_body(const Procedure *procedure) {
    for (const Word *word = procedure->body; word; word = word->next) {
        run_word(word);
    }
}

static void run_procedure(const char *name, int length) {
    for (int i = 0; i < procedure_count; i++) {
        if (strncmp(procedures[i].name, name, length) == 0 && !procedures[i].name[length]) {
            run_body(&procedures[i]);
            return;
        }
    }
    fatal("no such procedure");
}

static void parse_line(const char *path, int number, const char *line) {
    Procedure *procedure = &procedures[procedure_count];
    int offset = 0;
    if (procedure_count == 64 || sscanf(line, "%31[a-z_]:%n", procedure->name, &offset) != 1) {
        return;
    }
    procedure_count++;
    Word **end = &procedure->body;
    while (line[offset += strspn(line + offset, " \n")]) {
        const char *text = line + offset;
        Word *word = *end = malloc(sizeof *word);
        *word = (Word){strchr("0123456789", *text) ? NUMBER
                       : strchr("+-*/", *text)     ? OPERATOR
                                                   : CALL,
                       text,
                       strcspn(text, " \n"),
                       {path, number, offset + 1}};
        offset += word->length;
        end = &word->next;
    }
}

int main(int argc, char **argv) {
    FILE *script = argc == 2 ? fopen(argv[1], "r") : NULL;
    if (!script) {
        fprintf(stderr, "usage: tally SCRIPT\n");
        return 2;
    }
    char line[256];
    for (int number = 1; fgets(line, sizeof line, script); number++) {
        parse_line(argv[1], number, strdup(line));
    }
    run_procedure("main", 4);
    printf("%ld\n", depth ? stack[depth - 1] : 0);
    return 0;
}
