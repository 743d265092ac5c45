# Puts the published runs' report and the manual on Pages, and below next/ the runs that it
# trains. In the repository's settings, Pages → Source must be "GitHub Actions".
name: Leaderboard

on:
  schedule:
    - cron: "17 3 * * 0,3"
  push:
    branches: [main]
    paths: [leaderboards/published/**, docs/**, mkdocs.yml]
  workflow_dispatch:

permissions:
  contents: read

concurrency: leaderboard

jobs:
  run:
    runs-on: ubuntu-latest
    timeout-minutes: 350
    permissions:
      contents: write
    env:
      MVBENCH_DATA: ${{ github.workspace }}/data
      # Holds the runs that were trained here.
      BRANCH: leaderboard-runs
    steps:
      - uses: actions/checkout@v6
        with:
          # Only the two steps that talk to GitHub get the token.
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
          cache: pip
      - run: pip install -r .ci/torch-cpu.txt --editable '.[docs,embed,r]'
      - uses: actions/cache@v5
        with:
          path: data
          key: data-${{ hashFiles('plugins/mvbench_datasets/**.py') }}
          restore-keys: data-
      - name: Fetch the runs of earlier weeks
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          gh auth setup-git
          git init --quiet --initial-branch "$BRANCH" kept
          git -C kept remote add origin "$(git remote get-url origin)"
          earlier=$(git ls-remote --heads origin "$BRANCH")
          if [[ $earlier ]]; then git -C kept pull --quiet --depth 1 origin "$BRANCH"; fi
      - name: Train what is missing, for five hours at most
        if: github.event_name != 'push'
        run: |
          rows=$(jq -r 'keys[] | "--method=\(.)@tuned"' mvbench/store/tuned.json)
          # 1 is a failed run, which the board shows; 124 and 137 are the time limit.
          # shellcheck disable=SC2086
          timeout --signal INT --kill-after 5m 5h mvbench run --profile full --collection test-2 \
            --timeout 600 --no-published --out kept $rows || [[ $? =~ ^(1|124|137)$ ]]
      - name: Keep it on the branch
        if: ${{ !cancelled() && hashFiles('kept/data.json') != '' }}
        env:
          GH_TOKEN: ${{ github.token }}
        working-directory: kept
        run: |
          git add --all runs data.json
          if ! git diff --cached --quiet; then
            git -c user.name='github-actions[bot]' \
              -c user.email='41898282+github-actions[bot]@users.noreply.github.com' \
              commit --quiet --message "Keep the runs of workflow run $GITHUB_RUN_ID"
            git push --quiet origin "$BRANCH"
          fi
      - name: Build the site
        run: |
          .ci/site site
          if [[ -d kept/runs ]]; then
            mkdir site/next
            cp -r kept/runs kept/data.json site/next
            mvbench report --out site/next --no-published
          fi
      - uses: actions/upload-pages-artifact@v5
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
        uses: actions/deploy-pages@v5
