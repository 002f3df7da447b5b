#!/bin/bash
# Packs the Python package, as `make python` has compiled it, in build/package. The wheel carries
# every library that it needs but the system's own.
set -euo pipefail

cd "$(dirname "$0")/.."
PATH=$PWD/build/venv/bin:$PATH
stage=build/wheel
rm -rf $stage build/package/*.whl
mkdir -p $stage
cp -r python/harrow $stage
cmake --install build --component python --prefix $stage --strip >/dev/null
SKBUILD_WHEEL_CMAKE=false SKBUILD_WHEEL_PLATLIB=true SKBUILD_WHEEL_PACKAGES=$stage/harrow \
  SKBUILD_SDIST_INCLUDE="$stage/**" pip wheel -q --no-deps --no-build-isolation -w $stage/plain .
auditwheel repair -z 1 -w build/package $stage/plain/*.whl 2>$stage/repair.log || { cat $stage/repair.log >&2; exit 1; }
