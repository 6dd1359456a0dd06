"""`hostcore check`, and the report that any program writes on request."""

import json
import os
import shlex
import subprocess
import sys

import pytest

PROGRAM = r"""
#include <cstdlib>
#include "hostcore/check.h"
#include "kernel_operator.h"
using namespace AscendC;

void racy(float* x) {
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(x);
  TPipe pipe;
  TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  DataCopy(buffer.Get<float>(), gm, 64);
  Abs(buffer.Get<float>(), buffer.Get<float>(), 64);
}

int main(int, char** argv) {
  auto* x = static_cast<float*>(hostcore::gm_allocate(256));
  hostcore::note_host_allocation(x, 256, "GmAlloc");
  x[0] = 1;
  for (int i = std::atoi(argv[1]); i > 0; --i) (void)hostcore::launch({}, [] {});
  hostcore::print_findings(hostcore::launch({.kernel = "racy \"one\"", .block_dim = 3}, racy, x));
  if (argv[2] != nullptr) std::_Exit(3);
}
"""


@pytest.mark.parametrize("op", ["add", "ceil", "matmul"])
def test_built_ins_are_silent_in_every_case(hostcore, op):
    result = hostcore("check", op, "--dtype", "float16", "--no-auto-sync", "--json")
    report = json.loads(result.stdout)
    assert (result.returncode, report["findings"]) == (0, [])
    assert len(report["launches"]) > 30


def test_what_is_given_is_not_varied(hostcore):
    case = ["--shape", "1,660", "--dtype", "half", "--cores", "4"]
    report = json.loads(hostcore.succeeds("check", "add", *case, "--json"))
    assert {launch["blockDim"] for launch in report["launches"]} == {4}
    assert hostcore.succeeds("check", "add", *case, "--only") == "add: 1 of 1 cases pass\n"


def test_a_failure_is_shrunk_to_a_command_that_shows_it_again(hostcore, tmp_path, monkeypatch):
    monkeypatch.setenv("HOSTCORE_PYTHON", sys.executable)
    reference = tmp_path / "wrong from 100.py"
    reference.write_text("def reference(x, y):\n    y[:, 99:] += 1\n    return x + y\n")
    case = ["--shape", "3,333", "--dtype", "float32", "--cores", 2]
    result = hostcore("test", "add", *case, "--reference", reference)
    assert result.returncode == 1, result.stderr
    command = shlex.split(result.stderr.split("the smallest: hostcore ")[1].splitlines()[0])
    assert command[command.index("--shape") + 1] == "1,100"
    again = hostcore(*command)
    assert again.returncode == 1
    assert "1 of 100 elements are wrong" in again.stderr


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--suppress", "race"], "fault id"),
        (["--dtype", "int64"], "no case can run"),
        (["--min", "1"], "--max"),
    ],
)
def test_bad_options_are_refused(hostcore, options, cause):
    assert cause in hostcore.refuses("check", "add", *options)


@pytest.fixture(scope="module")
def run_program(hostcore, tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    (folder / "racy.cpp").write_text(PROGRAM)
    hostcore.succeeds("cc", folder / "racy.cpp", "-o", folder / "racy", "-O0")

    def run(*arguments, status=None, **variables):
        path = folder / "report.json"
        path.unlink(missing_ok=True)
        env = os.environ | {"HOSTCORE_MODE": "check", "HOSTCORE_REPORT": str(path)} | variables
        command = [folder / "racy", *arguments]
        result = subprocess.run(
            command, check=False, env=env, capture_output=True, text=True, timeout=120
        )
        assert status in {None, result.returncode}, result.stderr
        return result.stderr, json.loads(path.read_text()) if path.exists() else None

    return run


@pytest.mark.slow
def test_a_finding_is_printed_once_and_reported_even_if_the_program_dies(run_program):
    stderr, report = run_program("1000", "die")
    assert stderr.count("[pipe-race]") == 1
    assert report["version"] == 1
    (finding,) = report["findings"]
    assert finding["file"].endswith("racy.cpp")
    assert [finding[key] for key in ("id", "severity", "line", "core")] == [
        "pipe-race",
        "error",
        14,
        0,
    ]
    assert report["launches"][-1] == {"kernel": 'racy "one"', "blockDim": 3}


@pytest.mark.slow
def test_a_program_that_ignores_an_error_exits_with_1_unless_it_is_suppressed(run_program):
    assert "exit status is 1" in run_program("0", status=1)[0]
    run_program("0", status=0, HOSTCORE_SUPPRESS="pipe-race")


@pytest.mark.slow
def test_every_launch_of_a_long_run_is_reported_in_any_mode(run_program):
    stderr, report = run_program("100000", HOSTCORE_MODE="exact")
    assert (stderr, report["findings"], len(report["launches"])) == ("", [], 100001)


@pytest.mark.slow
def test_variables_suppress_findings_and_ask_for_leaks_and_estimates(run_program):
    _, report = run_program(
        "0", HOSTCORE_SUPPRESS="pipe-race:racy.cpp:14", HOSTCORE_LEAKS="1", HOSTCORE_PROFILE="1"
    )
    assert [(finding["id"], finding["severity"]) for finding in report["findings"]] == [
        ("host-memory", "warning")
    ]
    assert report["launches"][0]["npuEstimateUs"] > 0


@pytest.mark.slow
def test_a_report_that_cannot_be_written_says_so_once(run_program, tmp_path):
    stderr, _ = run_program(
        "5",
        HOSTCORE_REPORT=str(tmp_path / "missing" / "report.json"),
        HOSTCORE_MODE="exact",
        status=2,
    )
    assert stderr.count("cannot write") == 1
