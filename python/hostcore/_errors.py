"""What goes wrong, as exceptions."""

import warnings
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any


class InputError(ValueError):
    """A request that cannot be met: a wrong shape, an impossible tiling, a failed build."""


@dataclass(frozen=True)
class Finding:
    id: str
    severity: str
    message: str
    file: str
    line: int
    core: int
    text: str

    def __str__(self) -> str:
        return self.text


class KernelFault(RuntimeError):
    """A kernel went wrong. Its outputs are incomplete or not to be trusted."""

    def __init__(self, findings: Sequence[Finding]) -> None:
        super().__init__(findings)
        self.findings = list(findings)

    def __str__(self) -> str:
        return "".join(map(str, self.findings)).rstrip()


class KernelWarning(UserWarning):
    """The checker found something short of an error."""

    def __init__(self, finding: Finding) -> None:
        super().__init__(finding)
        self.finding = finding


def report(rows: Sequence[tuple[Any, ...]]) -> None:
    """Called by the extension with a launch's findings."""
    findings = [Finding(*row) for row in rows]
    if any(finding.severity == "error" for finding in findings):
        raise KernelFault(findings)
    for finding in findings:
        warnings.warn(KernelWarning(finding), stacklevel=3)
