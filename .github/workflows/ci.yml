name: CI

on:
  push:
    branches: [main]
  pull_request:
    # A label can accept a surface change, so a change of labels runs the checks again, as does an edit, which may change the base.
    types: [opened, synchronize, reopened, edited, labeled, unlabeled]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  checks:
    name: Tests, lint and generated files
    runs-on: ubuntu-latest
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Fail on stale generated files
        run: make check-generated
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - run: .ci/run

  surface:
    name: Surface diff
    if: github.event_name == 'pull_request'
    runs-on: ubuntu-latest
    timeout-minutes: 10
    permissions:
      actions: read
      contents: read
      pull-requests: write
    steps:
      # This checks out the pull request merged into its base branch, which is thus HEAD^1.
      # The history tells what the pull request held when it was labelled.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
          persist-credentials: false
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - name: Find the commits for which the labels were given
        id: labels
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: |
          accept="$(bash .github/surface-accepted.sh)"
          echo "accept=$accept" >> "$GITHUB_OUTPUT"
      - name: Fail on widening or breaking changes that no label accepts
        env:
          ACCEPT: ${{ steps.labels.outputs.accept }}
        run: make --silent surface-diff BASE=HEAD^1 FORMAT=markdown > "$RUNNER_TEMP/surface.md"
      - name: Write the job summary
        if: ${{ !cancelled() }}
        run: |
          report="$RUNNER_TEMP/surface.md"
          [ -s "$report" ] || echo "The surface could not be compared; see the job's log." > "$report"
          printf '\n%s\n' "The labels accept-widening and accept-breaking accept the changes that are there when they are given. For later ones, remove the label and give it again." >> "$report"
          cat "$report" >> "$GITHUB_STEP_SUMMARY"
      # The token of a fork or of Dependabot cannot comment; there the job summary has the diff.
      - name: Update the pull request's comment
        if: ${{ !cancelled() && github.event.pull_request.head.repo.full_name == github.repository && github.actor != 'dependabot[bot]' }}
        env:
          GH_TOKEN: ${{ github.token }}
          PULL_REQUEST: ${{ github.event.pull_request.number }}
        run: bash .github/surface-comment.sh "$RUNNER_TEMP/surface.md"
