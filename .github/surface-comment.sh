#!/usr/bin/env bash
# Keeps the report in the file $1 as the one surface comment of a pull request.
set -euo pipefail

marker='<!-- surface-diff -->'
issues="repos/$GITHUB_REPOSITORY/issues"
limit=60000 # GitHub takes 65,536 characters.

body="$marker"$'\n'"$(cat "$1")"
if [ "${#body}" -gt "$limit" ]; then
	body="${body:0:limit}"
	body="${body%$'\n'*}"$'\n\n'"Cut short. The [job summary]($GITHUB_SERVER_URL/$GITHUB_REPOSITORY/actions/runs/$GITHUB_RUN_ID) has all of it."
fi

ours=$(gh api --paginate "$issues/$PULL_REQUEST/comments" \
	--jq ".[] | select(.user.login == \"github-actions[bot]\" and (.body | startswith(\"$marker\"))) | .id")
if [ -n "$ours" ]; then
	gh api --silent --method PATCH "$issues/comments/${ours%%$'\n'*}" --raw-field body="$body"
else
	gh api --silent --method POST "$issues/$PULL_REQUEST/comments" --raw-field body="$body"
fi
