// Command bench drives the built server over stdio, in turn with its baselines, and prints each goal
// with what it measured. docs/performance.md explains the method. It reads memory from /proc, so it needs Linux.
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"regexp"
	"time"
)

// bench holds the programs under test, and the clusters that they talk to.
type bench struct {
	server, baseline string
	// delay is each request's, in the jobs and the estate.
	delay     time.Duration
	few, many *cluster
	report    report
}

const (
	fewGuests  = 1_000
	manyGuests = 10_000
)

func main() {
	log.SetFlags(0)
	server := flag.String("server", "bin/proxmox-mcp", "the binary to measure")
	baseline := flag.String("baseline", "bin/onetool", "the one-tool server")
	only := flag.String("only", "", "a pattern for the parts to run: start, status, page, scale, size, burst, fence, jobs, long, estate, pbs")
	delay := flag.Duration("delay", 200*time.Millisecond, "how long the cluster takes for each request of the jobs and the estate")
	guests := flag.Int(serveFlag, 0, "serve a cluster of this many guests until the input ends, and measure nothing")
	flag.Parse()

	var err error
	if *guests > 0 {
		err = serveCluster(*guests)
	} else {
		err = (&bench{server: *server, baseline: *baseline, delay: *delay}).run(*only)
	}
	if err != nil {
		log.Fatal("bench: ", err)
	}
}

func (b *bench) run(only string) error {
	chosen, err := regexp.Compile(only)
	if err != nil {
		return err
	}
	if b.few, err = startCluster(fewGuests); err != nil {
		return err
	}
	defer b.few.stop()
	if b.many, err = startCluster(manyGuests); err != nil {
		return err
	}
	defer b.many.stop()

	fmt.Printf("%s\n\n", describeMachine())
	for _, part := range []struct {
		name    string
		measure func() error
	}{
		{"start", b.startUp}, {"status", b.status}, {"page", b.firstPage}, {"scale", b.scale}, {"size", b.sizes}, {"burst", b.burst},
		{"fence", b.fencedDryRun}, {"jobs", b.jobs}, {"long", b.longJobs}, {"estate", b.estate}, {"pbs", b.backupServer},
	} {
		if !chosen.MatchString(part.name) {
			continue
		}
		if err := part.measure(); err != nil {
			return fmt.Errorf("%s: %w", part.name, err)
		}
	}
	return b.report.print(os.Stdout)
}
