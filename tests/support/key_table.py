"""Writes the program's own table of keys into the manual: python3 -m support.key_table"""

import subprocess

from support.paths import LTUI, ROOT

PAGE = ROOT / "docs" / "configuration.md"
HEADER = "| group | action | keys | what it does |\n| --- | --- | --- | --- |\n"


def bindings() -> list[list[str]]:
    """Group, action, keys and help."""
    listed = subprocess.check_output([LTUI, "--list-keys"], text=True)
    return [line.split("\t") for line in listed.splitlines()]


def keys_cell(keys: str) -> str:
    return " ".join(f"`{key}`" for key in keys.replace("|", "\\|").split())


def updated_page() -> str:
    rows = [
        f"| {group} | `{action}` | {keys_cell(keys)} | {text} |\n"
        for group, action, keys, text in bindings()
    ]
    before, header, _ = PAGE.read_text().partition(HEADER)
    assert header, "the table's header is missing"
    return before + HEADER + "".join(rows)


if __name__ == "__main__":
    PAGE.write_text(updated_page())
