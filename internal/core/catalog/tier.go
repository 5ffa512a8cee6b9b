package catalog

import (
	"cmp"
	"fmt"
	"slices"
)

// Tier is a risk level. A higher tier includes the lower ones; the zero value is none of them.
type Tier int

// The tiers, in rising order.
const (
	TierRead Tier = iota + 1
	TierLifecycle
	TierAll
)

// Tiers lists every tier in rising order.
var Tiers = []Tier{TierRead, TierLifecycle, TierAll}

// ParseTier reads the name of a tier.
func ParseTier(name string) (Tier, error) {
	if at := slices.IndexFunc(Tiers, func(tier Tier) bool { return tier.String() == name }); at >= 0 {
		return Tiers[at], nil
	}
	return 0, fmt.Errorf("%q is not a level: use read, lifecycle or all", name)
}

var tierNames = map[Tier]string{TierRead: "read", TierLifecycle: "lifecycle", TierAll: "all"}

func (t Tier) String() string { return cmp.Or(tierNames[t], "none") }

// MarshalText writes the tier's name.
func (t Tier) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a tier's name.
func (t *Tier) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTier(string(text))
	return err
}
