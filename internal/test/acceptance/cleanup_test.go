package acceptance

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

// removeGuest takes away a guest of this run, whatever state a failure has left it in, and its disks and backups.
// It goes by plain requests, since the program may be what failed.
func (s *suite) removeGuest(id int) error {
	s.awaitTasks(id)
	if !s.isFree(id) {
		if err := s.destroy(id); err != nil {
			return err
		}
	}
	volumes, err := s.volumes()
	for _, v := range slices.DeleteFunc(volumes, func(v volume) bool { return v.owner() != id }) {
		if v.Get("protected").Bool() {
			err = errors.Join(err, s.api.change(http.MethodPut, v.path(), form{"protected": "0"}))
		}
		err = errors.Join(err, s.api.change(http.MethodDelete, v.path(), nil))
	}
	return err
}

// awaitTasks lets work on a guest end. One that is still being made has no name yet.
func (s *suite) awaitTasks(id int) {
	await(context.Background(), func() bool {
		return !slices.ContainsFunc(s.nodes, func(node string) bool {
			tasks, _ := s.api.get(fmt.Sprintf("/nodes/%s/tasks?source=active&vmid=%d", node, id)) // What follows reports a node that is gone.
			return len(tasks.Array()) > 0
		})
	})
}

func (s *suite) destroy(id int) error {
	var path, name string
	var err error
	await(context.Background(), func() bool {
		if path, err = s.pathOf(id); err != nil {
			return true
		}
		settings, failure := s.api.get(path + "/config")
		name, err = settings.Get("name").Str+settings.Get("hostname").Str, failure
		return !slices.Contains([]string{"create", "clone"}, settings.Get("lock").Str) // A clone's task goes by its source's id.
	})
	switch {
	case s.isFree(id):
		return nil
	case err != nil:
		return err
	case !strings.HasPrefix(name, s.mark):
		return fmt.Errorf("guest %d does not bear this run's mark, and was left alone", id)
	}

	resource := fmt.Sprint("/cluster/ha/resources/", id)
	if s.exists(resource) {
		if err := s.api.change(http.MethodDelete, resource, nil); err != nil {
			return err
		}
	}
	// HA may still be starting or moving it, so each step is tried again from wherever the guest then is.
	await(context.Background(), func() bool {
		s.awaitTasks(id)
		if path, err = s.pathOf(id); err != nil {
			return true
		}
		if status, _ := s.api.get(path + "/status/current"); status.Get("status").Str != "stopped" {
			err = s.api.change(http.MethodPost, path+"/status/stop", nil)
		}
		if err == nil {
			err = s.api.change(http.MethodDelete, path, form{"purge": "1"})
		}
		return err == nil
	})
	return err
}

// pathOf says where a guest is now.
func (s *suite) pathOf(id int) (string, error) {
	guests, err := s.api.get("/cluster/resources?type=vm")
	if err != nil {
		return "", err
	}
	found := row(guests, "vmid", id)
	if !found.Exists() {
		return "", fmt.Errorf("guest %d is not listed", id)
	}
	return fmt.Sprintf("/nodes/%s/%s/%d", found.Get("node").Str, found.Get("type").Str, id), nil
}
