package tool

import (
	"context"
	"errors"
	"runtime"
	"time"
)

// longestImageWait leaves a call time to make its image.
const longestImageWait = 30 * time.Second

// Image is a picture that goes with a result. Nothing in it is redacted.
type Image struct {
	// MIMEType is such as image/png.
	MIMEType string
	Data     []byte
}

// AwaitImageTurn waits until no other call of this process is making an image, whose pixels can take a third of its memory.
// The caller ends its turn once it holds no more than the encoded image.
func (c *Call) AwaitImageTurn(ctx context.Context) (end func(), err error) {
	c.passage.EndTurn()
	patience, cancel := context.WithTimeoutCause(ctx, longestImageWait,
		errors.New("this server makes one picture at a time, and other calls have kept it busy for "+longestImageWait.String()+"; try again once they have ended"))
	defer cancel()
	if c.runtime.imageTurn.Acquire(patience, 1) != nil {
		return nil, context.Cause(patience)
	}
	return func() {
		// The next call would otherwise take its pixels while these still count.
		runtime.GC()
		c.runtime.imageTurn.Release(1)
	}, nil
}
