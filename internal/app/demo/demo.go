// Package demo serves the simulated cluster and backup server of --demo.
package demo

import (
	"cmp"
	"fmt"
	"net"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/app/config"
	"github.com/proxmox-mcp/proxmox-mcp/internal/core/client"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pbs"
	pbssim "github.com/proxmox-mcp/proxmox-mcp/internal/pbs/sim"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve"
	"github.com/proxmox-mcp/proxmox-mcp/internal/pve/sim"
)

const taskTime = 300 * time.Millisecond

// Start serves both on loopback ports, and tells sources how to reach them. stop ends them.
func Start(sources *config.Sources) (stop func(), err error) {
	backups := pbssim.Troubled()
	backups.NoRequestLog, backups.TaskTime = true, taskTime
	backupServer, err := pbssim.Start(backups)
	if err != nil {
		return nil, err
	}
	cluster := sim.Troubled()
	cluster.NoRequestLog, cluster.Delays = true, sim.Delays{Task: taskTime, HA: taskTime}
	AddStorage(&cluster, "pbs", backupServer, "main", "demo")
	node, err := sim.New(cluster).Start()
	if err != nil {
		backupServer.Close()
		return nil, err
	}
	stop = func() {
		node.Close()
		backupServer.Close()
	}
	token, tokenErr := pbs.ParseToken(pbssim.AdminToken)
	var nodeErr error
	sources.Demo, nodeErr = reach(pve.Dialect, node.Address, node.Fingerprint, client.Credentials{User: sim.AdminUser, TokenName: sim.AdminTokenName, TokenSecret: sim.AdminTokenSecret})
	sources.DemoBackupServer, err = reach(pbs.Dialect, backupServer.Address, backupServer.Fingerprint, token)
	if err = cmp.Or(tokenErr, nodeErr, err); err != nil {
		stop()
		return nil, err
	}
	return stop, nil
}

func reach(dialect *client.Dialect, hostPort, fingerprint string, credentials client.Credentials) (*client.Options, error) {
	address, err := dialect.ParseAddress(hostPort, 0)
	return &client.Options{Addresses: []client.Address{address}, Credentials: credentials, TLS: client.TLSOptions{Fingerprints: []string{fingerprint}}}, err
}

// AddStorage gives a cluster a storage on a backup server, which lists what that holds of its guests now. The two go their own ways after that.
func AddStorage(cluster *sim.Options, id string, server *pbssim.Sim, store, namespace string) *sim.Storage {
	host, port, _ := net.SplitHostPort(server.Address)
	storage := cluster.AddStorage(sim.Storage{ID: id, Type: "pbs", Shared: true, Content: []string{"backup"}, Settings: sim.Settings{
		"server": host, "port": port, "fingerprint": server.Fingerprint, "username": pbssim.ClusterUser, "datastore": store, "namespace": namespace,
	}})
	server.Update(func(o *pbssim.Options) {
		datastore := o.Datastore(store)
		storage.Total, storage.Used = datastore.Total, datastore.Used
		for _, guest := range cluster.Guests {
			group := datastore.Group(namespace, fmt.Sprint(map[bool]string{true: "vm/", false: "ct/"}[guest.Type == sim.QEMU], guest.ID))
			for _, snapshot := range cmp.Or(group, &pbssim.Group{}).Snapshots {
				if volume := storage.AddBackup(guest, snapshot.Taken); snapshot.Verification != nil {
					volume.Verification = snapshot.Verification.State
				}
			}
		}
	})
	return storage
}
