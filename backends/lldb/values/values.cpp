#include "lldb/values/values.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBValueList.h>
#include <lldb/API/SBVariablesOptions.h>

namespace ltui {
namespace {

enum {
    REGISTER_VALUE_LIMIT = 4096, /* bytes of an object that is not in memory */
    WORD_BITS = 64,
};

} // namespace

std::string unavailability(lldb::SBValue &value) {
    lldb::SBError failure = value.GetError();
    if (failure.Success()) {
        return "";
    }
    std::string cause = one_line(failure.GetCString());
    for (const char *sign : {"optimized out", "not available", "DW_OP_entry_value"}) {
        if (cause.find(sign) != cause.npos) {
            return "optimised out";
        }
    }
    return cause.starts_with("Invalid type") ? "LLDB cannot read its type" : cause;
}

Value Values::plain(Arena *arena, lldb::SBValue value, const char *name) {
    if (!value.IsValid()) {
        return {.error = arena_printf(arena, "there is no variable %s", name)};
    }
    value = unformatted(value);
    Value result = {.type = types_.intern(value.GetType())};
    if (std::string cause = unavailability(value); !cause.empty() || !result.type) {
        result.error = cause.empty() ? "its type is unknown" : arena_string(arena, cause.c_str());
        return result;
    }
    /* Asked for the address of a value in a register, LLDB gives the value. */
    Address address = value.GetLoadAddress();
    if (address != LLDB_INVALID_ADDRESS && view(value.GetLocation()).starts_with("0x")) {
        result.in_memory = true;
        result.address = address;
        return result;
    }
    size_t size = std::min<uint64_t>(result.type->size, REGISTER_VALUE_LIMIT);
    auto *bytes = arena_array(arena, uint8_t, size);
    lldb::SBError failure;
    if (value.GetData().ReadRawData(failure, 0, bytes, size) != result.type->size) {
        result.error = "optimised out";
    }
    result.bytes = bytes;
    return result;
}

Value Values::frame_variable(Arena *arena, ThreadId thread, uint32_t frame, const char *name) {
    return plain(arena, unwinder_.frame(thread, frame).FindVariable(name, lldb::eNoDynamicValues),
                 name);
}

void Values::frame_variables(Arena *arena, ThreadId thread, uint32_t frame, GArray *values) {
    lldb::SBVariablesOptions wanted;
    wanted.SetIncludeArguments(true);
    wanted.SetIncludeLocals(true);
    wanted.SetIncludeRuntimeSupportValues(true);
    wanted.SetUseDynamic(lldb::eNoDynamicValues);
    wanted.SetInScopeOnly(true);
    lldb::SBValueList list = unwinder_.frame(thread, frame).GetVariables(wanted);
    for (uint32_t i = 0; i < list.GetSize(); i++) {
        lldb::SBValue value = unformatted(list.GetValueAtIndex(i));
        if (const char *name = value.GetName()) {
            append(values, NamedValue{name, plain(arena, value, name),
                                      value.GetValueType() == lldb::eValueTypeVariableArgument});
        }
    }
}

Value Values::global_variable(Arena *arena, const char *name) {
    return plain(arena, inferior_.target.FindFirstGlobalVariable(name), name);
}

Value Values::dynamic(Value value) {
    Address table = 0;
    if (value.error || !value.in_memory || value.type->kind != TYPE_STRUCT ||
        !Types::handle(value.type).IsPolymorphicClass() ||
        memory_.read(value.address, &table, sizeof table) != sizeof table) {
        return value;
    }
    auto [known, is_new] = wholes_.try_emplace({value.type, table}, Whole{value.type, 0});
    if (is_new) {
        lldb::SBValue pointer = unformatted(unformatted(handle("object", value)).AddressOf())
                                    .GetDynamicValue(lldb::eDynamicDontRunTarget);
        /* The dynamic pointer's own type has the new name, but the base's members. */
        const Type *type = types_.intern(unformatted(pointer.Dereference()).GetType());
        if (Address address = pointer.GetValueAsUnsigned(); type && address) {
            known->second = {type, int64_t(address - value.address)};
        }
    }
    value.type = known->second.type;
    value.address += known->second.offset;
    return value;
}

uint64_t Values::bit_field(Value value) {
    unsigned __int128 bits = 0;
    size_t size = std::min<size_t>((value.bit_offset + value.bit_size + CHAR_BIT - 1) / CHAR_BIT,
                                   sizeof bits);
    if (value.in_memory) {
        memory_.read(value.address, &bits, size);
    } else {
        memcpy(&bits, value.bytes, size);
    }
    unsigned spare = WORD_BITS - std::min<unsigned>(value.bit_size, WORD_BITS);
    uint64_t raised = uint64_t(bits >> value.bit_offset) << spare;
    return value.type->is_signed ? uint64_t(int64_t(raised) >> spare) : raised >> spare;
}

lldb::SBValue Values::handle(const char *name, Value value) {
    lldb::SBTarget &target = inferior_.target;
    lldb::SBType type = Types::handle(value.type);
    name = name && *name ? name : "value";
    if (value.in_memory && value.bit_size == 0) {
        return target.CreateValueFromAddress(name, target.ResolveLoadAddress(value.address), type);
    }
    uint64_t field = value.bit_size ? bit_field(value) : 0;
    lldb::SBData data;
    lldb::SBError failure;
    data.SetDataWithOwnership(failure,
                              value.bit_size ? static_cast<const void *>(&field) : value.bytes,
                              value.bit_size ? sizeof field : value.type->size,
                              target.GetByteOrder(), target.GetAddressByteSize());
    return target.CreateValueFromData(name, data, type);
}

} // namespace ltui
