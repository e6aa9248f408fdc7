#!/usr/bin/env bash
# Gradescope runs this once, to build its image.
set -euo pipefail
cd "$(dirname "$0")/.."

# The image's own Python is too old. uv finds or fetches the version that this zip was made with.
python3 -m pip install --quiet --target hingekit/uv -c source/constraints.txt uv
hingekit/uv/bin/uv venv --clear --python "$(cat source/.python-version)" hingekit/venv
hingekit/uv/bin/uv pip install --python hingekit/venv -c source/constraints.txt -e ./source

XDG_CACHE_HOME=$PWD/hingekit/cache hingekit/venv/bin/python -P -m autograder.gradescope.results --rehearse
