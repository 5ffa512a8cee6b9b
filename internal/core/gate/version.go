package gate

import (
	"context"
	"fmt"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// majorLifetime lets a long-running server notice that the cluster was upgraded.
const majorLifetime = 10 * time.Minute

// Major returns the vendored major version that is nearest to the cluster's.
func (p *Passage) Major(ctx context.Context) (int, error) {
	g := p.gate
	g.mu.Lock()
	major, expiry := g.major, g.majorExpiry
	g.mu.Unlock()
	if time.Now().Before(expiry) {
		return major, nil
	}
	reply, err := p.Lookup(ctx, Request{Operation: "GET /version"})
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

// versions names the product in some major versions.
func (c *cluster) versions(majors []int) string {
	return c.Dialect().Product + " " + strings.ReplaceAll(strings.Trim(fmt.Sprint(majors), "[]"), " ", " and ")
}
