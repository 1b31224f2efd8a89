"""Runs inside LLDB, and mends its formatters for libstdc++.

g++ leaves some template arguments out of the debug info. LLDB 22 takes such types for duplicates
and drops them, and its formatters then crash or mislead. These go by the library's ABI instead.
"""

import importlib
from typing import Any

LTUI_DEEPEST_TREE = 128


class LtuiHolder:
    def __init__(self, owner: Any, _: object) -> None:
        self.given = owner.GetNonSyntheticValue()

    def owner(self) -> Any:
        kind = self.given.GetType().GetCanonicalType()
        is_indirect = kind.IsPointerType() or kind.IsReferenceType()
        return self.given.Dereference().GetNonSyntheticValue() if is_indirect else self.given


class LtuiOptional(LtuiHolder):
    """The value comes first, and then the flag."""

    def held_type(self) -> Any:
        return self.owner().GetType().GetCanonicalType().GetTemplateArgumentType(0)

    def flag(self) -> Any:
        held = self.held_type()
        byte = held.GetBasicType(importlib.import_module("lldb").eBasicTypeUnsignedChar)
        return self.owner().CreateChildAtOffset("engaged", held.GetByteSize(), byte)

    def summary(self) -> str:
        engaged = {0: " Has Value=false ", 1: " Has Value=true "}
        return engaged.get(self.flag().GetValueAsUnsigned(2), "<unreadable>")

    def num_children(self) -> int:
        return int(self.flag().GetValueAsUnsigned() == 1)

    def get_child_index(self, name: str) -> int:
        return 0 if name in ("Value", "$$dereference$$") else -1

    def get_child_at_index(self, _: int) -> Any:
        return self.owner().CreateChildAtOffset("Value", 0, self.held_type())


class LtuiUniquePointer(LtuiHolder):
    """One child, the pointer; `*` and `->` follow it."""

    def pointer(self) -> Any:
        whole = self.owner().GetType().GetCanonicalType()
        pointer = whole.FindDirectNestedType("pointer").GetCanonicalType()
        if not pointer.IsValid():
            held = whole.GetTemplateArgumentType(0)
            pointer = (held.GetArrayElementType() if held.IsArrayType() else held).GetPointerType()
        # The library's ABI lays a tuple out backwards, so the pointer follows the deleter.
        offset = whole.GetByteSize() - pointer.GetByteSize()
        return self.owner().CreateChildAtOffset("pointer", offset, pointer)

    def summary(self) -> str:
        pointer = self.pointer()
        address = pointer.GetValueAsUnsigned()
        if address == 0:
            return "nullptr" if pointer.GetError().Success() else "<unreadable>"
        if self.owner().GetType().GetCanonicalType().GetTemplateArgumentType(0).IsArrayType():
            return hex(address)
        held = pointer.Dereference()
        return str(held.GetSummary() or held.GetValue() or hex(address))

    def num_children(self) -> int:
        return 1

    def get_child_index(self, name: str) -> int:
        return {"pointer": 0, "$$dereference$$": 1}.get(name, -1)

    def get_child_at_index(self, index: int) -> Any:
        return self.pointer() if index == 0 else self.pointer().Dereference()


def ltui_optional_summary(owner: Any, unused: object) -> str:
    return LtuiOptional(owner, unused).summary()


def ltui_unique_pointer_summary(owner: Any, unused: object) -> str:
    return LtuiUniquePointer(owner, unused).summary()


def ltui_bound_tree_walks() -> None:
    """LLDB allows as many steps to a map's next node as the map claims to have, damaged or not."""
    provider = importlib.import_module("lldb.formatters.cpp.gnu_libstdcpp").StdMapLikeSynthProvider
    step = provider.increment_node

    def bounded_step(tree: Any, node: Any) -> Any:
        claimed = tree.num_children()
        tree.count = min(claimed, LTUI_DEEPEST_TREE)
        try:
            return step(tree, node)
        finally:
            tree.count = claimed

    provider.increment_node = bounded_step


ltui_bound_tree_walks()
