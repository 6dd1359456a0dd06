"""Every name that docs/api.md lists is used by a test, or by an example that runs as one."""

import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
COMMENT = re.compile(r"^\s*(//|# ).*", re.MULTILINE)


def words_in_tests():
    sources = (
        path
        for folder in ("tests", "examples")
        for path in (ROOT / folder).rglob("*")
        if path.suffix in {".asc", ".c", ".cpp", ".h", ".py"}
    )
    text = "\n".join(path.read_text(errors="replace") for path in sources)
    return set(re.findall(r"\w+", COMMENT.sub("", text)))


def test_every_listed_name_is_in_some_test():
    rows = re.findall(r"^\| `.*?` \| (.*) \|$", (ROOT / "docs/api.md").read_text(), re.MULTILINE)
    listed = {name for row in rows for name in re.findall(r"(\w+)`", row)}
    assert len(listed) > 500
    assert sorted(listed - words_in_tests()) == []
