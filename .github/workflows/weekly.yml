name: Weekly

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  newest:
    name: Traefik's newest release and chart
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: test/go.mod
          cache-dependency-path: "**/go.sum"
      - uses: actions/cache@v4
        with:
          path: .programs
          key: programs-${{ runner.os }}-${{ runner.arch }}-${{ hashFiles('tools/cmd/programs/pins.go') }}
      - name: Allow user namespaces, in which the tests give Traefik a pod's files
        run: sudo sysctl -w kernel.apparmor_restrict_unprivileged_userns=0
      - name: Fetch them
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          helm=$(go run -C tools ./cmd/programs helm)
          cd "$RUNNER_TEMP"
          # The release marked latest may be a patch of an older line.
          tag=$(gh release list --repo traefik/traefik --exclude-pre-releases --json tagName --jq '.[].tagName' | sort --version-sort | tail -1)
          gh release download "$tag" --repo traefik/traefik --pattern '*_linux_amd64.tar.gz' --pattern '*_checksums.txt'
          sha256sum --check --ignore-missing traefik_*_checksums.txt
          mkdir release
          tar -xzf traefik_*_linux_amd64.tar.gz -C release traefik
          "$helm" pull traefik --repo https://traefik.github.io/charts --untar --untardir chart
          echo "TRAEFIK_BIN=$RUNNER_TEMP/release/traefik" >> "$GITHUB_ENV"
      - run: .ci/run
      - run: make test-routes ROUNDS=30 SEED="$GITHUB_RUN_NUMBER"
        if: ${{ !cancelled() }}
      - run: make test-chart CHART="$RUNNER_TEMP/chart/traefik"
        if: ${{ !cancelled() }}
