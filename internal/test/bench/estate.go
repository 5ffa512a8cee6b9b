package main

import (
	"errors"
	"fmt"
	"time"

	"github.com/tidwall/gjson"
	"golang.org/x/sync/errgroup"

	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/test/pace"
)

// answered is what one question has taken.
type answered struct {
	took            time.Duration
	requests, bytes int
}

func (b *bench) askOf(guests, workers int, question pace.Question) (a answered, err error) {
	err = b.onSlowLink(sim.LivedIn(3, guests), workers, nil, func(simulated *sim.Sim, server *session) error {
		result, took, err := server.ask("tools/call", call{question.Tool, question.Arguments}.params())
		a = answered{took, len(simulated.Requests()), len(result.Get("content.0.text").Str) + len(result.Get("content.1.text").Str)}
		return err
	})
	return a, err
}

// estate times each question that is about all guests.
func (b *bench) estate() error {
	for _, question := range pace.EstateQuestions() {
		var large, busy, small answered
		var group errgroup.Group
		group.Go(func() (err error) { large, err = b.askOf(150, 0, question); return err })
		group.Go(func() (err error) { busy, err = b.askOf(150, busyWorkers, question); return err })
		group.Go(func() (err error) { small, err = b.askOf(50, 0, question); return err })
		if err := group.Wait(); err != nil {
			return fmt.Errorf("%s: %w", question.Tool, err)
		}
		b.report.goal(fmt.Sprintf("`%s %s` on 150 guests, at %s a request", question.Tool, question.Arguments, b.delay),
			fmt.Sprintf("%.1f s for %d requests; %.1f s at three at a time; %d bytes on 50 guests", large.took.Seconds(), large.requests, busy.took.Seconds(), small.bytes),
			large.took.Seconds(), 15, " s")
	}
	return nil
}

// toFirstWrite continues a job until it has written. The first call of a reboot only plans.
func (b *bench) toFirstWrite(job pace.Question) (took time.Duration, err error) {
	err = b.onSlowLink(pace.LargeEstate(), 0, []string{tagFence}, func(simulated *sim.Sim, server *session) error {
		began := time.Now()
		for next := (call{job.Tool, job.Arguments}); next.arguments != ""; {
			result, _, err := server.ask("tools/call", next.params())
			if err != nil {
				return err
			}
			if writes := simulated.Writes(); len(writes) > 0 {
				took = writes[0].Arrived.Sub(began)
				return nil
			}
			next.arguments = gjson.Get(result.Get("content.0.text").Str, "continue").Raw
		}
		return errors.New("it has written nothing")
	})
	return took, err
}

func (b *bench) longJobs() error {
	jobs := pace.LongJobs()
	times := make([]time.Duration, len(jobs))
	var group errgroup.Group
	for i, job := range jobs {
		group.Go(func() (err error) { times[i], err = b.toFirstWrite(job); return err })
		time.Sleep(time.Second) // The processes would otherwise slow each other as they start.
	}
	if err := group.Wait(); err != nil {
		return err
	}
	for i, job := range jobs {
		b.report.goal(fmt.Sprintf("`%s` on 500 guests, at %s a request", job.Tool, b.delay), fmt.Sprintf("the first write after %.1f s", times[i].Seconds()), times[i].Seconds(), 20, " s")
	}
	return nil
}
