#!/usr/bin/env bash
# Runs .github/surface-accepted.sh on made-up histories of a pull request, with a stand-in for gh.
set -euo pipefail

need_apt jq

script="$PWD/.github/surface-accepted.sh"
work="$(mktemp -d)"
trap 'rm -rf "$work"' EXIT
cd "$work"

commit() { git -c user.name=test -c user.email=test@example.com -c commit.gpgsign=false commit -q --allow-empty -m "$1" && git rev-parse HEAD; }
git init -q .
first="$(commit first)" second="$(commit second)" third="$(commit third)"

# Each item is a page of its own, as with --paginate.
gh() {
	case "$*" in
	*pulls/7) jq -n --arg labels "$labels" '{created_at: "2026-01-01T10:00:00Z", head: {ref: "topic", repo: {id: 1}}, labels: ($labels / " " | map({name: .}))}' ;;
	*issues/7/events) jq -n --arg all "$events" '$all / " " | .[] / "," | [{event: .[0], label: {name: .[1]}, created_at: "2026-01-01T\(.[2])Z"}]' ;;
	*actions/runs*branch=topic) jq -n --arg all "$runs" '$all / " " | reverse | .[] / "," | {workflow_runs: [{created_at: "2026-01-01T\(.[0])Z", head_sha: .[1], head_repository: {id: (.[2] // "1" | tonumber)}}]}' ;;
	*) return 1 ;;
	esac
}
export -f gh
export GITHUB_REPOSITORY=owner/project PULL_REQUEST=7 labels events runs
accepts() { diff <(printf %s "$1") <(bash "$script"); }

runs="09:00:00,$third 10:00:05,$first 11:00:00,$second 11:30:00,$third,2 12:00:00,$third"
labels="bug" events="labeled,accept-widening,10:30:00 unlabeled,accept-widening,10:31:00"
expect "a label that was removed accepts nothing" accepts ""

labels="accept-widening" events="labeled,accept-widening,10:30:00"
expect "a label stays with its commit through later pushes" accepts "widening@$first "

labels="accept-widening accept-breaking" events="$events labeled,accept-breaking,10:40:00 labeled,accept-widening,11:45:00"
expect "a label that is given again moves, and another fork's branch of that name does not count" accepts "widening@$second breaking@$first "

events="$events base_ref_changed,,11:40:00"
expect "a change of the base voids the labels that came before it" accepts "widening@$second "

labels="accept-widening" events="labeled,accept-widening,10:00:01"
expect "a label that came with the pull request holds for its first commit" accepts "widening@$first "

runs="12:00:00,$third"
expect "a label whose run is gone accepts nothing" accepts ""

events=""
expect "a label without a time accepts nothing" accepts ""
