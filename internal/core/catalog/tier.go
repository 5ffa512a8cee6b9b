package catalog

import "fmt"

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
	for _, tier := range Tiers {
		if tier.String() == name {
			return tier, nil
		}
	}
	return 0, fmt.Errorf("%q is not a level: use read, lifecycle or all", name)
}

func (t Tier) String() string {
	switch t {
	case TierRead:
		return "read"
	case TierLifecycle:
		return "lifecycle"
	case TierAll:
		return "all"
	}
	return "none"
}

// MarshalText writes the tier's name.
func (t Tier) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText reads a tier's name.
func (t *Tier) UnmarshalText(text []byte) (err error) {
	*t, err = ParseTier(string(text))
	return err
}
