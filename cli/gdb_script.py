"""Teaches gdb about Ascend C kernels that run on hostcore. `hostcore gdb` loads it."""

import re
import struct
from collections.abc import Iterator
from typing import Any

import gdb

# The second member of hostcore::detail::Buffer points to the buffer's bytes.
STORAGE_OFFSET = 8
MOST_GLOBAL_ELEMENTS = 16


class NarrowFloat:
    def __init__(self, value: Any, is_half: bool) -> None:
        self.value = value
        self.is_half = is_half

    def to_string(self) -> str:
        bits = struct.pack("<H", int(self.value["bits_"]))
        number = struct.unpack("<e", bits) if self.is_half else struct.unpack("<f", b"\0\0" + bits)
        return f"{number[0]:.5g}"


class Tensor:
    """Shows the first elements; `set print elements` says how many."""

    def __init__(self, value: Any, is_local: bool) -> None:
        self.name = "LocalTensor" if is_local else "GlobalTensor"
        self.element = value.type.strip_typedefs().template_argument(0)
        self.is_sized = True
        if is_local:
            place = value["address_"]["place"]
            self.start = int(place["buffer"])
            if self.start != 0:
                storage = gdb.selected_inferior().read_memory(self.start + STORAGE_OFFSET, 8)
                self.start = struct.unpack("<Q", storage)[0] + int(place["offset"])
            self.count = int(place["bytes"]) // self.element.sizeof
        else:
            self.start, end = int(value["address_"]), int(value["declared_end_"])
            self.is_sized = end != 0
            size = max(end - self.start, 0) // self.element.sizeof
            self.count = size if self.is_sized else MOST_GLOBAL_ELEMENTS
        if self.start < 4096:
            self.count = 0

    def to_string(self) -> str:
        if self.count == 0:
            return f"{self.name}<{self.element}> with no elements"
        size = f"of {self.count}" if self.is_sized else "of unknown size"
        return f"{self.name}<{self.element}> {size}"

    def children(self) -> Iterator[tuple[str, Any]]:
        first = gdb.Value(self.start).cast(self.element.pointer())
        for index in range(self.count):
            yield f"[{index}]", (first + index).dereference()

    def display_hint(self) -> str:
        return "array"


def find_printer(value: Any) -> NarrowFloat | Tensor | None:
    if value.type.code in (gdb.TYPE_CODE_REF, gdb.TYPE_CODE_RVALUE_REF):
        value = value.referenced_value()
    name = value.type.unqualified().strip_typedefs().tag or ""
    if re.match(r"hostcore::.*Float16Format<\d>$", name):
        return NarrowFloat(value, name.endswith("<5>"))
    if match := re.match(r"AscendC::(\w+::)?(Local|Global)Tensor<.*>$", name):
        try:
            return Tensor(value, match[2] == "Local")
        except gdb.MemoryError:
            return None  # not yet constructed
    return None


class Core(gdb.Function):
    """$core() is what GetBlockIdx() gives on this thread: break FILE:LINE if $core() == 3."""

    def invoke(self) -> Any:
        return gdb.parse_and_eval("(int) hostcore_core")


def show_kernel_frame(event: Any) -> None:
    """A stop at a finding is deep inside the library, so go up to the kernel's own line."""
    frame = gdb.newest_frame()
    if not isinstance(event, gdb.BreakpointEvent) or frame.name() != "hostcore_finding":
        return
    library = gdb.solib_name(frame.pc())
    while frame := frame.older():
        symtab = frame.find_sal().symtab
        is_ours = symtab is None or re.search("include/(ascendc|hostcore)/", symtab.filename)
        if not is_ours and gdb.solib_name(frame.pc()) != library:
            frame.select()
            gdb.execute("frame")
            return


gdb.pretty_printers.append(find_printer)
gdb.events.stop.connect(show_kernel_frame)
Core("core")
# Kernels are loaded while the program runs.
gdb.execute("set breakpoint pending on")
gdb.execute("set print thread-events off")
