#!/usr/bin/env bash
# Prints what a pull request's labels accept, as make surface-diff takes it in ACCEPT: "widening@COMMIT breaking@COMMIT".
# The commit is the head of the last workflow run that began before the label was given.
# Both times are GitHub's own, and nothing is stored, so this also holds for a fork and for labels that are given together.
set -euo pipefail

repository="repos/$GITHUB_REPOSITORY"
pull=$(gh api "$repository/pulls/$PULL_REQUEST")

for class in widening breaking; do
	label="accept-$class"
	jq -e --arg name "$label" 'any(.labels[]; .name == $name)' <<<"$pull" >/dev/null || continue
	# Against another base, the same commit has other changes.
	given=$(gh api --paginate "$repository/issues/$PULL_REQUEST/events" |
		jq -rs --arg name "$label" '
			[.[][] | select(.event == "labeled" and .label.name == $name or .event == "base_ref_changed")] | max_by(.created_at)
			| select(.event == "labeled") | .created_at')
	# A label that came with the pull request precedes its first run by some seconds.
	commit=$(gh api --paginate --method GET "$repository/actions/runs" -f event=pull_request -f branch="$(jq -r .head.ref <<<"$pull")" |
		jq -rs --argjson pull "$pull" --arg given "$given" '
			[.[].workflow_runs[] | select(.head_repository.id == $pull.head.repo.id and .created_at >= $pull.created_at)] | sort_by(.created_at)
			| (map(select(.created_at < $given)) | last)
				// (map(select($given != "" and (.created_at | fromdate) <= ($given | fromdate) + 60)) | first)
			| .head_sha // empty')
	# A force push may have taken the commit off the branch.
	if [ -n "$commit" ] && { git cat-file -e "$commit^{commit}" 2>/dev/null || git -c credential.helper='!gh auth git-credential' fetch --quiet origin "$commit"; }; then
		printf '%s ' "$class@$commit"
	else
		echo "The commit for which $label was given is unknown, or the base has changed since. Remove the label, and give it again." >&2
	fi
done
