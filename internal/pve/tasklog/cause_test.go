package tasklog

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

// sample is a log with the line that gives its cause, and words of its remedy.
type sample struct {
	name, cause, remedy string
	log                 []string
}

func readSamples(t testing.TB, path string) []sample {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	var samples []sample
	for _, part := range strings.Split(strings.ReplaceAll(string(text), "\r\n", "\n"), "\n== ")[1:] {
		lines := strings.Split(strings.TrimSpace(part), "\n")
		s := sample{name: lines[0], cause: Vanished}
		for _, text := range lines[1:] {
			if remedy, found := strings.CutPrefix(text, "remedy: "); found {
				s.remedy = remedy
				continue
			}
			text, marked := strings.CutPrefix(text, "> ")
			if s.log = append(s.log, text); marked {
				s.cause = text
			}
		}
		samples = append(samples, s)
	}
	return samples
}

func TestTheCauseIsFoundByTheOrderOfTheLog(t *testing.T) {
	for _, s := range readSamples(t, "testdata/failures.txt") {
		t.Run(s.name, func(t *testing.T) {
			got := Diagnose(verdictOf(parseAll(s.log)), s.log)
			if got.Cause == "" || !strings.HasSuffix(s.cause, got.Cause) {
				t.Errorf("the cause is %q, want %q", got.Cause, s.cause)
			}
			if !strings.Contains(got.Remedy, s.remedy) || s.remedy == "" && got.Remedy != "" {
				t.Errorf("the remedy is %q, want %q", got.Remedy, s.remedy)
			}
			if excerpt := Excerpt(s.log); s.cause != Vanished && !slices.Contains(excerpt, s.cause) {
				t.Errorf("the excerpt lacks the cause: %q", excerpt)
			}
		})
	}
}

func TestAnExcerptOfManyErrorsKeepsTheCause(t *testing.T) {
	var log []string
	for _, disk := range strings.Split("abcdefghijklmnopqrstuvwxyz", "") {
		log = append(log, "WARN: disk "+disk+" is slow")
	}
	log = slices.Insert(log, 13, "the tape robot is asleep")
	excerpt := Excerpt(append(log, "TASK ERROR: command 'robot' failed: exit code 1"))
	if len(excerpt) > firstLines+lastLines+1 || !slices.Contains(excerpt, "the tape robot is asleep") {
		t.Errorf("the excerpt is %q", excerpt)
	}
}

func TestALongLineKeepsItsReason(t *testing.T) {
	options := strings.Repeat("--option value ", 40)
	for line, want := range map[string]string{
		"start failed: command '/usr/bin/kvm -id 410 " + options + "--password hunter2' failed: got timeout": "start failed: command '/usr/bin/kvm -id 410 …' failed: got timeout",
		"exec of swtpm " + options + "failed: No such file":                                                  "exec of swtpm " + options[:162] + "… failed: No such file",
		"kvm: -drive " + strings.Repeat("option=value,", 40) + ": Image is not in qcow2 format":              "kvm: -drive …: Image is not in qcow2 format",
	} {
		if got := Shorten(line, 200); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func FuzzDiagnose(f *testing.F) {
	for _, s := range readSamples(f, "testdata/failures.txt") {
		f.Add(verdictOf(parseAll(s.log)), strings.Join(s.log, "\n"))
	}
	f.Fuzz(func(t *testing.T, verdict, text string) {
		log := strings.Split(text, "\n")
		cause := Diagnose(verdict, log).Cause
		if !strings.Contains(cause, "…") && !strings.Contains(verdict+text, cause) {
			t.Errorf("the cause %q is in neither the verdict nor the log", cause)
		}
		if excerpt := Excerpt(log); len(excerpt) > firstLines+lastLines+1 {
			t.Errorf("the excerpt has %d lines", len(excerpt))
		}
	})
}

// The recordings come from Proxmox's own code. Where the exit status is not the cause, the labels give words of the line that is; they are model-labelled.
func TestRecordedLogsGiveTheirCauses(t *testing.T) {
	dir := os.Getenv("PVE_REFERENCE_DIR")
	if dir == "" {
		t.Skip("PVE_REFERENCE_DIR is not set")
	}
	recordings, err := os.ReadFile(filepath.Join(dir, "cluster-9.jsonl"))
	if err != nil {
		t.Fatal(err)
	}
	labels := map[string]string{
		"vzdump:111": "No space left", "vzdump:": "is locked", "vzdump:114": "Permission denied", "download:b.iso": "404",
		"qmigrate:120": "Connection refused", "qmigrate:104": "local cdrom", "qmigrate:102": "with-local-disks",
		"hastart:106": "in error state", "hastop:106": "in error state", "vzrestore:303": "skipping custom",
	}
	logs := 0
	for recording := range strings.Lines(string(recordings)) {
		target := gjson.Get(recording, "request.target").Str
		if !strings.Contains(target, ":/log") {
			continue
		}
		logs++
		var log []string
		for _, text := range gjson.Get(gjson.Get(recording, "response.body").Str, "data.#.t").Array() {
			log = append(log, text.Str)
		}
		task, verdict := strings.Join(strings.Split(target, ":")[5:7], ":"), verdictOf(parseAll(log))
		got := Diagnose(verdict, log)
		switch label := labels[task]; {
		case verdict == "OK":
			if got != (Diagnosis{}) {
				t.Errorf("%s ended OK, and has the cause %q", task, got.Cause)
			}
		case label == "" && got.Cause != verdict, !strings.Contains(got.Cause, label):
			t.Errorf("%s ended in %q, and has the cause %q", task, verdict, got.Cause)
		}
	}
	if logs < 78 {
		t.Errorf("only %d logs were found", logs)
	}
}

func BenchmarkTheLongestLog(b *testing.B) {
	var log []string
	for i := range 20000 {
		log = append(log, fmt.Sprintf("2026-03-02 08:00:01 drive-scsi0: transferred %d MiB of 500.0 GiB (2.50%%) in 1m 42s", i),
			fmt.Sprintf("tar: ./srv/%s.jpg: Cannot write: No space left on device", strconv.FormatInt(int64(i)*7919, 36)))
	}
	for b.Loop() {
		Diagnose("command 'robot' failed: exit code 1", log)
		Excerpt(log)
	}
}
