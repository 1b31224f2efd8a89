#include "lldb/program/types.h"

#include <lldb/API/SBBlock.h>
#include <lldb/API/SBFunction.h>
#include <lldb/API/SBTypeEnumMember.h>
#include <lldb/API/SBValueList.h>

namespace ltui {
namespace {

TypeKind kind_of(lldb::SBType &type) {
    switch (type.GetTypeClass()) {
    case lldb::eTypeClassBuiltin:
        if (type.GetBasicType() == lldb::eBasicTypeNullPtr) {
            return TYPE_POINTER;
        }
        if (type.GetTypeFlags() & lldb::eTypeIsFloat) {
            return TYPE_FLOAT;
        }
        return type.GetTypeFlags() & lldb::eTypeIsInteger ? TYPE_INTEGER : TYPE_OTHER;
    case lldb::eTypeClassEnumeration:
        return TYPE_ENUM;
    case lldb::eTypeClassPointer:
    case lldb::eTypeClassReference:
        return TYPE_POINTER;
    case lldb::eTypeClassArray:
        return TYPE_ARRAY;
    case lldb::eTypeClassClass:
    case lldb::eTypeClassStruct:
        return TYPE_STRUCT;
    case lldb::eTypeClassUnion:
        return TYPE_UNION;
    case lldb::eTypeClassFunction:
        return TYPE_FUNCTION;
    default:
        return TYPE_OTHER;
    }
}

} // namespace

const Type *Types::intern(lldb::SBType type) {
    if (!type.IsValid()) {
        return nullptr;
    }
    type = type.GetCanonicalType().GetUnqualifiedType();
    const char *name = type.GetName();
    auto [first, last] = records_.equal_range(name);
    for (auto known = first; known != last; ++known) {
        if (known->second.handle == type) {
            return &known->second;
        }
    }
    Record &added = records_.emplace(name, Record{})->second;
    added.handle = type;
    added.name = name ? name : "";
    added.kind = kind_of(type);
    added.size = added.kind == TYPE_FUNCTION ? 0 : type.GetByteSize();
    lldb::SBType number = added.kind == TYPE_ENUM ? type.GetEnumerationIntegerType() : type;
    added.is_signed = number.GetCanonicalType().GetTypeFlags() & lldb::eTypeIsSigned;
    return &added;
}

lldb::SBType Types::handle(const Type *type) {
    return record(type).handle;
}

const Type *Types::find(const char *name) {
    return intern(inferior_.target.FindFirstType(name));
}

const Type *Types::target(const Type *type) {
    const Type *&known = record(type).target;
    if (!known && type->kind == TYPE_ARRAY) {
        known = intern(handle(type).GetArrayElementType());
    } else if (!known && type->kind == TYPE_POINTER) {
        known = intern(handle(type).GetPointeeType());
    }
    return known;
}

const Type *Types::argument(const Type *type, uint32_t index) {
    return intern(handle(type).GetTemplateArgumentType(index));
}

uint64_t Types::alignment(const Type *type) {
    return handle(type).GetByteAlign();
}

void Types::add_member(std::vector<Member> &members, lldb::SBTypeMember member, bool is_base) {
    const Type *type = intern(member.GetType());
    if (!type) {
        return;
    }
    const char *name = is_base ? type->name : member.GetName();
    uint64_t bits = member.GetOffsetInBits();
    members.push_back({name ? name : "", type, bits / CHAR_BIT, uint32_t(bits % CHAR_BIT),
                       member.IsBitfield() ? member.GetBitfieldSizeInBits() : 0, is_base});
}

/* LLDB 22 drops the tuple that holds a unique_ptr's pointer; formatters.py says why, and where. */
void Types::add_lost_pointer(std::vector<Member> &members, const Type *holder) {
    const Type *pointer = intern(handle(holder).FindDirectNestedType("pointer"));
    if (pointer && pointer->size <= holder->size) {
        members.push_back({"pointer", pointer, holder->size - pointer->size});
    }
}

const Member *Types::members(const Type *type, uint32_t *count) {
    std::optional<std::vector<Member>> &known = record(type).members;
    if (!known) {
        std::vector<Member> &members = known.emplace();
        lldb::SBType owner = handle(type);
        for (uint32_t i = 0, bases = owner.GetNumberOfDirectBaseClasses(); i < bases; i++) {
            add_member(members, owner.GetDirectBaseClassAtIndex(i), true);
        }
        for (uint32_t i = 0, fields = owner.GetNumberOfFields(); i < fields; i++) {
            add_member(members, owner.GetFieldAtIndex(i), false);
        }
        if (members.empty() && view(type->name).starts_with("std::__uniq_ptr_impl<")) {
            add_lost_pointer(members, type);
        }
    }
    *count = known->size();
    return known->data();
}

const Enumerator *Types::enumerators(const Type *type, uint32_t *count) {
    std::optional<std::vector<Enumerator>> &known = record(type).enumerators;
    if (!known) {
        known.emplace();
        lldb::SBTypeEnumMemberList list = handle(type).GetEnumMembers();
        for (uint32_t i = 0; i < list.GetSize(); i++) {
            lldb::SBTypeEnumMember member = list.GetTypeEnumMemberAtIndex(i);
            known->push_back({member.GetName(), type->is_signed
                                                    ? member.GetValueAsSigned()
                                                    : int64_t(member.GetValueAsUnsigned())});
        }
    }
    *count = known->size();
    return known->data();
}

lldb::SBType Types::search_block(lldb::SBBlock block, const char *name) {
    lldb::SBValueList variables = block.GetVariables(inferior_.target, true, true, true);
    lldb::SBType type;
    for (uint32_t i = 0; i < variables.GetSize() && !type.IsValid(); i++) {
        if (lldb::SBValue variable = unformatted(variables.GetValueAtIndex(i));
            view(variable.GetName()) == name) {
            type = variable.GetType();
        }
    }
    for (lldb::SBBlock child = block.GetFirstChild(); child.IsValid() && !type.IsValid();
         child = child.GetSibling()) {
        if (!child.IsInlined()) {
            type = search_block(child, name);
        }
    }
    return type;
}

const Type *Types::of_local(Address function, const char *name) {
    return intern(
        search_block(inferior_.target.ResolveLoadAddress(function).GetFunction().GetBlock(), name));
}

} // namespace ltui
