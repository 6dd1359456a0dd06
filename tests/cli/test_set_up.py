"""What hostcore says of the machine that it finds itself on."""

import json


def set_up(hostcore, **variables):
    items = json.loads(hostcore.succeeds("info", "--json", env=variables))["setUp"]
    return {item["topic"]: item for item in items}


def test_info_names_a_missing_compiler_an_unusable_cache_and_a_real_toolkit(hostcore, tmp_path):
    (tmp_path / "file").touch()
    items = set_up(
        hostcore,
        CXX="no-such-c++",
        HOSTCORE_CACHE=tmp_path / "file/cache",
        ASCEND_HOME_PATH=tmp_path,
    )
    assert "CXX" in items["Host compiler"]["remedy"]
    assert "HOSTCORE_CACHE" in items["Cache"]["remedy"]
    assert str(tmp_path) in items["Vendor's toolkit"]["state"]


def test_the_stand_in_is_not_taken_for_a_real_toolkit(hostcore):
    items = set_up(hostcore, ASCEND_HOME_PATH=hostcore.succeeds("toolkit").strip())
    assert items["Vendor's toolkit"]["state"] == "none"
    assert items["Cache"]["remedy"] == items["Host compiler"]["remedy"] == ""


def test_an_old_compiler_is_refused_in_one_line(hostcore, tmp_path):
    old = tmp_path / "old-c++"
    old.write_text(
        '#!/bin/sh\n[ "$1" = -dM ] && echo "#define __GNUC__ 9" && exit\nseq 80; exit 1\n'
    )
    old.chmod(0o755)
    (tmp_path / "k.cpp").write_text('#include "kernel_operator.h"\n')
    line = hostcore.refuses("cc", "-c", "k.cpp", cwd=tmp_path, env={"CXX": old})
    assert "is GCC 9" in line and "GCC 10 or later" in line
