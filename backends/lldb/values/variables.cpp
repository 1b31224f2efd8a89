#include "lldb/values/variables.h"

#include "base/error.h"
#include "lldb/values/summary.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBDeclaration.h>
#include <lldb/API/SBExpressionOptions.h>
#include <lldb/API/SBStream.h>
#include <lldb/API/SBValueList.h>

namespace ltui {
namespace {

enum {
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

/* An enumerator may be named without its scope. */
std::string with_enumerator_resolved(Types &types, lldb::SBValue &place, const char *text) {
    const Type *type = types.intern(place.GetType());
    uint32_t count = 0;
    const Enumerator *list = type ? types.enumerators(type, &count) : nullptr;
    for (uint32_t i = 0; i < count; i++) {
        if (view(list[i].name) == text) {
            return std::to_string(list[i].value);
        }
    }
    return text;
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

/* Such a local has its place in the frame, but nothing has been put there yet. */
bool is_declared_later(lldb::SBValue &value, const lldb::SBLineEntry &here) {
    lldb::SBDeclaration declaration = value.GetDeclaration();
    return value.GetValueType() == lldb::eValueTypeVariableLocal && here.GetLine() != 0 &&
           declaration.GetLine() > here.GetLine() &&
           declaration.GetFileSpec() == here.GetFileSpec();
}

Variable unavailable(Arena *arena, const char *name, const char *type, const std::string &cause) {
    return {.name = bounded(arena, view(name)),
            .type = bounded(arena, view(type)),
            .value = bounded(arena, "<" + cause + ">"),
            .unavailable = true};
}

/* g++ 12 describes a running coroutine's parameters only as members of `*frame_ptr`. */
std::string with_coroutine_members(lldb::SBFrame frame, const char *expression) {
    lldb::SBValue coroutine = unformatted(frame.FindVariable("frame_ptr"));
    if (!view(coroutine.GetType().GetPointeeType().GetName()).ends_with(".Frame")) {
        return expression;
    }
    const char *word = R"("(?:\\.|[^"])*"|'(?:\\.|[^'])*'|(?:\.|->|::)\s*\w+|\w+)";
    return replaced(word, expression, [&](const Captures &found) {
        const char *name = found[0].c_str();
        bool is_hidden =
            !frame.FindVariable(name).IsValid() && coroutine.GetChildMemberWithName(name).IsValid();
        return is_hidden ? "frame_ptr->" + found[0] : found[0];
    });
}

/* To LLDB a Rust reference is a pointer, and the members of a tuple are __0 and so on. */
std::string with_pointers_followed(lldb::SBFrame frame, const std::string &expression) {
    const char *path = R"("(?:\\.|[^"])*"|(?<![\w.]|->)([A-Za-z_]\w*)((?:(?:\.|->)\w+|\[\d+\])+))";
    return replaced(path, expression, [&](const Captures &found) {
        if (found.size() < 3) {
            return found[0];
        }
        std::string done = found[1];
        replaced(R"(\.(\w+)|->\w+|\[\d+\])", found[2], [&](const Captures &step) {
            if (step.size() < 2) {
                return done += step[0];
            }
            lldb::SBType type = frame.GetValueForVariablePath(done.c_str()).GetType();
            done += type.GetDereferencedType().IsPointerType() ? "->" : ".";
            return done += (g_ascii_isdigit(step[1][0]) ? "__" : "") + step[1];
        });
        return done;
    });
}

} // namespace

lldb::SBValue evaluate_in(lldb::SBFrame frame, const char *written, Corrections corrections) {
    std::string spelt = with_pointers_followed(frame, with_coroutine_members(frame, written));
    const char *expression = spelt.c_str();
    /* LLDB reads "a-1" or "a[i]" as some other path, so only the plainest are taken as one. */
    if (matches(R"(^[A-Za-z_]\w*((\.|->)[A-Za-z_]\w*|\[\d+\])*$)", expression)) {
        lldb::SBValue value = frame.GetValueForVariablePath(expression);
        if (value.IsValid() && value.GetError().Success()) {
            return value;
        }
    }
    lldb::SBExpressionOptions options;
    options.SetTimeoutInMicroSeconds(EXPRESSION_TIMEOUT_US);
    options.SetAutoApplyFixIts(corrections == Corrections::ALLOWED);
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
            .value = bounded(arena, summary_of(value)),
            .hex = hex_of(arena, value),
            .has_children = opens,
            .handle = first_handle_ + shown_.size() - 1,
            .child_count = opens ? known_child_count(value) : 0};
}

bool Variables::of_frame(Arena *arena, ThreadId thread, uint32_t index, GArray *variables,
                         GError **error) {
    lldb::SBFrame frame = unwinder_.frame(thread, index);
    if (!frame.GetFunction().IsValid()) {
        return fail(error, "this frame has no debug info");
    }
    inferior_.engine.load_formatters();
    lldb::SBValueList list = frame.GetVariables(true, true, false, true);
    /* Asked for statics, the frame would give those of the whole file. */
    list.Append(
        frame.GetFrameBlock().GetVariables(frame, false, false, true, lldb::eNoDynamicValues));
    for (uint32_t i = 0; i < list.GetSize(); i++) {
        lldb::SBValue value = unformatted(list.GetValueAtIndex(i));
        const char *name = value.GetName();
        if (!name) {
            continue;
        }
        bool is_later = is_declared_later(value, frame.GetLineEntry());
        /* A formatter would follow whatever the stack held before. */
        Variable variable =
            is_later && !value.GetValue()
                ? unavailable(arena, name, value.GetDisplayTypeName(), "not made yet")
                : present(arena, name, value);
        variable.out_of_scope = is_later;
        append(variables, variable);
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
    inferior_.engine.load_formatters();
    lldb::SBValue value = evaluate_in(unwinder_.frame(thread, frame), expression);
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
    std::string expression = with_enumerator_resolved(types_, value, text);
    lldb::SBStream path;
    if (is_bit_field && value.GetExpressionPath(path)) {
        expression = std::string(path.GetData()) + " = (" + expression + ")";
    }
    lldb::SBValue result = evaluate_in(frame, expression.c_str());
    if (std::string cause = unavailability(result); !cause.empty()) {
        return fail(error, "%s", cause.c_str());
    }
    return is_bit_field || store(value, result, error);
}

Variable Variables::describe(Arena *arena, const char *name, Value value) {
    if (value.error) {
        return unavailable(arena, name, value.type ? value.type->name : nullptr, value.error);
    }
    inferior_.engine.load_formatters();
    return present(arena, name, values_.handle(name, value));
}

const char *Variables::returned(Arena *arena, ThreadId thread) {
    lldb::SBValue value = inferior_.thread(thread).GetStopReturnValue();
    if (!value.IsValid()) {
        return nullptr;
    }
    inferior_.engine.load_formatters();
    Variable result = present(arena, "", value);
    return result.unavailable ? nullptr : arena_printf(arena, "returned %s", result.value);
}

bool Variables::registers(Arena *arena, ThreadId thread, uint32_t frame, GArray *registers,
                          GError **error) {
    lldb::SBValueList sets = unwinder_.frame(thread, frame).GetRegisters();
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
