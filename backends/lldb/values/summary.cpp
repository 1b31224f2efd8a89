#include "lldb/values/summary.h"

#include "lldb/values/values.h"

namespace ltui {
namespace {

enum {
    SUMMARY_CHILD_LIMIT = 8,
    SUMMARY_DEPTH_LIMIT = 2,
    SUMMARY_WIDTH = 80, /* bytes after which no further child is begun */
};

/* Before C++20, clang leaves parts of std::string to libstdc++'s own debug info, which is rarely
 * installed. The library's ABI fixes what a string begins with. */
std::optional<std::string> text_of_opaque_string(lldb::SBValue &value) {
    std::string_view name = view(value.GetType().GetCanonicalType().GetUnqualifiedType().GetName());
    if (!(name.starts_with("std::basic_string<char,") ||
          name.starts_with("std::__cxx11::basic_string<char,")) ||
        !name.ends_with("std::allocator<char> >") || view(value.GetSummary()).starts_with('"')) {
        return std::nullopt;
    }
    struct {
        Address letters;
        uint64_t length;
    } head = {};
    lldb::SBProcess process = value.GetProcess();
    lldb::SBError failure;
    process.ReadMemory(value.GetLoadAddress(), &head, sizeof head, failure);
    std::string letters(std::min<uint64_t>(head.length, VARIABLE_TEXT_LIMIT), '\0');
    if (failure.Success() && !letters.empty()) {
        process.ReadMemory(head.letters, letters.data(), letters.size(), failure);
    }
    return failure.Success() ? '"' + letters + '"' : "<unreadable>";
}

std::string scalar_of(lldb::SBValue &value) {
    if (value.GetValue() && value.GetType().IsPointerType()) {
        g_autofree char *address = g_strdup_printf("0x%" PRIx64, value.GetValueAsUnsigned());
        return address;
    }
    std::string text(view(value.GetValue()));
    /* Such a byte is more often a small number than a letter. */
    if (text.starts_with('\'') && value.GetByteSize() == 1) {
        bool is_signed = value.GetType().GetCanonicalType().GetTypeFlags() & lldb::eTypeIsSigned;
        int64_t number = is_signed ? value.GetValueAsSigned() : int64_t(value.GetValueAsUnsigned());
        return std::to_string(number) + " " + text;
    }
    return text;
}

std::string text_of(lldb::SBValue value, int depth);

/* A base's members stand among the object's own. False once the summary is full. */
bool list_children(lldb::SBValue &value, int depth, std::string &text, unsigned &listed) {
    lldb::SBType type = value.GetType().GetCanonicalType();
    uint32_t bases = value.IsSynthetic() ? 0 : type.GetNumberOfDirectBaseClasses();
    for (uint32_t i = 0, count = value.GetNumChildren(SUMMARY_CHILD_LIMIT + 1); i < count; i++) {
        lldb::SBValue child = value.GetChildAtIndex(i);
        if (!child.IsValid()) {
            text += listed > 0 ? ", <unreadable>" : "<unreadable>";
            return false;
        }
        std::string_view name = view(child.GetName());
        /* LLDB leaves empty bases out, and names the others after their types. */
        if (i < bases && name == view(child.GetTypeName())) {
            if (!list_children(child, depth, text, listed)) {
                return false;
            }
            continue;
        }
        text += listed > 0 ? ", " : "";
        if (listed++ == SUMMARY_CHILD_LIMIT || text.size() > SUMMARY_WIDTH) {
            text += "...";
            return false;
        }
        if (!name.empty() && name[0] != '[') {
            text.append(name).append(" = ");
        }
        text += text_of(child, depth + 1);
    }
    return true;
}

std::string text_of_children(lldb::SBValue &value, int depth) {
    if (depth >= SUMMARY_DEPTH_LIMIT) {
        return "{...}";
    }
    std::string text;
    unsigned listed = 0;
    list_children(value, depth, text, listed);
    return "{" + text + "}";
}

std::string text_of(lldb::SBValue value, int depth) {
    if (std::string cause = unavailability(value); !cause.empty()) {
        return depth == 0 ? "<" + cause + ">" : "?";
    }
    if (value.GetType().IsReferenceType()) {
        return text_of(value.Dereference(), depth);
    }
    if (std::optional<std::string> text = text_of_opaque_string(value)) {
        return *text;
    }
    std::string scalar = scalar_of(value);
    std::string summary(view(value.GetSummary()));
    if (summary.starts_with('"')) {
        return summary;
    }
    if (!scalar.empty()) {
        return summary.empty() || summary == scalar ? scalar : scalar + " " + summary;
    }
    /* A container's summary is its size alone. */
    if (summary.starts_with("size=") && depth == 0) {
        return summary + " " + text_of_children(value, depth);
    }
    if (summary.find("Has Value=") != summary.npos) {
        return value.GetNumChildren(1) > 0 ? text_of(value.GetChildAtIndex(0), depth) : "nullopt";
    }
    if (summary.find("Active Type = ") != summary.npos && value.GetNumChildren(1) > 0) {
        return text_of(value.GetChildAtIndex(0), depth);
    }
    return summary.empty() ? text_of_children(value, depth) : summary;
}

} // namespace

std::string summary_of(const lldb::SBValue &value) {
    return text_of(value, 0);
}

} // namespace ltui
