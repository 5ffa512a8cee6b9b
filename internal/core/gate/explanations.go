package gate

import (
	"context"
	"sync"
	"time"

	"github.com/proxmox-mcp/proxmox-mcp/internal/core/catalog"
)

const (
	// explanationsTime bounds the fetch: a description is still useful without them.
	explanationsTime = 5 * time.Second
	// explanationsRetry is the pause after a fetch that failed.
	explanationsRetry = time.Minute
)

type explanationCache struct {
	mu      sync.Mutex
	texts   catalog.Explanations
	failure error
	retry   time.Time
}

// Explanations returns the prose of the node's own API description, fetched on first need.
// That is a static file which takes no login, so it passes beside the gate's checks.
func (c *cluster) Explanations(ctx context.Context) (catalog.Explanations, error) {
	cache := &c.explanations
	cache.mu.Lock()
	defer cache.mu.Unlock()
	if cache.texts != nil || time.Now().Before(cache.retry) {
		return cache.texts, cache.failure
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), explanationsTime)
	defer cancel()
	script, err := c.options.Client.APIDescription(ctx)
	if err == nil {
		cache.texts, err = catalog.ParseExplanations(script)
	}
	cache.failure, cache.retry = err, time.Now().Add(explanationsRetry)
	return cache.texts, err
}
