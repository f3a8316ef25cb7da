# Publishes each dataset in hub_scripts/releases.toml whose version is not yet on the Hub.
# Its settings on GitHub:
# - the secret HF_TOKEN, in the environment `release`, with write access;
# - HF_ORG, the owner on the Hub;
# - RELEASE_RUNNER, the label of a self-hosted runner with Debian or Ubuntu and sudo, or with
#   WordNet in WNSEARCHDIR;
# - RELEASE_PROFILE, which is quick if the runner has no GPU.
name: Release

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

# One release at a time, and none stopped halfway.
concurrency:
  group: release
  cancel-in-progress: false

jobs:
  release:
    # GitHub stops a job on its own runners after six hours.
    runs-on: [self-hosted, "${{ vars.RELEASE_RUNNER || 'gpu' }}"]
    environment: release
    timeout-minutes: 2880
    env:
      ORG: ${{ vars.HF_ORG || 'logicgen' }}
      PROFILE: ${{ vars.RELEASE_PROFILE || 'paper' }}
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
      - name: Install WordNet, unless the runner has it
        run: |
          if [ ! -d "${WNSEARCHDIR:-/usr/share/wordnet}" ]; then
            sudo apt-get update && sudo apt-get install --yes wordnet-base
          fi
      - name: Install, apart from what earlier jobs left on the runner
        run: |
          python -m venv "$RUNNER_TEMP/venv"
          if [ "$PROFILE" != paper ]; then
            "$RUNNER_TEMP/venv/bin/pip" install "torch<3" --index-url https://download.pytorch.org/whl/cpu
          fi
          "$RUNNER_TEMP/venv/bin/pip" install ".[audit,baselines]"
          echo "$RUNNER_TEMP/venv/bin" >> "$GITHUB_PATH"
      - name: Check that the paper's profile has a GPU
        if: env.PROFILE == 'paper'
        run: |
          python -c 'import sys, torch; torch.cuda.is_available() or sys.exit(
              "This runner has no GPU. Set the variable RELEASE_RUNNER, or RELEASE_PROFILE.")'
      - name: Rebuild every dataset, before any is published
        run: python hub_scripts/regenerate.py
      - name: Audit, validate and publish
        env:
          HF_TOKEN: ${{ secrets.HF_TOKEN }}
        run: python hub_scripts/release.py --org "$ORG" --profile "$PROFILE"
      - name: Keep the reports
        if: always()
        uses: actions/upload-artifact@v7
        with:
          name: reports-${{ github.run_attempt }}
          path: |
            data/releases/*/audit.json
            data/releases/*/validation.json
          if-no-files-found: ignore
