name: CI

on:
  push:
    branches: [main]
  pull_request:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 80
    steps:
      - uses: actions/checkout@v5
        with:
          # The checks of compatibility read the last release from the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          # The root go.mod names the Go that Traefik interprets, which is too old for the tests.
          go-version-file: test/go.mod
          cache-dependency-path: "**/go.sum"
      - uses: actions/cache@v4
        with:
          path: .programs
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('tools/cmd/programs/pins.go') }}
      - name: Allow user namespaces, in which the tests give Traefik a pod's files
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - run: .ci/run
      - run: make test-source

  cluster:
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v5
        with:
          # The upgrades start from each release in the history.
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: test/go.mod
          cache-dependency-path: "**/go.sum"
      - name: Start a cluster
        run: go run sigs.k8s.io/kind@v0.33.0 create cluster --kubeconfig "$RUNNER_TEMP/kubeconfig" --wait 3m
      - run: make test-cluster KUBECONFIG="$RUNNER_TEMP/kubeconfig"
