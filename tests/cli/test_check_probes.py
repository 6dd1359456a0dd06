"""What check sees of a kernel's own C++: raw pointers, wraps, unset scalars and call stacks."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

SOURCE = Path(__file__).parent / "kernels" / "scalar_twins.cpp"
LINES = SOURCE.read_text().splitlines()
CASES = [int(n) for n in re.findall(r"case (\d+):", "\n".join(LINES))]
MISTAKES = {
    int(match[1]): (match[2], number)
    for number, line in enumerate(LINES, 1)
    if (match := re.search(r"// (\d+): ([a-z-]+)$", line))
}

pytestmark = [
    pytest.mark.slow,
    pytest.mark.skipif(not shutil.which("clang++"), reason="only clang builds the probed variant"),
]


def line_of(text):
    return next(number for number, line in enumerate(LINES, 1) if text in line)


@pytest.fixture(scope="module")
def twins(hostcore, tmp_path_factory):
    """Runs one case, and returns its exit status and its report."""
    folder = tmp_path_factory.mktemp("twins")
    hostcore.succeeds("cc", SOURCE, "--compiler", "clang++", "-o", folder / "twins")

    def run(case, bad, mode="check", report="report.json"):
        status = subprocess.run(
            [folder / "twins", str(case), str(int(bad))],
            env=os.environ
            | {
                "HOSTCORE_MODE": mode,
                "HOSTCORE_AUTO_SYNC": str(int(case != 4)),
                "HOSTCORE_REPORT": str(folder / report),
            },
            capture_output=True,
            check=False,
            timeout=60,
        ).returncode
        return status, json.loads((folder / report).read_text())

    return run


@pytest.mark.parametrize("case", MISTAKES)
def test_each_mistake_is_one_error_on_its_line(twins, case):
    status, report = twins(case, bad=True)
    found = [(one["id"], one["line"], one["severity"]) for one in report["findings"]]
    assert (status, found) == (1, [(*MISTAKES[case], "error")]), report


@pytest.mark.parametrize("case", CASES)
def test_each_twin_and_each_deliberate_wrap_is_silent(twins, case):
    status, report = twins(case, bad=False)
    assert (status, report["findings"]) == (0, [])


def test_a_load_off_its_boundary_is_a_warning_unless_its_struct_is_packed(twins):
    status, report = twins(9, bad=True)
    found = [(one["id"], one["severity"]) for one in report["findings"]]
    assert (status, found) == (0, [("alignment", "warning")])


def test_a_wrap_tells_of_the_stop_that_it_leads_to(twins):
    assert "past the end of argument 1" in twins(18, bad=True)[1]["findings"][0]["notes"][-1]


def test_check_says_so_when_a_kernel_has_no_probes(hostcore, tmp_path):
    for compiler, notes in (("g++", 1), ("clang++", 0)):
        hostcore.succeeds("cc", SOURCE, "--compiler", compiler, "-O0", "-o", tmp_path / "t")
        env = os.environ | {"HOSTCORE_MODE": "check"}
        run = subprocess.run([tmp_path / "t", "0", "0"], env=env, capture_output=True, check=True)
        assert run.stderr.count(b"check saw only API calls") == notes


def test_the_default_mode_runs_code_without_probes(twins):
    status, report = twins(0, bad=True, mode="exact")
    assert (status, report["findings"]) == (0, [])


def test_a_finding_names_the_callers_of_a_shared_function(twins):
    assert twins(7, bad=True)[1]["findings"][0]["notes"][-2:] == [
        f"in Store, called from Pointers at {SOURCE}:{line_of('Store(64);')}",
        f"in Pointers, called from twins at {SOURCE}:{line_of('op.Pointers(')}",
    ]


def test_a_fault_that_stops_the_launch_has_its_stack_too(twins):
    assert "in Pointers, called from twins" in twins(0, bad=True)[1]["findings"][0]["notes"][-1]


def test_findings_name_the_variable_and_the_numbers(twins):
    assert "depends on tail" in twins(21, bad=True)[1]["findings"][0]["message"]
    assert twins(11, bad=True)[1]["findings"][0]["message"].startswith("65544 is cut to 16 bits")


def test_a_report_named_sarif_puts_each_finding_on_its_line(twins):
    _, log = twins(10, bad=True, report="found.sarif")
    (result,) = log["runs"][0]["results"]
    place = result["locations"][0]["physicalLocation"]
    assert (log["version"], result["ruleId"], result["level"]) == ("2.1.0", "integer-wrap", "error")
    assert place["region"]["startLine"] == MISTAKES[10][1]
    assert place["artifactLocation"]["uri"].endswith("tests/cli/kernels/scalar_twins.cpp")


def printed_findings(*command):
    env = os.environ | {"HOSTCORE_MODE": "check"}
    run = subprocess.run(command, env=env, capture_output=True, text=True, check=False)
    return re.findall(r"(error|warning): .*\[([a-z-]+)\]", run.stderr)


def test_threads_of_a_block_race_unless_a_barrier_or_a_warps_call_is_between(hostcore, tmp_path):
    source = SOURCE.with_name("thread_twins.cpp")
    hostcore.succeeds("cc", "--chip", "950", "--compiler", "clang++", source, "-o", tmp_path / "t")
    race = [("error", "core-race")]
    assert [printed_findings(tmp_path / "t", sync) for sync in "0123"] == [race, [], [], race]


def test_a_grid_of_blocks_runs_every_thread_and_checks_clean(hostcore, tmp_path):
    source = SOURCE.with_name("thread_grid.cpp")
    hostcore.succeeds("cc", "--chip", "950", "--acl", source, "-o", tmp_path / "t")
    subprocess.run([tmp_path / "t"], check=True)
    assert printed_findings(tmp_path / "t") == []


def test_the_host_must_wait_for_a_launch_before_it_frees_or_reads_its_memory(hostcore, tmp_path):
    program = tmp_path / "t"
    hostcore.succeeds("cc", "--acl", SOURCE.with_name("unawaited.cpp"), "-o", program)
    for wait in ("none", "early"):
        assert printed_findings(program, wait, "free") == [("error", "host-memory")]
    assert printed_findings(program, "none", "read") == [("warning", "host-memory")]
    for arguments in (("stream", "free"), ("event", "free"), ("stream", "read")):
        assert printed_findings(program, *arguments) == []
