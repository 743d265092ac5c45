# Continues the published runs, and puts their report on Pages.
name: Leaderboard

on:
  # Twice a week, since a cache that goes unused for seven days is deleted.
  schedule:
    - cron: "17 3 * * 0,3"
  push:
    branches: [main]
    paths: [leaderboards/full/**]
  workflow_dispatch:

permissions:
  contents: read

concurrency: leaderboard

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    env:
      MVBENCH_DATA: ${{ github.workspace }}/data
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install .
      - if: github.event_name != 'push'
        uses: actions/cache@v4
        with:
          path: data
          key: data-${{ hashFiles('plugins/mvbench_datasets/**.py') }}
          restore-keys: data-
      - uses: actions/cache/restore@v4
        with:
          path: trained
          key: runs-${{ github.run_id }}
          restore-keys: runs-
      - name: Add the runs of earlier weeks to the committed ones
        run: |
          mkdir -p trained
          cp -r leaderboards/full site
          rsync --recursive --ignore-existing trained/ site/runs/
      - name: Train what is missing, for five hours at most
        if: github.event_name != 'push'
        run: |
          # In a new order each time, so that a cell which always times out starves no other.
          mapfile -t datasets < <(mvbench list datasets --json |
            jq --raw-output '.[] | select(.status != "unavailable until fetched").name' | shuf)
          # 1 is a failed cell, which the report shows. The others are the time limit.
          timeout --signal INT --kill-after 5m 5h mvbench run --profile full --out site \
            --timeout 7200 "${datasets[@]/#/--dataset=}" || [[ $? =~ ^(1|124|137)$ ]]
          if mvbench fetch; then
            mvbench study reproduction --profile full --stored --out site
          fi
      - name: Keep only what git does not, so that a withdrawn run leaves the site
        run: |
          rm -r trained
          rsync --recursive --checksum --compare-dest="$PWD/leaderboards/full/runs/" \
            site/runs/ trained/
      - uses: actions/cache/save@v4
        with:
          path: trained
          key: runs-${{ github.run_id }}
      - run: mvbench report --out site
      - uses: actions/upload-pages-artifact@v3
        with:
          path: site

  publish:
    needs: run
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v4
