// Package sim imitates a Proxmox VE cluster, awkward habits included, for tests and the demo.
//
// # A cluster
//
// Start from Demo, Empty or Large, change what the test is about, and serve it:
//
//	options := sim.Demo()
//	options.Version = 8
//	options.AddGuest(sim.VM(300, "mail", "pve3").With(sim.Settings{"lock": "backup"}))
//	options.Node("pve2").Offline = true
//	options.Storage("local").On("pve1").Used = 91 * sim.GiB
//	cluster := sim.New(options)
//	server, err := cluster.Start() // server.URL, server.Fingerprint, server.CertPEM
//	defer server.Close()
//
// Log in with AdminTokenID and AdminTokenSecret, or their Auditor twins. Demo holds:
//
//	id    name                node  state     disk       notes
//	100   web-1               pve1  running   shared     pool prod, cloud-init, snapshot before-upgrade
//	101   web-2               pve2  running   shared     pool prod
//	102   db-1                pve2  running   shared     pool prod, HA, protected
//	103   ci-runner           pve3  running   local-lvm  pool lab
//	104   win-test            pve1  stopped   local-lvm  pool lab, no agent
//	200   dns (container)     pve1  running   local-lvm  pool prod, snapshot before-upgrade
//	201   proxy (container)   pve2  running   shared     pool prod
//	202   sandbox (container) pve3  stopped   local-lvm  pool lab
//	9000  debian-13-template  pve1  template  shared     cloud-init drive
//
// Each has three archives in the storage "backups", from the job backup-nightly. Troubled is Demo with faults to find.
// demo_infrastructure.go adds firewall rules, SDN, Ceph pools and the user dev@pve.
// A test that calls every tool with its example starts from Stocked, which adds what some of them act on.
//
// # Effects
//
//	sim.Guest(100).Status == sim.Stopped        // also Tasks and Volumes: all copies
//	sim.View(func(s *sim.State) { ... })        // anything else
//	sim.Update(func(s *sim.State) { s.Guests[100].Agent.Down = true })
//	sim.Writes()[0].Operation                      // also Requests and Connections
//
// # Time
//
// With zero Delays a task has ended, and the statistics show it, by the next request. Otherwise tasks
// run on the simulator's clock, which follows the real one unless it is Frozen:
//
//	options.Delays.Task = time.Hour
//	sim.Advance(time.Hour) // or sim.Settle()
//
// # Faults
//
//	sim.Inject(sim.Fault{Kind: sim.ResetAfterEffect, Method: "POST", Path: "/nodes/*/qemu/100/status/stop", Count: 1})
//	sim.Inject(sim.Fault{Kind: sim.FailTask, Path: "/nodes/{node}/vzdump", Reason: "job errors", Log: lines})
//
// # Adding an area
//
// Every operation of apispec passes the checks of credentials, privileges and schema. One without a handler
// then answers with an empty value, and is logged as Unmodelled. To model an area, write one file with its state
// and its handlers (pool.go is a short one), give State a field, and enter the operations in plainRoutes.
// Handlers get a call, fail with fail or badParam, and start workers with startTask. A configuration
// file with the usual five operations needs only a sectionFile, whose routes are named in areas.
package sim
