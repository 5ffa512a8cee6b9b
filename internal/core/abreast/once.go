package abreast

import (
	"errors"
	"sync"
)

// Once keeps the first result for each key, an error too. The zero value is ready, and it is safe for concurrent use.
type Once[V any] struct {
	results sync.Map
}

type result[V any] struct {
	// ready is no sync.Once, as a wait for a mutex stops the clock of the tests that count round trips.
	ready chan struct{}
	value V
	err   error
}

var errPanicked = errors.New("a fault in the server")

// Get calls find if no one has for this key, and else waits for that call.
func (o *Once[V]) Get(key string, find func() (V, error)) (V, error) {
	stored, begun := o.results.LoadOrStore(key, &result[V]{ready: make(chan struct{}), err: errPanicked})
	first := stored.(*result[V])
	if begun {
		<-first.ready
	} else {
		defer close(first.ready)
		first.value, first.err = find()
	}
	return first.value, first.err
}

// Forget has the next Get for a key call its find.
func (o *Once[V]) Forget(key string) { o.results.Delete(key) }
