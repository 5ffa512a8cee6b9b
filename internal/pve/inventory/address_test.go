package inventory

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-json-experiment/json/jsontext"
)

func TestReportedAddresses(t *testing.T) {
	for _, test := range []struct{ why, reply, want, failure string }{
		{"an agent", `{"result":[
			{"name":"lo","ip-addresses":[{"ip-address":"127.0.0.1"},{"ip-address":"::1"}]},
			{"name":"docker0","ip-addresses":[{"ip-address":"172.17.0.1"}]},
			{"name":"eth0","ip-addresses":[{"ip-address":"fe80::1%3"},{"ip-address":"2001:db8::5"},{"ip-address":"169.254.0.9"},{"ip-address":"10.0.0.5"}]},
			{"name":"eth1"}]}`, "[10.0.0.5 2001:db8::5 172.17.0.1]", ""},
		{"an older container", `[{"name":"eth0","inet":"10.0.0.6/24","inet6":"fe80::1/64"}]`, "[10.0.0.6]", ""},
		{"a newer one", `[{"name":"eth0","inet":"10.0.0.7/24","ip-addresses":[{"ip-address":"10.0.0.6"},{"ip-address":"10.0.0.7"}]}]`, "[10.0.0.6 10.0.0.7]", ""},
		{"none yet", `{"result":[]}`, "[]", ""},
		{"a stopped container", `null`, "[]", "may not be running"},
		{"an agent's error", `{"result":{"error":{"desc":"command has been disabled"}}}`, "[]", "command has been disabled"},
	} {
		got, err := reportedAddresses(jsontext.Value(test.reply))
		if fmt.Sprint(got) != test.want || (err != nil) != (test.failure != "") || !strings.Contains(fmt.Sprint(err), test.failure) {
			t.Errorf("%s: %v, %v; want %s, %s", test.why, got, err, test.want, test.failure)
		}
	}
}
