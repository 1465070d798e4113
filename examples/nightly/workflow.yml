# nightly.sh as a GitHub workflow of SPIRV-Tools, on a runner where spirv-sieve is installed and
# nightly.sh is on PATH. Untried: the tests run nightly.sh, but cannot run GitHub Actions.
name: spirv-sieve
on:
  schedule:
    - cron: "17 2 * * *"
jobs:
  fuzz:
    runs-on: self-hosted
    permissions:
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - run: |
          python3 utils/git-sync-deps
          cmake -B build -G Ninja -DCMAKE_BUILD_TYPE=Debug -DCMAKE_CXX_FLAGS=-O1
          cmake --build build --target spirv-opt
      - uses: actions/cache/restore@v4
        with:
          path: sieve-state/baseline
          key: sieve-${{ github.run_id }}
          restore-keys: sieve-
      - run: nightly.sh sieve-state -t build/tools/spirv-opt --time 1h
      - if: always()
        uses: actions/cache/save@v4
        with:
          path: sieve-state/baseline
          key: sieve-${{ github.run_id }}
      - if: always()
        uses: actions/upload-artifact@v4
        with:
          name: spirv-sieve
          path: sieve-state
      - if: always()
        uses: github/codeql-action/upload-sarif@v3
        with:
          sarif_file: sieve-state/report.sarif
