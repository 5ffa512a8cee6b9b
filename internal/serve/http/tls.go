package http

import (
	"crypto/tls"
	"fmt"
	"log/slog"
	"sync"
	"time"
)

// certificateLifetime is how long a certificate is served before its files are read again, so that a renewal needs no restart.
const certificateLifetime = time.Minute

type certificate struct {
	certFile, keyFile string
	log               *slog.Logger

	mu      sync.Mutex
	read    time.Time
	current *tls.Certificate
}

func (c *certificate) load() error {
	c.read = time.Now()
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("reading the TLS certificate %s and its key %s: %w", c.certFile, c.keyFile, err)
	}
	c.current = &pair
	return nil
}

func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if time.Since(c.read) >= certificateLifetime {
		if err := c.load(); err != nil {
			c.log.Warn("still serving the earlier TLS certificate", "error", err)
		}
	}
	return c.current, nil
}
