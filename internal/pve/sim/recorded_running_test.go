package sim

import (
	"maps"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/go-json-experiment/json"
)

// scenes maps lines of the file to what must happen before each one's request. Lines may share a scene.
// A scene that cannot be staged skips its test, with the reason.
type scenes map[int]func(*stage)

// TestRecordedRunningCluster holds the simulator to a cluster with running guests. Those recordings are excerpts,
// so each gets a simulator of its own, and a scene that brings about what it shows.
func TestRecordedRunningCluster(t *testing.T) {
	recordings := readRecordings(t, "cluster-9.jsonl")
	t.Parallel()
	all := scenes{}
	for _, area := range []scenes{powerScenes(), settingsScenes(), agentScenes(), diskScenes(), lifeScenes(), backupScenes(), haScenes(), migrationScenes(), clusterScenes()} {
		for line, scene := range area {
			if all[line] != nil || line > len(recordings) {
				t.Errorf("line %d has a scene too many", line)
			}
			all[line] = scene
		}
	}
	holdEach(t, recordings, func(t *testing.T, line int, rec recording) {
		if all[line] == nil {
			t.Fatal("no scene holds or skips this recording")
		}
		s := newStage(t, recordings, line)
		all[line](s)
		if strings.Contains(rec.Request.Target, "/log?") {
			s.holdTaskLog(rec)
		} else {
			compareReplies(t, rec, unmeasured(rec, rec.Response), unmeasured(rec, s.resend(rec)))
		}
	})
}

// resend sends a recorded request with the simulator's own ticket, digest, task and process in it.
func (s *stage) resend(rec recording) wireReply {
	request := &rec.Request
	request.Headers = maps.Clone(request.Headers)
	if request.Headers["Cookie"] != "" {
		request.Headers["Cookie"] = s.as(rootUser).header.Get("Cookie")
	}
	if upid := recordedUPID(rec); upid != "" {
		request.Target = regexp.MustCompile(`UPID:[^/]+`).ReplaceAllLiteralString(request.Target, url.PathEscape(s.taskLike(upid).UPID))
	}
	if guest := regexp.MustCompile(`/qemu/(\d+)/config`).FindStringSubmatch(request.Target); guest != nil && request.Method != http.MethodGet {
		id, _ := strconv.Atoi(guest[1])
		request.Body = regexp.MustCompile(`digest=\w+`).ReplaceAllLiteralString(request.Body, "digest="+s.Guest(id).digest())
	}
	if s.agentPID != "" {
		request.Target = regexp.MustCompile(`pid=\d+`).ReplaceAllLiteralString(request.Target, "pid="+s.agentPID)
	}
	return (&replay{client: s.admin}).exchange(s.t, rec, 1)
}

// recordedUPID is the task in a request's path, if any.
func recordedUPID(rec recording) string {
	upid, _ := url.PathUnescape(regexp.MustCompile(`UPID:[^/]+`).FindString(rec.Request.Target))
	return upid
}

// taskLike finds the simulator's newest task with the node, type, id and user of a recorded one.
func (s *stage) taskLike(upid string) Task {
	s.t.Helper()
	var others []string
	for _, task := range slices.Backward(s.Tasks()) {
		if steady("", task.UPID) == steady("", upid) {
			return task
		}
		others = append(others, task.UPID)
	}
	s.t.Fatalf("no task is like %s among %v", upid, others)
	return Task{}
}

// unmeasured replaces by their types the values that a running system measures, and those that tell its software's build.
func unmeasured(rec recording, reply wireReply) wireReply {
	keys := "cpu mem memhost disk netin netout diskread diskwrite timestamp next-run next_sync last_try duration running-qemu running-machine kernel-release kernel-version"
	if strings.Contains(rec.Request.Target, "/file-read") { // the recorded count is one short of the recorded content
		keys = "bytes-read"
	}
	var blank func(key string, value any, counters bool) any
	blank = func(key string, value any, counters bool) any {
		switch value := value.(type) {
		case object:
			if key == "proxmox-support" { // Proxmox's patches to QEMU were stand-ins
				return "object"
			}
			for name, member := range value {
				value[name] = blank(name, member, counters || oneOf(key, "blockstat statistics"))
			}
		case []any:
			for i, item := range value {
				value[i] = blank("", item, counters)
			}
		case float64:
			if counters || oneOf(key, keys) || strings.HasPrefix(key, "pressure") {
				return "number"
			}
		case string:
			if oneOf(key, keys) {
				return "text"
			}
			return generatedText().ReplaceAllLiteralString(value, "…")
		}
		return value
	}
	reply.StatusLine = generatedText().ReplaceAllLiteralString(reply.StatusLine, "…")
	var body any
	if json.Unmarshal([]byte(reply.Body), &body) == nil {
		encoded, _ := encode(blank("", body, false)) // what was decoded encodes
		reply.Body = string(encoded)
	}
	return reply
}

// generatedText matches a UUID, a MAC address, a VM's origin, the number in a temporary file's name, and a date in words.
var generatedText = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}|BC:24:11(:..){3}|creation-qemu=[\d.]+,ctime=\d+|tmp\.?\d+|\w{3} \w{3} [ \d]\d [\d:]{8} \d{4}`)
})
