package catalog

// Conventions hold across a product's API, and its description does not show them. docs/policy.md explains each.
type Conventions struct {
	// PathAlphabets are keyed by the name of a path value, or by OtherPathValues.
	PathAlphabets map[string]Alphabet `json:"path_alphabets,omitempty"`
	// MayBeNull matches the reads that can answer null in place of what their schema says.
	MayBeNull []Pattern `json:"may_be_null,omitempty"`
	// NeverEmpty matches the reads that never answer {}, though their schema demands no field.
	NeverEmpty []Pattern `json:"never_empty,omitempty"`
	// CountFromOne matches the paged reads whose parameter start is 1 for the first row, not 0.
	CountFromOne []Pattern `json:"count_from_one,omitempty"`
	// Uncounted matches the paged reads whose total tells only whether another page may follow.
	Uncounted []Pattern `json:"uncounted,omitempty"`
	// Sort lists orders for the rows of a tool that names none. The first whose last field every row has is taken.
	Sort []Terms `json:"sort,omitempty"`
	// Integers names the fields that come as a number or as text, and are projected as a number.
	Integers []string `json:"integers,omitempty"`
}

// OtherPathValues is the key of the alphabet for every path value that has none of its own.
const OtherPathValues = "*"

// Alphabet is what a path value may hold besides ASCII letters and digits.
type Alphabet struct {
	Punctuation string `json:"punctuation"`
	AnyScript   bool   `json:"any_script,omitzero"`
	// Segments lets slashes part the value, each part of which is judged by itself.
	Segments bool `json:"segments,omitzero"`
}

// Alphabet returns the alphabet of a path value.
func (c *Conventions) Alphabet(name string) Alphabet {
	if own, ok := c.PathAlphabets[name]; ok {
		return own
	}
	return c.PathAlphabets[OtherPathValues]
}
