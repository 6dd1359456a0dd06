#!/usr/bin/env bash
# gen_version_info.sh TOOLKIT FOLDER: records in FOLDER/version.info which toolkit built the package.
sed -n 's/^Version=/custom_opp_compiler_version=/p' "$1/compiler/version.info" >"$2/version.info"
