package pve

import (
	"slices"
	"strings"
	"testing"
	"time"
)

const testUPID = "UPID:pve-1:00000026:10001D763:6B2DD9F9:qmstart:101:bot@pve!mcp:"

func TestParseUPID(t *testing.T) {
	want := Task{UPID: testUPID, Node: "pve-1", PID: 0x26, ProcessStart: 0x10001D763, Start: time.Unix(0x6B2DD9F9, 0), Type: "qmstart", ID: "101", User: "bot@pve!mcp"}
	if got, err := ParseUPID(testUPID); err != nil || got != want {
		t.Errorf("got %+v", got)
	}
	for old, broken := range map[string]string{"mcp:": "mcp", "pve-1": "..", "101": "1/../2", "00000026": "26", "qmstart": "", "UPID": "OK"} {
		if _, err := ParseUPID(strings.Replace(testUPID, old, broken, 1)); err == nil {
			t.Errorf("accepted %q in place of %q", broken, old)
		}
	}
}

func FuzzParseUPID(f *testing.F) {
	f.Add(testUPID)
	f.Add("UPID:a:0000000a:00000000:00000000:vzdump::root@pam:")
	f.Fuzz(func(t *testing.T, text string) {
		upid, err := ParseUPID(text)
		if err == nil && (!strings.HasPrefix(text, "UPID:"+upid.Node+":") || !strings.HasSuffix(text, ":"+upid.Type+":"+upid.ID+":"+upid.User+":") || strings.Contains(text, "/")) {
			t.Fatalf("%q was read as %+v", text, upid)
		}
	})
}

func TestTheGuestsOfATask(t *testing.T) {
	for task, want := range map[string][]int{
		"qmstart 100": {100}, "vzdump 100": {100}, "vzdump ": nil, "hastart 200": {200}, "hamigrate vm:100": {100}, "vncproxy 100": {100},
		"imgdel 100@local": {100}, "imgdel local": nil, "resize 100": {100},
		"qmmove 100-scsi1>101-scsi2": {100, 101}, "move_volume 200-mp0>201-mp1": {200, 201},
		"cephdestroyosd 100": nil, "srvreload networking": nil, "download 100.iso": nil,
	} {
		kind, id, _ := strings.Cut(task, " ")
		if got := (Task{Type: kind, ID: id}).Guests(); !slices.Equal(got, want) {
			t.Errorf("%s: got %v, want %v", task, got, want)
		}
	}
}

func TestATasksRow(t *testing.T) {
	const upid = "UPID:pve1:00001000:00002000:69000000:qmstart:100:root@pam:"
	for _, test := range []struct {
		row                                TaskRow
		running, succeeded, warned, failed bool
	}{
		{row: TaskRow{}, running: true},
		{row: TaskRow{Status: "RUNNING"}, running: true},
		{row: TaskRow{Status: "OK"}, succeeded: true},
		{row: TaskRow{Status: "OK", End: 1}, succeeded: true},
		{row: TaskRow{Status: "WARNINGS: 2", End: 1}, succeeded: true, warned: true},
		{row: TaskRow{Status: "received interrupt", End: 1}, failed: true},
		{row: TaskRow{End: 1}, failed: true},
	} {
		test.row.UPID = upid
		task, ok := test.row.Task()
		if !ok || task.Node != "pve1" || task.Guest() != 100 || task.Start.Unix() != 0x69000000 ||
			task.Running() != test.running || task.Succeeded() != test.succeeded || task.Warned() != test.warned || task.Failed() != test.failed {
			t.Errorf("%+v: %+v", test, task)
		}
	}
	if _, ok := (TaskRow{UPID: "UPID:pve1"}).Task(); ok {
		t.Error("half an id was read")
	}
}

func TestATasksGuest(t *testing.T) {
	for task, want := range map[Task]int{
		{Type: "qmigrate", ID: "100"}: 100, {Type: "vzdump", ID: "101"}: 101, {Type: "hastart", ID: "100"}: 100, {Type: "resize", ID: "100"}: 100,
		{Type: "qmmove", ID: "100-scsi0>101-scsi1"}: 100, {Type: "vzdump"}: 0, {Type: "cephdestroyosd", ID: "100"}: 0,
	} {
		if got := task.Guest(); got != want {
			t.Errorf("%s %s: %d, want %d", task.Type, task.ID, got, want)
		}
	}
}
