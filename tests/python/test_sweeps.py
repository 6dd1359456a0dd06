"""Sweeps against a reference, as a whole and as pytest parameters."""

import json
from unittest import SkipTest

import numpy as np
import pytest

import hostcore

SOME = {"shape": "3,N", "dtype": "float32", "dims": {"N": [7, 64]}, "cores": 2, "ub": 4096}


@pytest.mark.parametrize("case", hostcore.testing.cases("ceil", np.ceil, **SOME)[:3], ids=str)
def test_each_case_is_a_parameter(case):
    case.run()


def test_a_wrong_reference_fails_unless_the_criterion_allows_it():
    with pytest.raises(AssertionError, match="differs from the reference"):
        hostcore.testing.cases("ceil", np.floor, **SOME)[0].run()
    result = hostcore.check("ceil", reference=np.floor, **SOME)
    assert not result and "--shape 3,7 " in result.commands[0] and "<failure" in result.junit
    assert hostcore.check("ceil", reference=np.floor, criteria={"y": {"atol": 1}}, **SOME)


def test_an_empty_expected_array_fails_unless_allowed():
    empty = np.zeros(0, np.float32)
    assert not hostcore.compare(empty, empty)
    assert hostcore.compare(empty, empty, allow_vacuous=True)


def test_a_reference_may_merge_axes_but_not_swap_their_lengths():
    assert hostcore.check("ceil", reference=lambda x: np.ceil(x).ravel(), **SOME)
    result = hostcore.check("ceil", reference=lambda x: np.ceil(x).reshape(-1, 3), **SOME)
    assert not result and "its shape is" in result.findings[0].message


def test_a_reference_that_raises_fails_unless_it_declines():
    def raising(error):
        def reference(x):
            if x.shape[1] > 7:
                raise error
            return np.ceil(x)

        return reference

    assert not hostcore.check("ceil", reference=raising(KeyError), **SOME)
    result = hostcore.check("ceil", reference=raising(SkipTest), **SOME)
    assert result and result.refused > 0


def test_a_case_list_is_compared_with_the_function_that_it_names(tmp_path):
    (tmp_path / "f.py").write_text("def calc_expect_func(x, y):\n    return [x['value']]\n")
    case = {"calc_expect_func_file": "f.py", "input_desc": [{"type": "float", "shape": [9]}]}
    (tmp_path / "cases.json").write_text(json.dumps(case))
    result = hostcore.check("ceil", cases=tmp_path / "cases.json")
    assert not result and result.commands[0].startswith("hostcore test ceil --cases")


def test_what_a_sweep_cannot_honour_is_refused():
    assert hostcore.check("ceil", options={"mode": "check"}, **SOME)
    for name, value in (("mode", "fast"), ("criteria", {"atol": 1})):
        with pytest.raises(hostcore.InputError, match=name):
            hostcore.check("ceil", **{name: value}, **SOME)
