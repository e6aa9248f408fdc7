# Grades the submissions that are committed to this repository. docs/ci.md has the steps.
name: Grade
on:
  push:
    paths: ["submissions/**"]
  workflow_dispatch:
    inputs:
      submissions:
        description: A folder, a zip or one file in this repository
        default: submissions
permissions:
  contents: read

jobs:
  grade:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    steps:
      - name: Refuse to publish grades
        env:
          PRIVATE: ${{ github.event.repository.private }}
        run: |
          if [ "$PRIVATE" != true ]; then
            echo "::error::This repository is public, so anyone could read the grades. Make it private."
            exit 2
          fi
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          persist-credentials: false
      - uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
        with:
          python-version: "3.13"
      - name: Install hingekit
        run: |
          uv venv --quiet
          uv pip install --quiet --python .venv -c constraints.txt -e .
      - name: Grade
        env:
          SUBMISSIONS: ${{ inputs.submissions || 'submissions' }}
        run: >-
          .venv/bin/hingekit grade --out results --junit results/junit.xml
          --summary "$GITHUB_STEP_SUMMARY" -- "$SUBMISSIONS"
      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        if: ${{ !cancelled() }}
        with:
          name: results
          path: results/
          retention-days: 30
