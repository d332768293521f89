name: CI

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      matrix:
        debian: ["12", "13"]
    container:
      image: debian:${{ matrix.debian }}
      # BPF, perf events, and the namespaces and mounts that the tests make.
      options: --privileged
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: git config --global safe.directory "$PWD"
      - run: .ci/run

  package:
    runs-on: ubuntu-latest
    container: debian:12
    steps:
      - run: apt-get update && apt-get install -y --no-install-recommends ca-certificates git
      - uses: actions/checkout@v4
      - run: scripts/package && scripts/package arm64
      - uses: actions/upload-artifact@v4
        with:
          name: packages
          path: build/packages
