package terminal

import (
	"fmt"
	"io"
	"sync"
	"time"

	"github.com/mattn/go-runewidth"
)

const (
	// patience is how long work may take before it is worth a word.
	patience   = 500 * time.Millisecond
	redrawTime = 125 * time.Millisecond
	rubOut     = "\r" + escape + "K"
)

// Progress keeps one line at the foot of a terminal that says what is going on, and for how long it has.
// Whatever is written through it appears above that line. It shows nothing in a pipe, and is safe for concurrent use.
type Progress struct {
	out    io.Writer
	screen Screen

	mu            sync.Mutex
	step, message string
	// drawn is the message that the terminal shows.
	drawn string
}

// NewProgress shows nothing until it is started.
func (s Screen) NewProgress(out io.Writer) *Progress { return &Progress{out: out, screen: s} }

// Write passes whole lines on.
func (p *Progress) Write(lines []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.clear()
	return p.out.Write(lines)
}

// Step replaces the message.
func (p *Progress) Step(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.step, p.message = Line(message), Line(message)
}

// Detail adds to the latest step, in place of any earlier detail.
func (p *Progress) Detail(message string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.message = p.step + ": " + Line(message)
}

// Start shows the line until stop has rubbed it out.
func (p *Progress) Start() (stop func()) {
	if !p.screen.Terminal {
		return func() {}
	}
	stopped, started := make(chan struct{}), time.Now()
	var drawing sync.WaitGroup
	drawing.Go(func() {
		for pause := patience; ; pause = redrawTime {
			select {
			case <-stopped:
				return
			case <-time.After(pause):
				p.draw(time.Since(started))
			}
		}
	})
	return func() {
		close(stopped)
		drawing.Wait()
		_, _ = p.Write(nil) // A terminal that has gone needs no clearing.
	}
}

func (p *Progress) draw(elapsed time.Duration) {
	p.mu.Lock()
	defer p.mu.Unlock()
	const spinner = `|/-\`
	switch {
	case p.screen.Redraws:
		line := fmt.Sprintf("%c %s  %s", spinner[int(elapsed/redrawTime)%len(spinner)], elapsed.Truncate(time.Second), p.message)
		// A line that reaches the last column would wrap, and could not be rubbed out.
		fmt.Fprint(p.out, rubOut, p.screen.Paint(Faint, runewidth.Truncate(line, p.screen.Width-1, "...")))
	case p.drawn != p.message:
		fmt.Fprintln(p.out, p.message)
	}
	p.drawn = p.message
}

func (p *Progress) clear() {
	if p.screen.Redraws && p.drawn != "" {
		fmt.Fprint(p.out, rubOut)
		p.drawn = ""
	}
}
