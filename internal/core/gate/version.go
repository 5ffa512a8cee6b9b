package gate

import (
	"context"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// majorLifetime lets a long-running server notice that the cluster was upgraded.
const majorLifetime = 10 * time.Minute

// Major returns the vendored major version that is nearest to the cluster's.
func (s *Session) Major(ctx context.Context) (int, error) {
	g := s.gate
	g.mu.Lock()
	major, expiry := g.major, g.majorExpiry
	g.mu.Unlock()
	if time.Now().Before(expiry) {
		return major, nil
	}
	reply, err := s.Lookup(ctx, Request{Operation: "GET /version"})
	if err != nil {
		return 0, err
	}
	vendored := g.options.Catalog.Majors()
	major = vendored[len(vendored)-1]
	first, _, _ := strings.Cut(gjson.GetBytes(reply.Data, "version").String(), ".")
	if running, err := strconv.Atoi(first); err == nil {
		major = min(max(running, vendored[0]), major)
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	g.major, g.majorExpiry = major, time.Now().Add(majorLifetime)
	return major, nil
}

func listMajors(majors []int) string {
	texts := make([]string, len(majors))
	for i, major := range majors {
		texts[i] = strconv.Itoa(major)
	}
	return strings.Join(texts, " and ")
}
