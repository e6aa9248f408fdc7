# The kit's own tests.
name: Test
on:
  push:
    branches: [main]
    paths-ignore: ["submissions/**"]
  pull_request:
permissions:
  contents: read

jobs:
  linux:
    runs-on: ubuntu-24.04
    timeout-minutes: 30
    strategy:
      fail-fast: false
      matrix:
        python: ["3.11", "3.15"]
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      - name: Install the tools
        env:
          VERSION: ${{ matrix.python }}
        run: |
          uv python install "$VERSION" 3.10  # the tests need Gradescope's Python too
          echo "PYTHON=$(uv python find "$VERSION")" >>"$GITHUB_ENV"
          go install github.com/rhysd/actionlint/cmd/actionlint@v1.7.12
          echo "$(go env GOPATH)/bin" >>"$GITHUB_PATH"
      - name: Tests, lint and types
        run: .ci/run

  macos:
    runs-on: macos-latest
    timeout-minutes: 15
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      - name: Grade the sample class, confined
        run: |
          uv python install 3.13
          make grade PYTHON="$(uv python find 3.13)"
          grep -q '^correct-file,graded,100,' results/grades.csv
          grep -q '^untouched,graded,0,' results/grades.csv

  windows:
    runs-on: windows-latest
    timeout-minutes: 15
    defaults:
      run:
        shell: bash
        working-directory: assignment
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
        with:
          python-version: "3.13"
      - name: The self-check fails the stubs and passes the reference
        run: |
          check() { uv run --quiet --no-project --with-requirements requirements.txt python -m pytest; }
          if check >stubs.log; then exit 1; fi
          grep '0 of 10 functions pass' stubs.log
          cp ../solutions/svm.py svm.py
          check
