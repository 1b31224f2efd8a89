#include "source/syntax.h"

#include <glib.h>
#include <pthread.h>
#include <string.h>

#define C_KEYWORDS                                                                                 \
    "alignas alignof asm auto break case const constexpr continue default do else enum extern "    \
    "false for goto if inline nullptr register return sizeof static static_assert struct switch "  \
    "thread_local true typedef union volatile while "
#define C_TYPES                                                                                    \
    "bool char double float int long short signed unsigned void size_t ssize_t ptrdiff_t "         \
    "intptr_t uintptr_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t "        \
    "wchar_t char8_t char16_t char32_t"

static const Syntax syntaxes[] = {
    {
        .language = LANGUAGE_C,
        .extensions = "c i",
        .keywords = C_KEYWORDS "restrict typeof _Alignas _Alignof _Atomic _Generic _Noreturn "
                               "_Static_assert _Thread_local",
        .types = C_TYPES " _Bool _Complex",
        .suspensions = "",
        .preprocessor = true,
        .quote_in_numbers = true,
    },
    {
        .language = LANGUAGE_CPP,
        .extensions = "cpp cc cxx c++ cp cppm ccm ixx h hpp hh hxx h++ ipp tpp tcc inl inc ii cu",
        .keywords = C_KEYWORDS "and catch class co_return concept const_cast consteval constinit "
                               "decltype delete dynamic_cast explicit export final friend mutable "
                               "namespace new noexcept not operator or override private protected "
                               "public reinterpret_cast requires static_cast template this throw "
                               "try typeid typename using virtual xor",
        .types = C_TYPES,
        .suspensions = "co_await co_yield",
        .preprocessor = true,
        .delimited_raw_strings = true,
        .quote_in_numbers = true,
    },
    {
        .language = LANGUAGE_RUST,
        .extensions = "rs",
        .keywords = "as async break const continue crate dyn else enum extern false fn for if impl "
                    "in let loop match mod move mut pub ref return self Self static struct super "
                    "trait true type unsafe use where while yield",
        .types = "bool char str f32 f64 i8 i16 i32 i64 i128 isize u8 u16 u32 u64 u128 usize",
        .suspensions = "await",
        .nested_comments = true,
        .multiline_strings = true,
        .hashed_raw_strings = true,
        .lifetimes = true,
        .postfix_await = true,
    },
    {
        .language = LANGUAGE_CHAPEL,
        .extensions = "chpl",
        .keywords = "align as atomic begin borrowed break by catch class cobegin coforall config "
                    "const continue defer delete dmapped do else enum except export extern false "
                    "for forall foreach forwarding if implements import in include index init "
                    "inline inout interface iter label lambda let lifetime local manage module new "
                    "nil noinit on only operator otherwise out override owned param pragma private "
                    "proc prototype public record reduce ref require return scan select serial "
                    "shared sparse sync then this throw throws true try type union unmanaged use "
                    "var when where while with yield zip",
        .types = "bool bytes complex domain imag int locale nothing range real string subdomain "
                 "uint void",
        .suspensions = "",
        .nested_comments = true,
        .triple_quotes = true,
    },
    {
        .language = LANGUAGE_PYTHON,
        .extensions = "py pyi pyw",
        .keywords = "False None True and as assert async break class continue def del elif else "
                    "except finally for from global if import in is lambda nonlocal not or pass "
                    "raise return try while with",
        .types = "bool bytearray bytes complex dict float frozenset int list object set str tuple",
        .suspensions = "await yield",
        .hash_comments = true,
        .triple_quotes = true,
        .lettered_strings = true,
    },
};

typedef struct {
    const char *text;
    size_t length;
    TokenKind kind;
} Word;

static GHashTable *reserved_words[G_N_ELEMENTS(syntaxes)];

static guint word_hash(const void *key) {
    const Word *word = key;
    return (guint)word->length * 961U + (guchar)word->text[0] * 31U +
           (guchar)word->text[word->length - 1];
}

static gboolean word_equal(const void *left, const void *right) {
    const Word *a = left;
    const Word *b = right;
    return a->length == b->length && memcmp(a->text, b->text, a->length) == 0;
}

static void reserve(GHashTable *table, const char *list, TokenKind kind) {
    while (*list) {
        Word word = {list, strcspn(list, " "), kind};
        g_hash_table_add(table, g_memdup2(&word, sizeof word));
        list += word.length;
        list += *list == ' ';
    }
}

static void reserve_all(void) {
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        reserved_words[i] = g_hash_table_new(word_hash, word_equal);
        reserve(reserved_words[i], syntaxes[i].keywords, TOKEN_KEYWORD);
        reserve(reserved_words[i], syntaxes[i].types, TOKEN_TYPE);
        reserve(reserved_words[i], syntaxes[i].suspensions, TOKEN_SUSPENSION);
    }
}

TokenKind syntax_word_kind(const Syntax *syntax, const char *word, size_t length) {
    const Word *found = g_hash_table_lookup(reserved_words[syntax - syntaxes],
                                            &(Word){.text = word, .length = length});
    return found ? found->kind : TOKEN_IDENTIFIER;
}

static char *extension_of(const char *name) {
    const char *dot = strrchr(name, '.');
    if (!dot || strchr(dot, '/')) {
        /* The standard library's headers have none. */
        return g_strdup(strstr(name, "/include/") ? "hpp" : "");
    }
    return g_str_equal(dot, ".C") ? g_strdup("cpp") : g_ascii_strdown(dot + 1, -1);
}

const Syntax *syntax_for_name(const char *name) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, reserve_all);

    g_autofree char *extension = extension_of(name);
    for (size_t i = 0; i < G_N_ELEMENTS(syntaxes); i++) {
        g_auto(GStrv) known = g_strsplit(syntaxes[i].extensions, " ", -1);
        if (g_strv_contains((const char *const *)known, extension)) {
            return &syntaxes[i];
        }
    }
    return NULL;
}
