package guestconf

import (
	"strings"

	"github.com/tidwall/gjson"
)

// RawLXC lists the values of a container's low-level keys that begin with a prefix, such as lxc.idmap, in their order.
func (c Config) RawLXC(prefix string) (values []string) {
	for _, pair := range gjson.Parse(c["lxc"]).Array() {
		if strings.HasPrefix(pair.Get("0").Str, prefix) {
			values = append(values, pair.Get("1").String())
		}
	}
	return values
}
