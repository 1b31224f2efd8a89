"""What every report must keep to, whichever test asked for it."""

import json
from functools import cache
from typing import Any

import jsonschema  # type: ignore[import]

from support.paths import ROOT

# Validation is slow, and the frames of a deep stack are all alike.
FRAMES_VALIDATED = 40


@cache
def validator() -> Any:
    schema = json.loads((ROOT / "docs" / "report.schema.json").read_text())
    return jsonschema.Draft202012Validator(schema)


def shortened(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: shortened(item) for key, item in value.items()}
    if isinstance(value, list):
        return [shortened(item) for item in value[:FRAMES_VALIDATED]]
    return value


def check_report(report: dict[str, Any]) -> None:
    validator().validate(shortened(report))
    threads = report["threads"]
    assert (report["stop"]["reason"] == "exit") == (not threads)
    assert not threads or threads[0]["id"] == report["stop"]["thread"]
    for thread in threads:
        numbers = list(range(len(thread["native"])))
        assert [frame["index"] for frame in thread["native"]] == numbers
        ranges = [frame["native"] for frame in thread["logical"] if frame["native"]]
        owned = {index for first, last in ranges for index in range(first, last + 1)}
        assert owned == set(numbers), "every native frame has a logical frame that stands for it"
    counts = [task["count"] for task in report["tasks"]]
    assert counts == sorted(counts, reverse=True)
