#include "lldb/variables.h"

#include "base/error.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBExpressionOptions.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBValueList.h>

namespace ltui {
namespace {

enum {
    SUMMARY_CHILD_LIMIT = 8,
    SUMMARY_DEPTH_LIMIT = 2,
    SUMMARY_WIDTH = 80, /* bytes after which no further child is begun */
    EXPRESSION_TIMEOUT_US = 2 * 1000 * 1000,
};

const char *bounded(Arena *arena, std::string_view text) {
    constexpr std::string_view ellipsis = "...";
    std::string line(text.substr(0, VARIABLE_TEXT_LIMIT + 1));
    if (line.size() > VARIABLE_TEXT_LIMIT) {
        const char *cut = g_utf8_find_prev_char(line.data(), line.data() + VARIABLE_TEXT_LIMIT -
                                                                 ellipsis.size() + 1);
        line.resize(cut ? cut - line.data() : 0);
        line += ellipsis;
    }
    std::ranges::replace_if(line, [](char letter) { return letter == '\n' || letter == 0; }, ' ');
    return arena_string(arena, line.c_str());
}

lldb::SBValue formatted(lldb::SBValue value) {
    value.SetPreferDynamicValue(lldb::eDynamicDontRunTarget);
    value.SetPreferSyntheticValue(true);
    return value;
}

/* clang leaves std::string's members to libstdc++'s own debug info, which is rarely installed.
 * The library's ABI fixes what a string begins with. */
std::optional<std::string> text_of_opaque_string(lldb::SBValue &value) {
    std::string_view name = view(value.GetType().GetCanonicalType().GetUnqualifiedType().GetName());
    if (!(name.starts_with("std::basic_string<char,") ||
          name.starts_with("std::__cxx11::basic_string<char,")) ||
        !name.ends_with("std::allocator<char> >") ||
        value.GetType().GetCanonicalType().GetNumberOfFields() > 0) {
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
    return std::string(view(value.GetValue()));
}

std::string text_of(lldb::SBValue value, int depth);

std::string text_of_children(lldb::SBValue &value, int depth) {
    uint32_t count = value.GetNumChildren(SUMMARY_CHILD_LIMIT + 1);
    if (count > 0 && depth >= SUMMARY_DEPTH_LIMIT) {
        return "{...}";
    }
    std::string text = "{";
    for (uint32_t i = 0; i < count; i++) {
        text += i > 0 ? ", " : "";
        if (i == SUMMARY_CHILD_LIMIT || text.size() > SUMMARY_WIDTH) {
            text += "...";
            break;
        }
        lldb::SBValue child = value.GetChildAtIndex(i);
        std::string_view name = view(child.GetName());
        if (!name.empty() && name[0] != '[') {
            text.append(name).append(" = ");
        }
        text += text_of(child, depth + 1);
    }
    return text + "}";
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
    if (!scalar.empty()) {
        return summary.empty() || summary == scalar ? scalar : scalar + " " + summary;
    }
    /* A container's summary is its size alone. */
    if (summary.starts_with("size=") && depth == 0) {
        return summary + " " + text_of_children(value, depth);
    }
    return summary.empty() ? text_of_children(value, depth) : summary;
}

const char *hex_of(Arena *arena, lldb::SBValue &value) {
    lldb::SBType type = value.GetType().GetCanonicalType();
    uint64_t size = type.GetByteSize();
    if (!(type.GetTypeFlags() & (lldb::eTypeIsInteger | lldb::eTypeIsEnumeration)) ||
        !value.GetValue() || size == 0 || size > sizeof(uint64_t)) {
        return nullptr;
    }
    uint64_t mask = UINT64_MAX >> (CHAR_BIT * (sizeof(uint64_t) - size));
    return arena_printf(arena, "0x%" PRIx64, value.GetValueAsUnsigned() & mask);
}

bool can_open(lldb::SBValue &value) {
    lldb::SBType type = value.GetType().GetCanonicalType();
    if (type.IsPointerType() && value.GetValueAsUnsigned() == 0) {
        return false;
    }
    if (type.IsReferenceType()) {
        return value.Dereference().MightHaveChildren();
    }
    return value.MightHaveChildren() && value.GetNumChildren(1) > 0;
}

/* 0 where counting could mean walking a list. */
uint32_t known_child_count(lldb::SBValue &value) {
    bool is_sized = view(value.GetSummary()).starts_with("size=");
    return is_sized || !value.IsSynthetic() ? value.GetNumChildren() : 0;
}

bool matches(const char *pattern, const char *text) {
    return text && g_regex_match_simple(pattern, text, G_REGEX_RAW, GRegexMatchFlags{});
}

bool store(lldb::SBValue &place, lldb::SBValue &value, GError **error) {
    uint32_t flags = value.GetType().GetCanonicalType().GetTypeFlags();
    if (!value.GetValue()) {
        return fail(error, "that is no number, enumerator or pointer");
    }
    std::string number = flags & lldb::eTypeIsFloat    ? value.GetValue()
                         : flags & lldb::eTypeIsSigned ? std::to_string(value.GetValueAsSigned())
                                                       : std::to_string(value.GetValueAsUnsigned());
    lldb::SBError failure;
    return place.SetValueFromCString(number.c_str(), failure) ||
           fail(error, "%s", one_line(failure.GetCString()).c_str());
}

Variable unavailable(Arena *arena, const char *name, const char *type, const std::string &cause) {
    return {.name = bounded(arena, view(name)),
            .type = bounded(arena, view(type)),
            .value = bounded(arena, "<" + cause + ">"),
            .unavailable = true};
}

} // namespace

lldb::SBValue evaluate_in(lldb::SBFrame frame, const char *expression) {
    /* LLDB reads "a-1" or "a[i]" as some other path, so only the plainest are taken as one. */
    if (matches(R"(^[A-Za-z_]\w*((\.|->)[A-Za-z_]\w*|\[\d+\])*$)", expression)) {
        lldb::SBValue value = frame.GetValueForVariablePath(expression);
        if (value.IsValid() && value.GetError().Success()) {
            return value;
        }
    }
    lldb::SBExpressionOptions options;
    options.SetTimeoutInMicroSeconds(EXPRESSION_TIMEOUT_US);
    options.SetIgnoreBreakpoints(true);
    options.SetUnwindOnError(true);
    options.SetSuppressPersistentResult(true);
    return frame.EvaluateExpression(expression, options);
}

void Variables::forget() {
    first_handle_ += shown_.size();
    shown_.clear();
}

lldb::SBValue Variables::find(uint64_t handle) const {
    uint64_t index = handle - first_handle_;
    return index < shown_.size() ? shown_[index] : lldb::SBValue();
}

Variable Variables::present(Arena *arena, const char *name, lldb::SBValue value) {
    value = formatted(value);
    const char *type = value.GetDisplayTypeName();
    if (std::string cause = unavailability(value); !cause.empty()) {
        return unavailable(arena, name, type, cause);
    }
    shown_.push_back(value);
    bool opens = can_open(value);
    return {.name = bounded(arena, view(name)),
            .type = bounded(arena, view(type)),
            .value = bounded(arena, text_of(value, 0)),
            .hex = hex_of(arena, value),
            .has_children = opens,
            .handle = first_handle_ + shown_.size() - 1,
            .child_count = opens ? known_child_count(value) : 0};
}

bool Variables::of_frame(Arena *arena, ThreadId thread, uint32_t index, GArray *variables,
                         GError **error) {
    lldb::SBFrame frame = inferior_.frame(thread, index);
    if (!frame.GetFunction().IsValid()) {
        return fail(error, "this frame has no debug info");
    }
    lldb::SBValueList list = frame.GetVariables(true, true, false, true);
    /* Asked for statics, the frame would give those of the whole file. */
    list.Append(
        frame.GetFrameBlock().GetVariables(frame, false, false, true, lldb::eNoDynamicValues));
    for (uint32_t i = 0; i < list.GetSize(); i++) {
        lldb::SBValue value = list.GetValueAtIndex(i);
        if (value.GetName()) {
            append(variables, present(arena, value.GetName(), value));
        }
    }
    return true;
}

void Variables::children(Arena *arena, uint64_t handle, uint32_t first, uint32_t count,
                         GArray *variables) {
    lldb::SBValue parent = find(handle);
    uint32_t end = std::min<uint64_t>(uint64_t(first) + count, UINT32_MAX);
    end = parent.GetNumChildren(end);
    for (uint32_t i = first; i < end; i++) {
        lldb::SBValue child = parent.GetChildAtIndex(i);
        const char *name = child.GetName();
        append(variables, present(arena, name && *name ? name : "(anonymous)", child));
    }
}

Variable Variables::evaluate(Arena *arena, ThreadId thread, uint32_t frame,
                             const char *expression) {
    lldb::SBValue value = evaluate_in(inferior_.frame(thread, frame), expression);
    memory_.forget();
    return present(arena, expression, value);
}

bool Variables::assign(uint64_t handle, const char *text, GError **error) {
    lldb::SBValue value = find(handle);
    if (value.GetType().IsReferenceType()) {
        value = value.Dereference();
    }
    if (inferior_.options().entry == ENTRY_CORE) {
        return fail(error, "a core file cannot be changed");
    }
    if (!value.GetValue()) {
        return fail(error, "only a number, an enumerator or a pointer can be changed");
    }
    if (value.GetValueType() == lldb::eValueTypeConstResult &&
        value.GetLoadAddress() == LLDB_INVALID_ADDRESS) {
        return fail(error, "that is a copy, and cannot be changed");
    }
    lldb::SBFrame frame = value.GetFrame();
    if (!frame.IsValid()) {
        frame = inferior_.process.GetSelectedThread().GetFrameAtIndex(0);
    }
    memory_.forget();
    /* Asked to set a bit-field, LLDB would overwrite its neighbours. */
    bool is_bit_field = matches(R"(:\d+$)", value.GetTypeName());
    lldb::SBStream path;
    if (is_bit_field && value.GetExpressionPath(path)) {
        path.Printf(" = (%s)", text);
    }
    lldb::SBValue result = evaluate_in(frame, is_bit_field ? path.GetData() : text);
    if (std::string cause = unavailability(result); !cause.empty()) {
        return fail(error, "%s", cause.c_str());
    }
    return is_bit_field || store(value, result, error);
}

Variable Variables::describe(Arena *arena, const char *name, Value value) {
    if (value.error) {
        return unavailable(arena, name, value.type ? value.type->name : nullptr, value.error);
    }
    return present(arena, name, values_.handle(name, value));
}

bool Variables::registers(Arena *arena, ThreadId thread, uint32_t frame, GArray *registers,
                          GError **error) {
    lldb::SBValueList sets = inferior_.frame(thread, frame).GetRegisters();
    if (sets.GetSize() == 0) {
        return fail(error, "this frame has no registers");
    }
    lldb::SBValue general = sets.GetValueAtIndex(0);
    for (uint32_t i = 0, count = general.GetNumChildren(); i < count; i++) {
        lldb::SBValue value = general.GetChildAtIndex(i);
        /* The narrower ones are parts of these. */
        if (value.GetByteSize() == inferior_.target.GetAddressByteSize() && value.GetValue()) {
            append(registers, present(arena, value.GetName(), value));
        }
    }
    for (uint32_t i = 1; i < sets.GetSize(); i++) {
        lldb::SBValue set = sets.GetValueAtIndex(i);
        Variable group = present(arena, set.GetName(), set);
        group.value = "{...}";
        append(registers, group);
    }
    return true;
}

} // namespace ltui
