#include "lldb/program/function_name.h"

#include "base/intern.h"

#include <cstring>
#include <string>

/* Or libiberty declares it again, as C has it. */
#define HAVE_DECL_BASENAME 1
#include <libiberty/demangle.h>

namespace {

using Text = std::string_view;

bool strip_suffix(Text &text, Text suffix) {
    bool matches = text.ends_with(suffix);
    if (matches) {
        text.remove_suffix(suffix.size());
    }
    return matches;
}

Text without_clone_marks(Text text) {
    for (Text mark : {" (.", " [clone "}) {
        text = text.substr(0, text.find(mark));
    }
    return text;
}

Text without_parameters(Text whole) {
    Text text = whole;
    while (strip_suffix(text, " const") || strip_suffix(text, " volatile") ||
           strip_suffix(text, " &&") || strip_suffix(text, " &")) {
    }
    if (!text.ends_with(')')) {
        return whole;
    }
    int depth = 0;
    for (size_t at = text.size(); at-- > 1;) {
        depth += (text[at] == ')') - (text[at] == '(');
        if (depth == 0) {
            Text name = text.substr(0, at);
            return name.ends_with("::operator") || name == "operator" ? whole : name;
        }
    }
    return whole;
}

bool is_word_letter(char letter) {
    return g_ascii_isalnum(letter) || letter == '_';
}

/* The length of "operator" and its signs, if they stand at `at`; else 0. */
size_t operator_length(Text text, size_t at) {
    constexpr Text keyword = "operator";
    size_t end = at + keyword.size();
    if (!text.substr(at).starts_with(keyword) || (at > 0 && is_word_letter(text[at - 1])) ||
        (end < text.size() && is_word_letter(text[end]))) {
        return 0;
    }
    return std::min(text.find_first_not_of("<>=-", end), text.size()) - at;
}

/* The name follows the last space that is outside every bracket. */
Text without_return_type(Text text) {
    size_t start = 0;
    int brackets = 0;
    int angles = 0; /* counted outside other brackets only, where they cannot be comparisons */
    for (size_t at = 0; at < text.size(); at++) {
        char letter = text[at];
        bool outside = brackets == 0 && angles == 0;
        if (size_t length = operator_length(text, at)) {
            if (outside) {
                break;
            }
            at += length - 1;
        } else if (letter == '(' || letter == '[' || letter == '{') {
            brackets++;
        } else if (letter == ')' || letter == ']' || letter == '}') {
            brackets--;
        } else if (brackets == 0 && (letter == '<' || letter == '>')) {
            angles += letter == '<' ? 1 : -1;
        } else if (letter == ' ' && outside) {
            /* A lambda's name holds its method's: "f() const::$_0::operator()". */
            bool qualifies =
                at > 0 && text[at - 1] == ')' &&
                (text.substr(at).starts_with(" const::") || text.substr(at).starts_with(" &"));
            start = qualifies ? start : at + 1;
        }
    }
    return text.substr(start);
}

std::string without_abi_tags(Text text) {
    std::string name(text);
    size_t start = 0;
    while ((start = name.find("[abi:", start)) != name.npos) {
        size_t end = name.find(']', start);
        name.erase(start, end == name.npos ? end : end + 1 - start);
    }
    return name;
}

bool ends_with_rust_hash(Text text) {
    constexpr Text mark = "::h";
    constexpr size_t digits = 16;
    size_t at = text.rfind(mark);
    return at != text.npos && text.size() == at + mark.size() + digits &&
           text.find_first_not_of("0123456789abcdef", at + mark.size()) == text.npos;
}

/* NULL unless the text is a Rust name of the legacy scheme, which LLDB reads as C++. */
char *rust_name(const char *text) {
    if (!ends_with_rust_hash(text)) {
        return nullptr;
    }
    /* LLDB has no mangled name for an inlined call, but the text gives it back. */
    std::string mangled = "_ZN";
    g_auto(GStrv) parts = g_strsplit(text, "::", 0);
    for (char **part = parts; *part; part++) {
        mangled += std::to_string(strlen(*part)) + *part;
    }
    return rust_demangle((mangled + "E").c_str(), 0);
}

} // namespace

const char *function_full_name(const char *text) {
    g_autofree char *rust = text ? rust_name(text) : nullptr;
    return rust ? intern(rust) : text;
}

char *function_plain_name_new(const char *full) {
    if (char *rust = rust_name(full)) {
        return rust;
    }
    Text text = without_clone_marks(full);
    Text name = without_parameters(text);
    if (name.size() < text.size()) {
        name = without_return_type(name);
    }
    /* LLDB writes this before a function that g++ gave no linkage name. */
    if (name.starts_with("::")) {
        name.remove_prefix(2);
    }
    std::string plain = without_abi_tags(name);
    return g_strdup(plain.empty() ? full : plain.c_str());
}

const char *function_plain_name(const char *full) {
    g_autofree char *name = full ? function_plain_name_new(full) : nullptr;
    return intern(name);
}
