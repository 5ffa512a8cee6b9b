package sim

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Disk is a physical disk.
type Disk struct {
	// Type is nvme, ssd or hdd. Used says by what, and is empty for a spare disk.
	Path, Type, Model, Serial, Used string
	Size                            int64
	// Health is PASSED, OK, FAILED or UNKNOWN.
	Health string
	// Wearout is the percentage of life that is left. Nil reads "N/A".
	Wearout *int
}

// Service is a system service.
type Service struct {
	Name              string
	Stopped, Disabled bool
}

// Update is a package that can be upgraded.
type Update struct{ Package, Title, Origin, From, To string }

// Certificate is one of a node's certificate files.
type Certificate struct {
	File    string
	Expires time.Time
}

func (c Certificate) fingerprint(n *Node) string {
	return fingerprint(fmt.Append(nil, n.Name, c.File, c.Expires.Unix()))
}

func usualDisks(node string) []Disk {
	serial := strings.ToUpper(digestOf(node)[:10])
	return []Disk{
		{Path: "/dev/nvme0n1", Type: "nvme", Model: "Simulated NVMe 2TB", Serial: "N" + serial, Used: "BIOS boot", Size: 2_000_398_934_016, Health: "PASSED", Wearout: new(97)},
		{Path: "/dev/sda", Type: "hdd", Model: "Simulated HDD 8TB", Serial: "H" + serial, Size: 8_001_563_222_016, Health: "PASSED"},
	}
}

func usualServices() []Service {
	const names = "chrony corosync cron ksmtuned postfix pve-cluster pve-firewall pve-ha-crm pve-ha-lrm " +
		"pvedaemon pvefw-logger pveproxy pvescheduler pvestatd spiceproxy sshd systemd-journald"
	return each(strings.Fields(names), func(name string) Service { return Service{Name: name} })
}

func listDisks(c *call) (any, error) {
	var rows []object
	for _, d := range c.node.Disks {
		row := object{
			"devpath": d.Path, "type": d.Type, "model": d.Model, "serial": d.Serial, "size": d.Size, "vendor": "unknown", "wwn": "unknown",
			"by_id_link": "/dev/disk/by-id/" + d.Type + "-" + d.Serial, "gpt": bit(d.Used != ""), "osdid": -1, "osdid-list": nil,
			"health": "UNKNOWN", "wearout": "N/A", "rpm": either[any](d.Type == "hdd", "7200", 0),
		}
		setIf(row, "used", d.Used)
		if !c.flag("skipsmart") {
			row["health"] = d.Health
			setIf(row, "wearout", d.Wearout)
		}
		if c.text("type") != "unused" || d.Used == "" {
			rows = append(rows, row)
		}
	}
	return rows, nil
}

func listThinPools(c *call) (any, error) {
	const metadata = 8 * GiB
	var rows []object
	for _, st := range c.state.Storages {
		if st.Type == "lvmthin" && st.configuredOn(c.node.Name) {
			space := st.On(c.node.Name)
			rows = append(rows, object{
				"lv": st.Settings["thinpool"], "vg": st.Settings["vgname"], "lv_size": space.Total, "used": space.Used,
				"metadata_size": metadata, "metadata_used": int64(c.node.ThinMetadataUse * float64(metadata)),
			})
		}
	}
	return rows, nil
}

func readSMART(c *call) (any, error) {
	i := slices.IndexFunc(c.node.Disks, func(d Disk) bool { return d.Path == c.text("disk") })
	if i < 0 {
		return nil, fail("%s: not a valid block device", c.text("disk"))
	}
	d := c.node.Disks[i]
	switch {
	case c.flag("healthonly"):
		return object{"health": d.Health}, nil
	case d.Type == "nvme":
		left := *cmp.Or(d.Wearout, new(100))
		return object{"health": d.Health, "type": "text", "wearout": left, "text": fmt.Sprintf("Temperature: 38 Celsius\nPercentage Used: %d%%\n", 100-left)}, nil
	}
	reallocated := object{"id": "  5", "name": "Reallocated_Sector_Ct", "flags": "PO--CK", "value": 100, "normalized": 100, "worst": 100, "threshold": 10, "fail": "-", "raw": "0"}
	if d.Health == "FAILED" {
		reallocated["value"], reallocated["normalized"], reallocated["worst"], reallocated["fail"], reallocated["raw"] = 3, 3, 3, "NOW", "3912"
	}
	return object{"health": d.Health, "type": "ata", "attributes": []object{reallocated}}, nil
}

func (s Service) row() object {
	row := object{"service": s.Name, "name": s.Name, "desc": "The " + s.Name + " service", "state": "running", "active-state": "active"}
	if s.Stopped {
		row["state"], row["active-state"] = "dead", "inactive"
	}
	row["unit-state"] = either(s.Disabled, "disabled", "enabled")
	return row
}

func listServices(c *call) (any, error) { return each(c.node.Services, Service.row), nil }

func listUpdates(c *call) (any, error) {
	return each(c.node.Updates, func(u Update) object {
		return object{
			"Package": u.Package, "Title": u.Title, "Description": u.Title + ".", "Origin": u.Origin,
			"OldVersion": u.From, "Version": u.To, "Arch": "amd64", "Priority": "optional", "Section": "admin",
		}
	}), nil
}

func listCertificates(c *call) (any, error) {
	return each(c.node.Certificates, func(cert Certificate) object {
		return object{
			"filename": cert.File, "fingerprint": cert.fingerprint(c.node), "subject": "/CN=" + c.node.Name, "issuer": "/CN=Simulated cluster CA",
			"notbefore": cert.Expires.AddDate(-2, 0, 0).Unix(), "notafter": cert.Expires.Unix(), "san": []string{c.node.Name, c.node.IP},
			"public-key-type": "rsaEncryption", "public-key-bits": 2048,
			"pem": "-----BEGIN CERTIFICATE-----\n" + strings.Repeat(digestOf(cert.File)+"AAAAAAAAAAAAAAAAAAAAAAAA\n", 24) + "-----END CERTIFICATE-----\n",
		}
	}), nil
}
