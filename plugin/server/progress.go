package server

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// heartbeat is well inside the time after which hosts give up on a silent call.
const heartbeat = 10 * time.Second

// progress tells a host that asked for it what a call is doing.
type progress struct {
	lines   chan string
	done    chan struct{}
	running sync.WaitGroup
}

func startProgress(ctx context.Context, request *mcp.CallToolRequest) *progress {
	p := &progress{lines: make(chan string, 16), done: make(chan struct{})}
	if token := request.Params.GetProgressToken(); token != nil {
		p.running.Go(func() {
			p.report(func(count int, message string) {
				// A host that has gone is noticed through the call's context.
				_ = request.Session.NotifyProgress(ctx, &mcp.ProgressNotificationParams{ProgressToken: token, Progress: float64(count), Message: message})
			})
		})
	}
	return p
}

func (p *progress) report(notify func(count int, message string)) {
	began, line := time.Now(), "working"
	for count := 1; ; count++ {
		select {
		case <-p.done:
			return
		case line = <-p.lines:
		case <-time.After(heartbeat):
		}
		notify(count, fmt.Sprintf("%s (%s)", line, time.Since(began).Round(time.Second)))
	}
}

func (p *progress) say(line string) {
	select {
	case p.lines <- line:
	default:
	}
}

// stop returns once no notification can follow the call's result.
func (p *progress) stop() {
	close(p.done)
	p.running.Wait()
}
