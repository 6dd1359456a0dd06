"""hostcore calibrate, on the published cases and on msprof's files."""

import json
import os
import re
import subprocess

import pytest

HEADER = "Device_id,Op Name,OP Type,Task Duration(us),Block Dim,Input Shapes,Input Data Types"
LENGTHS = [4096 * 2**i for i in range(8)]


def estimate(hostcore, length, **options):
    text = hostcore.succeeds(
        "run", "add", "--shape", length, "--dtype", "float16", "--cores", 8, "--profile", **options
    )
    return float(re.search(r"an estimated ([\d.]+) us", text)[1])


def summary(times):
    rows = [f'0,add_1,Add,{us}\t,8,"""{n};{n}""",FLOAT16;FLOAT16' for n, us in times]
    return "\n".join([HEADER, '0,cast_1,Cast,N/A,1,"""8,8""",FLOAT', *rows, ""])


def test_published_times_stand_beside_their_estimates(hostcore):
    text = hostcore.succeeds("calibrate")
    measured, estimated, error = map(
        float, re.search(r"(14975\.22) +([\d.]+) +([-+][\d.]+)%", text).groups()
    )
    assert error == pytest.approx(100 * (estimated / measured - 1), abs=0.06)
    assert re.search(r"\d+ held-out points: median error", text)


def test_a_refit_predicts_a_shape_that_it_did_not_see(hostcore, tmp_path):
    # A chip on which every launch takes 2 us longer. Each first launch is slow, as real ones are.
    times = [(n, estimate(hostcore, n) + 2) for n in LENGTHS]
    (tmp_path / "op_summary.csv").write_text(summary([(n, 90) for n, _ in times] + 2 * times))
    saved = tmp_path / "chip.json"
    hostcore.succeeds(
        "calibrate", "add", "--cores", 8, "--msprof", tmp_path / "op_summary.csv", "--save", saved
    )
    assert json.loads(saved.read_text())["chip"] == "Ascend910B1"
    assert estimate(hostcore, 98304, env={"HOSTCORE_CALIBRATION": saved}) == pytest.approx(
        estimate(hostcore, 98304) + 2, rel=0.08
    )


def test_a_file_that_a_spreadsheet_saved_gives_the_same_fit(hostcore, tmp_path):
    (tmp_path / "clean.csv").write_text(summary([(4096, 3.5)]))
    row = '0;add_1;Add;3.5;8;"""4096;4096""";"FLOAT16;FLOAT16"'
    (tmp_path / "saved.csv").write_bytes(
        f"\ufeff{HEADER.replace(',', ';').upper()}\r\n{row}\r\n;;;;;;\r\n".encode()
    )
    clean, saved = (
        hostcore.succeeds("calibrate", "add", "--cores", 8, "--msprof", tmp_path / name)
        for name in ("clean.csv", "saved.csv")
    )
    assert clean == saved


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column 'OP Type'"),
        (summary([]), "no row's OP Type is add; there are Cast"),
        (summary([(4096, '"3,5"')]), "'3,5' is not a number of microseconds"),
        (summary([(4096, 3.5)]).replace(",8,", ",40,"), "measured with 40 blocks"),
        (summary([(4096, 3.5)])[:-17], "has 6 cells"),
    ],
)
def test_a_bad_summary_is_refused_by_cause(hostcore, tmp_path, text, cause):
    (tmp_path / "bad.csv").write_text(text)
    arguments = ("calibrate", "add", "--cores", 8, "--msprof", tmp_path / "bad.csv")
    assert cause in hostcore.refuses(*arguments)


def test_a_bad_calibration_stops_the_launch(hostcore, tmp_path):
    (tmp_path / "bad.json").write_text('{"version": 1, "chip": "", "factors": {"speed": 2}}')
    arguments = ("run", "add", "--shape", 64, "--dtype", "float16", "--profile")
    result = hostcore(*arguments, env={"HOSTCORE_CALIBRATION": tmp_path / "bad.json"})
    assert result.returncode != 0
    assert "the model has no constant speed" in result.stderr


@pytest.mark.slow
def test_a_kernels_own_loops_take_their_published_times(hostcore, tmp_path):
    # Nanoseconds a turn at 1650 MHz: M1 of docs/timing-model.md, and M3 for the floats.
    measured = {
        "one_chain": 3 / 1.65,
        "eight_chains": 9.5 / 1.65,
        "cached_load": 8 / 1.65,
        "uncached_load": 100,
        "one_float": 21,
        "five_floats": 21 + 4 * 2.5,
        "float_division": 34,
    }
    source = hostcore.root / "tests/cli/kernels/timed_loops.asc"
    hostcore.succeeds("cc", source, "-o", tmp_path / "loops")
    env = os.environ | {"HOSTCORE_PROFILE": "1", "HOSTCORE_CHIP": "Ascend910_9362"}
    run = subprocess.run([tmp_path / "loops"], env=env, capture_output=True, text=True, check=True)
    turn_ns = {}
    for name, us in re.findall(r"(\w+) on .* estimated ([\d.]+) us", run.stderr):
        turn_ns[name] = float(us) / 2 - turn_ns.get(name, 0)
    assert "only API calls are timed" not in run.stderr
    assert turn_ns == pytest.approx(measured, rel=0.2)
