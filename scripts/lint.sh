#!/bin/bash
# Checks all code, tests too. With --format it rewrites the layout instead.
# javac's own lint runs whenever Java is compiled.
set -euo pipefail

cd "$(dirname "$0")/.."
mapfile -t laid_out < <(find include src python proto shim examples tests bench -regex '.*\.\(h\|cc\|proto\|java\)')
mapfile -t scripts < <(find .ci/run scripts tests bench -name run -o -name '*.sh')

if [[ ${1:-} == --format ]]; then
  clang-format-16 -i "${laid_out[@]}"
  build/venv/bin/ruff format -q
  exit
fi

clang-format-16 --dry-run -Werror "${laid_out[@]}"
shellcheck "${scripts[@]}"
build/venv/bin/ruff format -q --check
build/venv/bin/ruff check -q
build/venv/bin/mypy --no-error-summary
# Two files have settings of their own, and so are in no unity file.
find build/CMakeFiles build/examples build/tests src \
  \( -name 'unity_*.cxx' -o -name simd.cc -o -name child.cc \) -print0 |
  xargs -0 -n 1 -P "$(nproc)" clang-tidy-16 -p build --quiet --config-file=.clang-tidy \
    --extra-arg=-fno-caret-diagnostics
echo "The linters found nothing."
