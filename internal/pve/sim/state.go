package sim

// Sizes, in bytes.
const (
	KiB int64 = 1 << (10 * (iota + 1))
	MiB
	GiB
	TiB
)

// State is everything that the cluster knows. Each area of the API keeps its part in one field.
type State struct {
	// ClusterName is empty on a standalone host.
	ClusterName string
	// NoQuorum takes the quorum away even though most nodes are online.
	NoQuorum bool
	// QDevice is nil where the cluster has none.
	QDevice *QDevice
	// Nodes begins with the node that answers.
	Nodes []*Node
	// Guests is keyed by id. AddGuest also enters a guest's disks in their storages.
	Guests   map[int]*Guest
	Storages []*Storage
	Pools    []*Pool
	// Tasks and ClusterLog are oldest first.
	Tasks      []*Task
	ClusterLog []LogEntry

	Access Access

	BackupJobs Sections

	Datacenter Datacenter

	// Ceph is nil where it is not installed.
	Ceph *Ceph

	HA HA

	Firewalls Firewalls

	SDN SDN

	Replications []*Replication

	// Web maps URLs to what a download gets there, and any other then answers 404.
	// Where it is nil, every URL has a file that matches every checksum.
	Web map[string]string

	serial int // numbers tasks and MAC addresses
}

func (s *State) nextSerial() int {
	s.serial++
	return s.serial
}
