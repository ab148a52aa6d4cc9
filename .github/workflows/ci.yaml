name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  all-checks:
    runs-on: ubuntu-latest
    timeout-minutes: 90
    container: # Debian 12, as root, with the newest Python. Debian's own is the oldest.
      image: python:3.13-bookworm
      options: --init
    env:
      PIP_EXTRA_INDEX_URL: https://download.pytorch.org/whl/cpu # four CUDA builds would fill the disk
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # a test looks up the commit of each published score
      - run: git config --global --add safe.directory '*'
      - run: apt-get update -qq && apt-get install -y -qq python3.11-venv
      - run: .ci/run
