#!/bin/bash
# Fetches DuckDB's own build of its library, and the headers of the same release, into a folder.
# Its C++ API changes between releases, so the two are pinned together.
# Usage: fetch-duckdb.sh FOLDER
set -euo pipefail

version=2.0.0
library=duckdb-node-bindings-linux-x64-$version-r.1.tgz
source=duckdb-$version.tar.gz

scripts=$(dirname "$0")
command -v npm >/dev/null || "$scripts/install-packages.sh" npm
"$scripts/install-packages.sh" test
rm -rf "$1"
mkdir -p "$1/fetched"
cd "$1/fetched"

npm pack --silent "@duckdb/node-bindings-linux-x64@$version-r.1" >/dev/null
python3 -m venv pip
# pip runs a source package's build files to learn its name, but only once the hash has matched.
echo "duckdb==$version --hash=sha256:09de511ef0dc76a5213e8d3d87a8b89bb4d3e8a6fe73a9f60dc001269946b44f" >wanted
pip/bin/pip download -q --no-deps --no-binary duckdb --require-hashes -r wanted
sha256sum --check --quiet <<<"2f9b6e86ad150db10be37ba9488840ef80d13e5bc19cc9c38a67f0969ef3e556  $library"

tar -xf "$library" -C .. --strip-components=1 package/libduckdb.so package/LICENSE
tar -xf "$source" -C .. --strip-components=4 "duckdb-$version/external/duckdb/src/include"
# TPC-H's queries are for the tests and the benchmark.
tar -xf "$source" -C .. --strip-components=6 "duckdb-$version/external/duckdb/extension/tpch/dbgen/queries"
cd ..
rm -r fetched
