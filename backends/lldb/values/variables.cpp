#include "lldb/values/variables.h"

#include "base/error.h"
#include "lldb/engine/text.h"
#include "program/expressions/operators.h"
#include "program/values/summary.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBExpressionOptions.h>
#include <lldb/API/SBValueList.h>

#include <algorithm>
#include <cstring>

namespace ltui {
namespace {

enum {
    EXPRESSION_TIMEOUT_US = 2 * 1000 * 1000,
    SUMMARY_CHILD_LIMIT = 8,
};

lldb::SBExpressionOptions expression_options() {
    lldb::SBExpressionOptions options;
    options.SetTimeoutInMicroSeconds(EXPRESSION_TIMEOUT_US);
    options.SetAutoApplyFixIts(false);
    options.SetIgnoreBreakpoints(true);
    options.SetUnwindOnError(true);
    options.SetSuppressPersistentResult(true);
    return options;
}

std::vector<uint8_t> bytes_of(lldb::SBValue &value) {
    lldb::SBError failure;
    lldb::SBData data = value.GetData();
    std::vector<uint8_t> bytes(data.GetByteSize());
    bytes.resize(data.ReadRawData(failure, 0, bytes.data(), bytes.size()));
    return bytes;
}

std::string text_of(lldb::SBValue value, bool lists_children) {
    if (const char *text = value.GetSummary() ?: value.GetValue()) {
        return text;
    }
    std::string text;
    for (uint32_t i = 0; i < value.GetNumChildren(SUMMARY_CHILD_LIMIT + 1); i++) {
        text += i > 0 ? ", " : "";
        if (i == SUMMARY_CHILD_LIMIT || !lists_children) {
            text += "...";
            break;
        }
        lldb::SBValue child = value.GetChildAtIndex(i);
        std::string_view name = view(child.GetName());
        text += (name.empty() || name[0] == '[' ? "" : std::string(name) + " = ") +
                text_of(child, false);
    }
    return "{" + text + "}";
}

} // namespace

void Variables::forget() {
    first_handle_ += shown_.size();
    shown_.clear();
}

const Type *Variables::convert(Arena *arena, lldb::SBType type) {
    type = type.GetCanonicalType().GetUnqualifiedType();
    if (type.IsPointerType() && type.GetByteSize() == sizeof(Address)) {
        const Type *target = convert(arena, type.GetPointeeType());
        return target ? type_new_pointer(arena, target) : nullptr;
    }
    const char *name = type.GetName() ?: "";
    bool is_named = type.GetTypeClass() & (lldb::eTypeClassStruct | lldb::eTypeClassClass |
                                           lldb::eTypeClassUnion | lldb::eTypeClassEnumeration);
    const Type *found = is_named ? program_find_type(inferior_.program, name) : basic_type(name);
    return found && found->size == type.GetByteSize() ? found : nullptr;
}

NamedValue Variables::present_as_text(Arena *arena, lldb::SBValue value) {
    value.SetPreferSyntheticValue(true);
    shown_.push_back(value);
    return {.name = arena_string(arena, value.GetName() ?: "(anonymous)"),
            .text = arena_string(arena, text_of(value, true).c_str()),
            .type_name = value.GetDisplayTypeName(),
            .handle = value.GetNumChildren(1) > 0 ? first_handle_ + shown_.size() - 1 : 0};
}

NamedValue Variables::present(Arena *arena, lldb::SBValue value) {
    NamedValue row = {arena_string(arena, value.GetName() ?: "(anonymous)")};
    lldb::SBValue plain =
        unformatted(value.GetType().IsReferenceType() ? value.Dereference() : value);
    if (plain.GetError().Fail() || !plain.IsValid()) {
        row.value.error = arena_string(arena, one_line(plain.GetError().GetCString()).c_str());
        return row;
    }
    bool is_register = plain.GetValueType() == lldb::eValueTypeRegister;
    const Type *type = is_register && plain.GetByteSize() == sizeof(Address)
                           ? type_new_pointer(arena, basic_type("void"))
                           : convert(arena, plain.GetType());
    if (!type) {
        return present_as_text(arena, value);
    }
    if (plain.GetValueType() != lldb::eValueTypeConstResult && !is_register &&
        plain.GetLoadAddress() != LLDB_INVALID_ADDRESS) {
        row.value = value_at(type, plain.GetLoadAddress());
        return row;
    }
    std::vector<uint8_t> bytes = bytes_of(plain);
    row.value = value_of_bytes(arena, type, bytes.data(), bytes.size());
    if (is_register) {
        auto *copy = const_cast<ValueCopy *>(row.value.copy);
        copy->register_name = row.name;
        copy->thread = plain.GetThread().GetThreadID();
        copy->frame = frames_.index_of(plain.GetFrame());
        row.type_name = plain.GetDisplayTypeName();
    }
    return row;
}

NamedValue Variables::evaluate(Arena *arena, ThreadId thread, uint32_t frame,
                               const char *expression) {
    inferior_.engine.load_formatters();
    lldb::SBValue value =
        frames_.frame(thread, frame).EvaluateExpression(expression, expression_options());
    memory_.forget();
    return present(arena, value);
}

void Variables::children(Arena *arena, uint64_t handle, uint32_t first, uint32_t count,
                         GArray *children) {
    uint64_t index = handle - first_handle_;
    lldb::SBValue parent = index < shown_.size() ? shown_[index] : lldb::SBValue();
    uint32_t end = parent.GetNumChildren(std::min<uint64_t>(uint64_t(first) + count, UINT32_MAX));
    for (uint32_t i = first; i < end; i++) {
        append(children, present(arena, parent.GetChildAtIndex(i)));
    }
}

bool Variables::write(const Value *place, const void *bytes, size_t size, GError **error) {
    if (inferior_.options().entry == ENTRY_CORE) {
        return fail(error, "a core file cannot be changed");
    }
    lldb::SBError failure;
    if (const ValueCopy *copy = place->copy) {
        lldb::SBValue holder =
            frames_.frame(copy->thread, copy->frame).FindRegister(copy->register_name);
        std::vector<uint8_t> whole = bytes_of(holder);
        whole.resize(std::max(whole.size(), size));
        memcpy(whole.data(), bytes, size);
        lldb::SBData data;
        data.SetData(failure, whole.data(), whole.size(), lldb::eByteOrderLittle, sizeof(Address));
        holder.SetData(data, failure);
    } else {
        inferior_.process.WriteMemory(place->address, bytes, size, failure);
    }
    memory_.forget();
    frames_.forget();
    return failure.Success() || fail(error, "%s", one_line(failure.GetCString()).c_str());
}

bool Variables::format(const ValueReader *reader, const Value *value, NamedValue *shown) {
    lldb::SBValue theirs = formatters_.apply(reader, *value);
    if (theirs.IsValid()) {
        inferior_.engine.load_formatters();
        *shown = present_as_text(reader->arena, theirs);
        shown->handle = theirs.IsSynthetic() ? shown->handle : 0;
    }
    return theirs.IsValid();
}

const char *Variables::returned(Arena *arena, ThreadId thread) {
    lldb::SBValue value = inferior_.thread(thread).GetStopReturnValue();
    if (!value.IsValid()) {
        return nullptr;
    }
    ValueReader reader = {inferior_.program, arena};
    NamedValue result = present(arena, value);
    Summary summary =
        result.text ? Summary{result.text} : summary_of(&reader, result.value, SUMMARY_BRIEF);
    return summary.is_unavailable ? nullptr : arena_printf(arena, "returned %s", summary.text);
}

bool Variables::registers(Arena *arena, ThreadId thread, uint32_t frame, GArray *registers,
                          GError **error) {
    lldb::SBValueList sets = frames_.frame(thread, frame).GetRegisters();
    if (sets.GetSize() == 0) {
        return fail(error, "this frame has no registers");
    }
    lldb::SBValue general = sets.GetValueAtIndex(0);
    for (uint32_t i = 0, count = general.GetNumChildren(); i < count; i++) {
        lldb::SBValue value = general.GetChildAtIndex(i);
        /* The narrower ones are parts of these. */
        if (value.GetByteSize() == inferior_.program->architecture->word_size && value.GetValue()) {
            append(registers, present(arena, value));
        }
    }
    for (uint32_t i = 1; i < sets.GetSize(); i++) {
        shown_.push_back(sets.GetValueAtIndex(i));
        append(registers, NamedValue{.name = shown_.back().GetName(),
                                     .text = "{...}",
                                     .handle = first_handle_ + shown_.size() - 1});
    }
    return true;
}

} // namespace ltui
