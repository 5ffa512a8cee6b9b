package apispec

import (
	"cmp"
	"strconv"
)

// Product is one of Proxmox's programs. Its text begins the names of its files, and is what a caller calls it.
type Product string

// The products whose API is vendored.
const (
	PVE Product = "pve"
	PBS Product = "pbs"
)

// Products lists them, Proxmox VE first.
var Products = []Product{PVE, PBS}

// Name is the product's name in a sentence.
func (p Product) Name() string {
	return map[Product]string{PVE: "Proxmox VE", PBS: "Proxmox Backup Server"}[p]
}

// FileName is the name of the file that holds a major version.
func (p Product) FileName(major int) string { return p.filePrefix() + strconv.Itoa(major) + fileSuffix }

func (p Product) filePrefix() string { return string(p) + "-" }

// NewSpec returns a release that has no operations yet.
func (p Product) NewSpec(release string) *Spec {
	if p == PBS {
		return &Spec{Format: FormatVersion, PBS: release}
	}
	return &Spec{Format: FormatVersion, PVE: release}
}

// Product is the program that the spec describes.
func (s *Spec) Product() Product {
	if s.PBS != "" {
		return PBS
	}
	return PVE
}

// Release is the release that was imported, such as "9.2".
func (s *Spec) Release() string { return cmp.Or(s.PBS, s.PVE) }
