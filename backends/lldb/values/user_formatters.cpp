#include "lldb/values/user_formatters.h"

#include "program/dwarf/type_names.h"

#include <lldb/API/SBData.h>
#include <lldb/API/SBTypeFilter.h>
#include <lldb/API/SBTypeFormat.h>
#include <lldb/API/SBTypeSummary.h>
#include <lldb/API/SBTypeSynthetic.h>

namespace ltui {

const std::vector<lldb::SBTypeCategory> &UserFormatters::categories() {
    static const char *const built_in[] = {"cplusplus", "c++",           "objc",   "objective-c",
                                           "objc++",    "objective-c++", "system", "VectorTypes",
                                           "ltui",      nullptr};
    if (!categories_) {
        categories_.emplace();
        lldb::SBDebugger &debugger = inferior_.engine.debugger();
        for (uint32_t i = 0; i < debugger.GetNumCategories(); i++) {
            lldb::SBTypeCategory category = debugger.GetCategoryAtIndex(i);
            if (category.GetEnabled() && !g_strv_contains(built_in, category.GetName()) &&
                category.GetNumSummaries() + category.GetNumSynthetics() +
                        category.GetNumFormats() + category.GetNumFilters() >
                    0) {
                categories_->push_back(category);
            }
        }
    }
    return *categories_;
}

bool UserFormatters::is_users(lldb::SBValue value) {
    using Category = lldb::SBTypeCategory;
    for (Category category : categories()) {
        auto has = [&](auto used, uint32_t count, auto at) {
            while (used.IsValid() && count > 0 && (category.*at)(count - 1) != used) {
                count--;
            }
            return used.IsValid() && count > 0;
        };
        if (has(value.GetTypeSummary(), category.GetNumSummaries(), &Category::GetSummaryAtIndex) ||
            has(value.GetTypeSynthetic(), category.GetNumSynthetics(),
                &Category::GetSyntheticAtIndex) ||
            has(value.GetTypeFormat(), category.GetNumFormats(), &Category::GetFormatAtIndex) ||
            has(value.GetTypeFilter(), category.GetNumFilters(), &Category::GetFilterAtIndex)) {
            return true;
        }
    }
    return false;
}

lldb::SBValue UserFormatters::apply(const ValueReader *reader, Value value) {
    bool is_unknown = reader->program->architecture->word_size != sizeof(Address) &&
                      g_str_has_prefix(type_name(value.type), "std::");
    if ((categories().empty() && !is_unknown) || value.type->kind == TYPE_POINTER ||
        value.type->kind == TYPE_ARRAY || value.bit_size) {
        return {};
    }
    modules_.share_debug_files();
    lldb::SBTarget &target = inferior_.target;
    auto [known, is_new] = types_.try_emplace(type_declared_name(value.type));
    for (const char *name : {known->first, type_name(value.type)}) {
        if (is_new && !known->second.IsValid()) {
            known->second = target.FindFirstType(
                name + (g_str_has_prefix(name, "const ") ? strlen("const ") : 0));
        }
    }
    if (!known->second.IsValid()) {
        return {};
    }
    lldb::SBValue theirs;
    if (value.copy) {
        std::vector<uint8_t> bytes(value.type->size);
        lldb::SBError failure;
        lldb::SBData data;
        if (!value_read(reader, value, bytes.data(), bytes.size())) {
            data.SetDataWithOwnership(failure, bytes.data(), bytes.size(), lldb::eByteOrderLittle,
                                      sizeof(Address));
            theirs = target.CreateValueFromData("value", data, known->second);
        }
    } else {
        theirs = target.CreateValueFromAddress("value", target.ResolveLoadAddress(value.address),
                                               known->second);
    }
    theirs.SetPreferSyntheticValue(true);
    if (is_new && !is_unknown && !is_users(theirs)) {
        known->second = {};
        return {};
    }
    return theirs;
}

} // namespace ltui
