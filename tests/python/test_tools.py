from pathlib import Path

import numpy as np
import pytest
from distributed import Client

import hostcore

ADD_PROJECT = Path(__file__).parents[2] / "examples" / "builtin_operators:Add"


@pytest.fixture(scope="module")
def cluster():
    with Client(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as client:
        yield client.get_executor()


def test_tiling_matches_the_worked_example():
    plan = hostcore.tiling("add", (1, 660), np.float16, cores=4, ub=768, buffers=1)
    assert list(plan["tilingData"].values()) == [160, 176, 2, 2, 128, 32, 48, 2]


def test_an_operator_project_is_callable():
    x = np.arange(1001, dtype=np.float32)
    assert (hostcore.load(ADD_PROJECT)(x, x) == 2 * x).all()


def test_compare_traces_a_wrong_element_and_blames_a_side():
    x = np.arange(660, dtype=np.float16)
    actual = x + x
    actual[400] = 0
    result = hostcore.compare(
        actual, x + x, op="add", inputs=[x, x], cores=4, reference=2.0 * np.arange(660), ulp=0
    )
    # Core 2 has elements 352 to 511.
    assert not result and "core 2" in result.text and "<html" in result.html
    assert hostcore.compare(x, x)


def test_assert_close_allows_rounding_and_no_more():
    exact = np.linspace(1, 2, 100)
    hostcore.testing.assert_close(exact.astype(np.float16), exact)
    with pytest.raises(AssertionError):
        hostcore.testing.assert_close(exact.astype(np.float16), exact, rtol=1e-5)
    with pytest.raises(hostcore.InputError, match="one criterion"):
        hostcore.compare(exact, exact, ulp=1, rtol=1)


def test_tune_gives_the_same_ranking_on_a_cluster_and_its_winner_runs(cluster):
    arguments = {"op": "add", "shape": 1 << 20, "dtype": "half", "vary": {"cores": [1, 8, 48]}}
    here = hostcore.tune(**arguments)
    assert hostcore.tune(**arguments, executor=cluster).csv == here.csv
    assert here.best.get("cores", 48) != 1
    x = np.ones(1 << 20, np.float16)
    assert (hostcore.add(x, x, **here.best) == 2).all()


def test_check_is_clean_for_a_built_in_here_and_on_a_cluster(cluster):
    here = hostcore.check("ceil", dtype="float16")
    assert here and here.cases > 16 and not here.findings
    assert hostcore.check("ceil", dtype="float16", executor=cluster) == here


def test_compare_takes_lists_numbers_and_numpy_options():
    x = np.array([0, 1], np.float32)
    hostcore.testing.assert_close(x, [0, 1.0])
    assert not hostcore.compare(x[1], 1.5, ulp=2.0)
    assert not hostcore.compare(x, [-0.0, 1], ulp=0, signed_zeros=np.True_)
    with pytest.raises(hostcore.InputError, match="whole number"):
        hostcore.compare(x, x, ulp=0.5)


def test_tune_takes_one_value_to_try():
    one, listed = (
        hostcore.tune("add", 660, "half", vary={"cores": cores}) for cores in ("12", [12])
    )
    assert one.csv == listed.csv
