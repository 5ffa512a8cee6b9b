package sim

import (
	"fmt"
	"strings"
	"time"
)

// The tokens of every scene. The auditor has what `setup --pbs` grants for reading.
const (
	AdminToken   = "admin@pbs!mcp:7c1f0a9e-52d4-4b6a-8e31-de3000000011"
	AuditorToken = "audit@pbs!mcp:2b9d6e47-a0c3-4f18-b75d-de3000000012"
	// ClusterUser is whom a cluster's storage logs in as, and so owns its groups.
	ClusterUser = "cluster@pbs"
)

const day = 24 * time.Hour

// Empty is a server without a datastore. Its first task has the id of the tools' examples.
func Empty(host string) Options {
	o := Options{Version: 4, State: State{Host: host, Instance: fmt.Sprintf("%032x", host), Tokens: map[string]string{}}}
	for token, grants := range map[string][]string{AdminToken: {"/", "Admin"}, AuditorToken: {"/", "Audit", "/remote", "RemoteAudit"}} {
		id, secret, _ := strings.Cut(token, ":")
		o.AddToken(id, secret, grants...)
	}
	o.AddTask(Task{Type: "aptupdate", Started: time.Unix(0x68B50C30, 0), Exit: "OK", Log: []string{"starting apt-get update", "Reading package lists..."}})
	return o
}

// AddDatastore adds one that is a third full, with a daily garbage collection and a prune and a verify job that have just run well.
// It returns the last run of the verify job too.
func (s *State) AddDatastore(name string) (*Datastore, *Task) {
	ran := func(kind, id string) *Task {
		return s.AddTask(Task{Type: kind, ID: id, Started: time.Now().Add(-2 * time.Hour), Exit: "OK"})
	}
	next, collected, verified := time.Now().Add(22*time.Hour), ran("garbage_collection", name), ran("verificationjob", name+":verify-"+name)
	total := int64(3000+600*len(s.Datastores)) * GiB
	d := &Datastore{Name: name, Total: total, Used: total / 3, Free: total / 3 * 2, Growth: GiB, Age: 90 * day, GC: GC{
		Schedule: "daily", Next: next, Last: collected, Succeeded: collected,
		Counters: Row{"disk-bytes": 980 * GiB, "index-data-bytes": 11368 * GiB, "pending-bytes": 14 * GiB},
	}}
	s.Datastores = append(s.Datastores, d)
	s.Prune = append(s.Prune, ran("prunejob", name).AsLastRun(Row{"id": "prune-" + name, "store": name, "schedule": "daily", "keep-daily": 7, "keep-weekly": 4}, next))
	s.Verify = append(s.Verify, verified.AsLastRun(Row{"id": "verify-" + name, "store": name, "schedule": "daily", "ignore-verified": true, "outdated-after": 30}, next))
	return d, verified
}

// Nightly gives the times of some nights' backups, the newest first. That one was five hours ago.
func Nightly(nights int) (times []time.Time) {
	for night, newest := 0, time.Now().Add(-5*time.Hour); night < nights; night++ {
		times = append(times, newest.Add(-time.Duration(night)*day))
	}
	return times
}

// Sound is a server with nothing wrong: a week of two guests in main/demo, which a sync copies to spare, and one old backup of a host.
func Sound() Options {
	o := Empty("pbs1")
	main, verified := o.AddDatastore("main")
	spare, spareVerified := o.AddDatastore("spare")
	week := Nightly(7)
	for _, name := range []string{"vm/100", "ct/200"} {
		main.AddGroup("demo", name, ClusterUser, week...).VerifiedBy(verified)
		spare.AddGroup("demo", name, "root@pam", week...).VerifiedBy(spareVerified)
	}
	main.AddGroup("", "host/old-nas", "root@pam", time.Unix(1735689600, 0)).VerifiedBy(verified)
	verified.logVerified(main)
	spareVerified.logVerified(spare)
	synced := o.AddTask(Task{Type: "syncjob", ID: "-:main:spare::copy-main", Started: time.Now().Add(-3 * time.Hour), Exit: "OK"})
	o.Sync = append(o.Sync, synced.AsLastRun(Row{"id": "copy-main", "store": "spare", "remote-store": "main", "schedule": "daily"}, time.Now().Add(21*time.Hour)))
	return o
}

func (t *Task) logVerified(d *Datastore) {
	for _, group := range d.Groups {
		for _, snapshot := range group.Snapshots {
			t.logf("verify %s:%s/%s", d.Name, group.name(), snapshot.Taken.UTC().Format(time.RFC3339))
		}
	}
}

// Troubled is Sound with what the demo shows: a corrupt snapshot under a verify job that ends OK, a sync that has failed
// for two nights, and a datastore that is filling.
func Troubled() Options {
	o := Sound()
	main := o.Datastore("main")
	main.Used, main.Free, main.Growth = main.Total/100*81, main.Total/100*19, 26*GiB
	damaged := main.Group("demo", "ct/200").Snapshots[3]
	name := "ct/200/" + damaged.Taken.UTC().Format(time.RFC3339)
	found := o.AddTask(Task{
		Type: "verify", ID: "main", Started: time.Now().Add(-90 * time.Minute), Exit: "verification failed - please check the log for details",
		Log: []string{"verify main:" + name, "can't verify chunk, load failed - store 'main', unable to load chunk - Input/output error (os error 5)",
			"verify main:" + name + "/root.pxar.didx failed: chunks could not be verified"},
	})
	damaged.Damaged, damaged.Verification = true, &Verification{found.UPID, "failed"}
	for _, group := range o.Datastore("spare").Groups {
		group.Snapshots = group.Snapshots[2:]
	}
	o.AddTask(Task{
		Type: "syncjob", ID: "-:main:spare::copy-main", Started: time.Now().Add(-time.Hour), Exit: "sync failed with some errors.",
		Log: []string{"sync group vm/100 failed - group lock failed: Permission denied (os error 13)"},
	}).AsLastRun(o.Sync[0], time.Now().Add(23*time.Hour))
	return o
}

// Large is a server with this many snapshots, 50 in a group, spread over some namespaces of one datastore.
func Large(snapshots, namespaces int) Options {
	const perGroup = 50
	o := Empty("pbs1")
	main, verified := o.AddDatastore("main")
	nights := Nightly(perGroup)
	for i := range snapshots / perGroup {
		main.AddGroup(fmt.Sprint("site", i%namespaces), fmt.Sprint("vm/", 100+i/namespaces), ClusterUser, nights...).VerifiedBy(verified)
	}
	return o
}
