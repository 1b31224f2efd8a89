"""libstdc++'s unique_ptr, shown from inside LLDB.

g++ describes every std::tuple with an empty list of template arguments. LLDB 22 takes all but the
first for duplicates and drops them, and its own formatter then crashes on the missing member.
"""

from typing import Any


class LtuiUniquePointer:
    """One child, the pointer; `*` and `->` follow it."""

    def __init__(self, owner: Any, _: object) -> None:
        self.given = owner.GetNonSyntheticValue()

    def owner(self) -> Any:
        kind = self.given.GetType().GetCanonicalType()
        is_indirect = kind.IsPointerType() or kind.IsReferenceType()
        return self.given.Dereference().GetNonSyntheticValue() if is_indirect else self.given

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


def ltui_unique_pointer_summary(owner: Any, unused: object) -> str:
    return LtuiUniquePointer(owner, unused).summary()
