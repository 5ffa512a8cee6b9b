package client

import (
	"context"
	"net/http"
	"strings"
	"testing"
	"time"
)

func TestLanes(t *testing.T) {
	for path, want := range map[string]string{
		"/version": "/version", "/nodes": "/nodes", "/nodes/node1": "/nodes/node1", "/nodes/node1/qemu/100/config": "/nodes/node1", "/cluster/ceph/status": "/cluster/ceph",
	} {
		if got := laneOf(path); got != want {
			t.Errorf("%s is in the lane %s", path, got)
		}
	}
}

func TestEachLaneLeavesRoomForTheNext(t *testing.T) {
	var s slots
	impatient, cancel := context.WithCancel(t.Context())
	cancel()
	for lane, want := range []int{12, 3, 1, 0} {
		got := 0
		for got <= MaxConnections && s.take(impatient, strings.Repeat("x", lane)) {
			got++
		}
		if got != want || len(s.waiting) > 0 {
			t.Errorf("lane %d got %d slots, want %d, and %d still wait", lane, got, want, len(s.waiting))
		}
	}
}

func TestAWaitForAConnectionIsNotProxmoxsFault(t *testing.T) {
	hanging := make(chan struct{}, MaxConnections)
	n := startNode(t, func(w http.ResponseWriter, r *http.Request) {
		if !strings.Contains(r.URL.Path, "/node2/") {
			answer("1")(w, r)
			return
		}
		hanging <- struct{}{}
		stall(w, r)
	})
	client := connect(t, Options{Timeout: time.Hour}, n.address, deadAddress(t))
	background(t, client, 40, Request{Method: "GET", Path: "/nodes/node2/status"})
	for range 12 {
		<-hanging
	}
	ctx, cancel := context.WithTimeout(t.Context(), 200*time.Millisecond)
	defer cancel()
	_, err := client.Do(ctx, stopVM)
	if !IsKind(err, KindBusy) || !strings.Contains(err.Error(), "/nodes/node2, so nothing was sent") || strings.Contains(err.Error(), "Proxmox") {
		t.Errorf("got %v", err)
	}
	atOnce(40, func() { wantReply(t, client, Request{Method: "GET", Path: "/nodes/node1/status"}) })
	if len(hanging) > 0 || client.Address() != n.address.String() {
		t.Errorf("%d more requests reached the hanging node, now at %s", len(hanging), client.Address())
	}
}
