# Checks your method, and puts it among the published runs. Set METHOD and PACKAGE below, and
# set the repository variable MVBENCH_REPOSITORY to the owner/name of mvbench on GitHub.
name: Benchmark

on: [push, workflow_dispatch]

permissions:
  contents: read

jobs:
  benchmark:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    env:
      METHOD: example-stacked
      PACKAGE: mvbench-example
      MVBENCH_DATA: ${{ github.workspace }}/data
    steps:
      - if: vars.MVBENCH_REPOSITORY == ''
        run: echo "::error::Set the repository variable MVBENCH_REPOSITORY." && exit 1
      - uses: actions/checkout@v4
        with:
          path: plugin
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.MVBENCH_REPOSITORY }}
          path: suite
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
      - run: pip install ./suite ./plugin
      - uses: actions/cache@v4
        with:
          path: data
          key: data-${{ hashFiles('suite/plugins/mvbench_datasets/**.py') }}
          restore-keys: data-
      - run: mvbench check "$METHOD"
      - name: Run a whole block of datasets, which gives a rank
        run: >-
          mvbench run --profile full --out suite/leaderboards/full -m "$METHOD"
          -d 3sources -d bbcsport -d ngs -d citeseer -d handwritten -d msrc-v1 -d 100leaves
          -d scene-15 -d landuse-21
      - name: Write the report without the plugin's own metrics, as a submission must
        run: |
          pip show --quiet "$PACKAGE"
          pip uninstall --yes "$PACKAGE"
          mvbench report --out suite/leaderboards/full --strict
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: leaderboard
          path: suite/leaderboards/full
