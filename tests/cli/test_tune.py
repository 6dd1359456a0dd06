"""hostcore tune, hostcore calibrate, and the profile that any launch can print."""

import csv
import itertools
import json
import os
import re
import shlex
import shutil
import signal
import subprocess
import time

import numpy as np
import pytest

ADD = ("add", "--shape", "300007", "--dtype", "float16")
FEW = ("--try", "cores=1,8", "--try", "tile=1024,8192,65536", "--buffers", 2, "--tail", "exact")
ONE = ("--cores", 2, "--tile", 1024, "--buffers", 2, "--tail", "exact")


def tune(hostcore, *arguments):
    return json.loads(hostcore.succeeds("tune", *arguments, "--json"))


def test_the_winner_is_the_lowest_estimate_and_its_options_give_its_tiling(hostcore):
    result = tune(hostcore, *ADD)
    ranked = [each for each in result["candidates"] if each["status"] == "verified"]
    assert {each["status"] for each in result["candidates"]} == {"verified", "does-not-fit"}
    assert {each["settings"].get("tail") for each in ranked} == {
        None,
        "exact",
        "padded",
        "step-back",
    }
    times = [each["npuEstimateUs"] for each in ranked]
    assert times == sorted(times)
    assert [each["rank"] == 1 for each in ranked] == [us <= 1.05 * times[0] for us in times]
    tiling = json.loads(
        hostcore.succeeds("tiling", *ADD, *shlex.split(result["best"]["options"]), "--json")
    )
    assert (tiling["blockDim"], tiling["tilingData"]) == (
        result["best"]["blockDim"],
        result["best"]["tilingData"],
    )


def test_a_candidate_that_does_not_fit_is_listed_with_the_reason(hostcore):
    table = hostcore.succeeds("tune", *ADD, *FEW)
    assert "does-not-fit: tiles of 65536 elements need 786432 bytes" in table
    assert "nothing was measured" in table
    assert re.search(r"tiling\.tileDataNum = \d+;", table)


def test_ceil_searches_its_scratch(hostcore):
    result = tune(
        hostcore, "ceil", "--shape", "65536", "--dtype", "float16", "--cores", 1, "--tile", 8192
    )
    by_scratch = {
        each["settings"].get("scratch"): each["npuEstimateUs"] for each in result["candidates"]
    }
    assert by_scratch[512] > 2 * by_scratch[None]


def test_matmul_searches_its_tile_sizes(hostcore):
    result = tune(hostcore, "matmul", "--shape", "128,64,96", "--dtype", "float16")
    assert {"set:l1_m", "set:l1_n", "set:l1_k", "set:l0_k"} <= set(
        result["candidates"][1]["settings"]
    )
    assert {each["status"] for each in result["candidates"]} <= {"verified", "does-not-fit"}
    profile = result["best"]["profile"]
    assert profile["busyShare"]["M"] > 0
    assert sum(line["us"] for line in profile["lines"]) == pytest.approx(
        result["best"]["npuEstimateUs"] - profile["timeUs"]["launch"], rel=0.05
    )


def test_cpu_tuning_measures_with_a_spread_even_on_a_chip_without_data(hostcore):
    result = tune(hostcore, *ADD, *FEW[:-2], "--tail", "padded", "--for", "cpu", "--chip", "310P")
    measured = result["best"]["cpuMeasuredUs"]
    assert 0 < measured["low"] <= measured["median"] <= measured["high"]
    assert measured["runs"] >= 3
    assert "npuEstimateUs" not in result["best"]


def test_csv_holds_every_candidate_of_the_json(hostcore, tmp_path):
    result = tune(hostcore, *ADD, *FEW, "--csv", tmp_path / "all.csv")
    rows = list(csv.DictReader((tmp_path / "all.csv").read_text("utf-8-sig").splitlines()))
    assert (tmp_path / "all.csv").read_bytes().startswith(b"\xef\xbb\xbfrank")
    assert [(row["status"], row["reason"]) for row in rows] == [
        (each["status"], each.get("reason", "")) for each in result["candidates"]
    ]
    assert float(rows[0]["npu_estimate_us"]) == pytest.approx(
        result["best"]["npuEstimateUs"], abs=1e-3
    )


def test_wrong_expected_outputs_leave_no_winner(hostcore, tmp_path):
    x = np.arange(5000, dtype=np.float32)
    np.save(tmp_path / "x.npy", x)
    np.save(tmp_path / "z.npy", x + x)
    given = ("add", "--shape", 5000, "--dtype", "float32", *ONE, "--in", "x.npy", "--in", "x.npy")
    hostcore.succeeds("tune", *given, "--expect", "z.npy", cwd=tmp_path)
    result = hostcore("tune", *given, "--expect", "x.npy", "--save", "best.json", cwd=tmp_path)
    assert result.returncode == 1
    assert "wrong-output: output 1: element 1 is 2" in result.stdout
    assert not (tmp_path / "best.json").exists()


def test_a_spent_budget_still_gives_a_result(hostcore):
    result = tune(hostcore, *ADD, "--budget", 0)
    assert result["stopped"] == "out of time"
    assert [each["status"] for each in result["candidates"][:2]] == ["verified", "not-run"]


@pytest.mark.slow
def test_ctrl_c_keeps_the_results(hostcore, tmp_path):
    command = [
        hostcore.path,
        "tune",
        *ADD,
        "--try",
        "tile=16..16000:16",
        "--json",
        "--save",
        tmp_path / "best.json",
    ]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        # By then the search has begun, however busy the machine is.
        while process.poll() is None and cpu_seconds(process.pid) < 0.5:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        result = json.loads(process.communicate(timeout=60)[0])
    assert process.returncode == 130
    assert result["stopped"] == "interrupted"
    assert "fault" not in {each["status"] for each in result["candidates"]}
    assert result["candidates"][-1]["status"] == "not-run"
    assert json.loads((tmp_path / "best.json").read_text())["version"] == 1


def cpu_seconds(pid):
    with open(f"/proc/{pid}/stat") as stat:
        return sum(map(int, stat.read().split()[13:15])) / os.sysconf("SC_CLK_TCK")


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (("--for", "gpu"), "npu or cpu"),
        (("--chip", "310P"), "no timing data"),
        (("--try", "tile"), "NAME=VALUES"),
        (("--try", "tile=big"), "whole number"),
        (("--try", "tile=0..64"), "never gets"),
        (("--try", "tile=1..4000000000:1"), "more than 100000"),
        (("--try", "tile=1..1000:1", "--try", "cores=1..1000:1"), "more than 100000"),
        (("--tile", 1000000), "no candidate fits"),
        (("--try", "tiel=1024,2048"), "no candidate fits: add is tiled only by"),
        (("--try", "cores=1,2", "--cores", 4), "cores is both fixed"),
        (("--html", "/no/such/folder/page.html"), "page.html"),
    ],
)
def test_bad_requests_are_refused_by_cause(hostcore, arguments, cause):
    assert cause in hostcore.refuses("tune", *ADD, *arguments)


def test_the_environment_gives_a_summary_a_report_and_a_trace_of_every_launch(hostcore, tmp_path):
    trace, report = tmp_path / "trace.json", tmp_path / "report.json"
    env = {"HOSTCORE_PROFILE": 1, "HOSTCORE_TRACE": trace, "HOSTCORE_REPORT": report}
    # Each of the two candidates is verified by one ordinary launch.
    result = hostcore("tune", *ADD, *ONE[2:], "--try", "cores=2", env=env)
    printed = [float(us) for us in re.findall(r"an estimated ([\d.]+) us", result.stderr)]
    events = [event for event in json.loads(trace.read_text())["traceEvents"] if event["ph"] == "X"]
    assert len(printed) == 2
    assert [event["dur"] for event in events if event["name"] == "add"] == pytest.approx(
        printed, abs=0.01
    )
    assert json.loads(report.read_text())["launches"][0]["npuEstimateUs"] == pytest.approx(
        printed[0], abs=0.01
    )
    tracks = {}
    for event in events:
        tracks.setdefault((event["pid"], event["tid"]), []).append(event)
    assert len(tracks) == 1 + 48 * 3
    for track in tracks.values():
        for earlier, later in itertools.pairwise(track):
            assert earlier["ts"] + earlier["dur"] <= later["ts"] + 1e-6


def test_each_of_several_shapes_is_searched_as_it_would_be_alone(hostcore, tmp_path):
    search = ("add", "--dtype", "float16", *FEW)
    result = tune(hostcore, *search, "--shapes", "4096;8,2048", "--csv", tmp_path / "shapes.csv")
    for shape, found in zip(("4096", "8,2048"), result["shapes"], strict=True):
        alone = tune(hostcore, *search, "--shape", shape)
        untuned = next(each for each in alone["candidates"] if not each["settings"])
        assert found["best"] == alone["best"]
        assert found["gain"] == pytest.approx(
            1 - alone["best"]["npuEstimateUs"] / untuned["npuEstimateUs"]
        )
    rows = list(csv.DictReader((tmp_path / "shapes.csv").read_text("utf-8-sig").splitlines()))
    assert (tmp_path / "shapes.csv").read_bytes().startswith(b"\xef\xbb\xbf")
    assert [row["gain"] for row in rows] == [f"{each['gain']:.0%}" for each in result["shapes"]]


def test_a_refused_shape_does_not_lose_the_others(hostcore):
    result = hostcore("tune", "add", "--dtype", "float16", *ONE, "--shapes", "64/32;4096")
    assert result.returncode == 2
    assert re.search(r"\(32,\) +does-not-fit", result.stdout)
    assert re.search(r"\(4096,\) +[\d.]+ +[\d.]+ +0%", result.stdout)


def test_a_profile_needs_only_shapes_and_equals_that_of_a_run_on_files(hostcore, tmp_path):
    np.save(tmp_path / "x.npy", np.ones(300007, np.float16))
    files = ("--in", "x.npy", "--in", "x.npy", "--out", "z.npy")
    on_files = hostcore.succeeds("run", "add", *files, "--profile", cwd=tmp_path)
    assert hostcore.succeeds("run", *ADD, "--profile", "--html", "p.html", cwd=tmp_path) == on_files
    assert 'id="timeline"' in (tmp_path / "p.html").read_text()
    assert "only API calls are timed" in on_files


PROBE = """<!doctype html><body><script>
const frame = document.createElement('iframe');
frame.width = 1100; frame.src = 'page.html';
frame.onload = () => {
  const page = frame.contentDocument, all = (query) => [...page.querySelectorAll(query)];
  const drawn = (query) => all(query).filter((e) => e.getBoundingClientRect().width > 0).length;
  const width = () => all('#timeline .MTE2')[0].getBoundingClientRect().width;
  const before = width();
  all('label[for=by16]')[0].click();
  const zoom = width() / before;
  document.body.textContent = JSON.stringify({
    rows: drawn('#candidates tr'), cells: drawn('#heat-map td'), best: all('.best')[0].textContent,
    colours: new Set(all('#heat-map td').map((e) => frame.contentWindow.getComputedStyle(e).backgroundColor)).size,
    gaps: all('#timeline .wait').map((e) => e.textContent), lines: drawn('#lines tr'),
    parts: drawn('#parts rect:not(.free)'), zoom,
    spans: drawn('#timeline rect:not(.wait)'), buffers: drawn('#ub-layout rect:not(.free)'),
    fetches: all('script, link, [src]').length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth});
};
document.body.append(frame);
</script>"""


@pytest.mark.slow
def test_the_page_draws_its_pictures_in_a_browser(hostcore, tmp_path):
    browser = shutil.which("chromium") or shutil.which("google-chrome")
    if browser is None:
        pytest.skip("needs Chromium")
    result = tune(hostcore, *ADD, *FEW, "--html", tmp_path / "page.html")
    (tmp_path / "probe.html").write_text(PROBE)
    flags = [
        "--headless",
        "--no-sandbox",
        "--allow-file-access-from-files",
        "--disable-background-networking",
    ]
    dom = subprocess.run(
        [
            browser,
            *flags,
            f"--user-data-dir={tmp_path / 'browser'}",
            "--dump-dom",
            (tmp_path / "probe.html").as_uri(),
        ],
        capture_output=True,
        text=True,
        timeout=120,
        check=True,
    ).stdout
    seen = json.loads(re.search(r"<body>(\{.*\})", dom)[1])
    assert (seen["rows"], seen["cells"], seen["buffers"]) == (8, 6, 6)
    assert seen["colours"] >= 4
    assert seen["spans"] >= 12
    assert seen["zoom"] == pytest.approx(16, rel=0.05)
    assert any(re.search(r"V waits .* for queue .*: MTE2 to fill", gap) for gap in seen["gaps"])
    assert seen["lines"] >= 4
    assert seen["parts"] >= 3
    assert (seen["fetches"], seen["overflows"]) == (0, False)
    best_tried = next(each for each in result["candidates"] if each["settings"])
    assert float(seen["best"]) == pytest.approx(best_tried["npuEstimateUs"], abs=0.01)


@pytest.mark.slow
def test_a_projects_field_is_searched_and_run_loads_the_winner(hostcore, tmp_path):
    project = (hostcore.root / "examples/operator_project", "--attr", "alpha=0.5")
    shape = ("--shape", 200000, "--dtype", "float16")
    best = tmp_path / "best.json"
    result = tune(
        hostcore,
        *project,
        *shape,
        "--cores",
        4,
        "--try",
        "tileLength=0,256,8192,1048576",
        "--save",
        best,
    )
    assert result["best"]["tilingData"]["tileLength"] == 8192
    assert result["candidates"][-1]["status"] == "does-not-fit"
    assert "seems to loop for ever" in result["candidates"][-2]["reason"]
    np.save(tmp_path / "x.npy", np.ones(200000, np.float16))
    files = ("--in", "x.npy", "--in", "x.npy", "--out", "z.npy")
    ran = hostcore("run", *project, *files, "--tuned", best, "--profile", cwd=tmp_path)
    assert f"an estimated {result['best']['npuEstimateUs']:.2f} us" in ran.stdout + ran.stderr


@pytest.mark.slow
def test_what_depends_on_a_tried_field_follows_it_and_a_constant_can_be_tried(hostcore, tmp_path):
    project = shutil.copytree(hostcore.root / "examples/operator_project", tmp_path / "project")
    (kernel,) = (project / "op_kernel").glob("*.cpp")
    constant = "constexpr int BUFFER_NUM = 2;\nstatic_assert(BUFFER_NUM > 0);\n"
    source = constant + kernel.read_text().replace("Queue, 2,", "Queue, BUFFER_NUM,")
    kernel.write_text(source)
    problem = (project, "--shape", 65536, "--dtype", "float16")

    result = tune(hostcore, *problem, "--try", "tileLength=8192")
    tried = next(each for each in result["candidates"] if each["settings"])
    assert (tried["status"], tried["blockDim"]) == ("verified", 65536 // 8192)

    # Long enough for the launch and the queue calls not to hide the second buffer's gain.
    problem = (project, "--shape", 1 << 20, "--dtype", "float16", "--cores", 1)
    result = tune(hostcore, *problem, "--set", "tileLength=16384", "--try", "BUFFER_NUM=0,1")
    found = {each["settings"].get("define:BUFFER_NUM"): each for each in result["candidates"]}
    assert found[0]["status"] == "compile-error"
    assert f"{kernel}:2" in found[0]["reason"]
    assert found[1]["npuEstimateUs"] > 1.05 * found[None]["npuEstimateUs"]
    assert kernel.read_text() == source
