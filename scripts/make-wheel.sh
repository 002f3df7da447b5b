#!/bin/bash
# Packs the Python package, as `make python` has compiled it, in build/package. The wheel carries
# every library that it needs but the system's own.
set -euo pipefail

cd "$(dirname "$0")/.."
PATH=$PWD/build/venv/bin:$PATH
rm -rf build/wheel build/package/*.whl
pip wheel -q --no-deps --no-build-isolation -C cmake.source-dir=cmake/prebuilt -w build/wheel .
if ! auditwheel repair -z 1 -w build/package build/wheel/*.whl 2>build/wheel/log; then
  cat build/wheel/log >&2
  exit 1
fi
