package jobs

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
)

// stage is how far a node's turn has come.
type stage string

const (
	// stageBefore has noted nothing about the node yet.
	stageBefore   stage = ""
	stageEmptying stage = "emptying"
	// stageStopping has asked for the shutdown of the guests that cannot move, and stageStarting for their start.
	stageStopping  stage = "stopping"
	stageRebooting stage = "rebooting"
	stageStarting  stage = "starting"
	stageReturning stage = "returning"
)

// rebootTurn is a node that is yet to be done.
type rebootTurn struct {
	node string
	// newAfter lies halfway between the boot that the plan saw and the plan. A later boot is a new one, whatever the clocks' small differences.
	newAfter time.Time
}

func turnOf(node string, uptime time.Duration, now time.Time) rebootTurn {
	return rebootTurn{node, now.Add(-uptime / 2)}
}

func (t rebootTurn) rebooted(uptime time.Duration, now time.Time) bool {
	return now.Add(-uptime).After(t.newAfter)
}

// rebootProgress is what the cluster cannot tell once the job has changed it. Each fact is handed to the caller before the first write that
// would hide it, so that a continuation whose answer was lost can be sent again.
type rebootProgress struct {
	// turns begins with the node in hand.
	turns []rebootTurn
	// done are the nodes that have had their turn, and downed the guests that were shut down, in all turns.
	done   []string
	downed []int
	stage  stage
	// guests ran on the node when its turn began, and inactive are the storages that it did not reach even then.
	guests   []int
	inactive []string
	// left are the guests of HA that have been moved off it.
	left []int
	// ownsFlag says that Ceph's noout was not set when the turn began.
	ownsFlag bool
	// awaited is what the job has been waiting for, and since when.
	awaited string
	since   time.Time
	// written is when the caller was handed this.
	written time.Time
}

func parseRebootProgress(text string) (p rebootProgress, err error) {
	carried, err := parseProgress(text)
	if err != nil {
		return p, err
	}
	for _, word := range carried.words("turns") {
		node, after, _ := strings.Cut(word, "_")
		seconds, err := strconv.ParseInt(after, 10, 64)
		if err != nil || seconds <= 0 || seconds > time.Now().Unix() {
			return p, errBadProgress()
		}
		p.turns = append(p.turns, rebootTurn{node, time.Unix(seconds, 0)})
	}
	p.guests, _ = idsIn(carried.text("guests"))
	p.left, _ = idsIn(carried.text("left"))
	p.downed, _ = idsIn(carried.text("downed"))
	p.written = time.Unix(int64(carried.number("at")), 0)
	p.done, p.stage, p.inactive, p.ownsFlag = carried.words("done"), stage(carried.text("stage")), carried.words("inactive"), carried.text("noout") != ""
	p.awaited, p.since = carried.text("awaited"), time.Unix(int64(carried.number("since")), 0)
	if len(p.turns) == 0 || !slices.Contains([]stage{stageBefore, stageEmptying, stageStopping, stageRebooting, stageStarting, stageReturning}, p.stage) {
		return p, errBadProgress()
	}
	return p, nil
}

func (p rebootProgress) String() string {
	turns := make([]string, len(p.turns))
	for i, turn := range p.turns {
		turns[i] = fmt.Sprint(turn.node, "_", turn.newAfter.Unix())
	}
	carried := progress{}.set("turns", joined(turns, " ")).set("done", joined(p.done, " ")).set("stage", string(p.stage)).
		set("guests", joined(p.guests, " ")).set("inactive", joined(p.inactive, " ")).set("noout", p.ownsFlag).
		set("left", joined(p.left, " ")).set("downed", joined(p.downed, " ")).set("at", time.Now().Unix())
	if p.awaited != "" {
		carried.set("awaited", p.awaited).set("since", p.since.Unix())
	}
	return carried.String()
}

// next ends the turn of the node in hand.
func (p rebootProgress) next() rebootProgress {
	return rebootProgress{turns: p.turns[1:], done: append(p.done, p.turns[0].node), downed: p.downed}
}

func (p rebootProgress) nodesLeft() []string {
	nodes := make([]string, len(p.turns))
	for i, turn := range p.turns {
		nodes[i] = turn.node
	}
	return nodes
}
