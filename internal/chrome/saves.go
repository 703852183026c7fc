package chrome

import (
	"context"
	"net/http"
	"time"
)

const (
	longestSave = 5 * time.Second
	saveLull    = 150 * time.Millisecond
)

// AwaitSaves waits a short while for the page's own writes to be answered, since closing the tab
// would abort them and leave the account half changed. It sees those made since StartLogs.
func (t *Tab) AwaitSaves(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, longestSave)
	defer cancel()
	for {
		before, _ := t.logs.writes()
		// The page times the lull itself, so that a starved one has had its turn to send the next write.
		err := t.Eval(ctx, saveLull, nil, "(ms) => new Promise((resolve) => setTimeout(resolve, ms))", saveLull.Milliseconds())
		if after, unanswered := t.logs.writes(); err != nil || after == before && unanswered == 0 {
			return
		}
	}
}

// writes counts the requests that may change something: the answered, and the rest.
func (l *logs) writes() (answered, unanswered int) {
	l.mutex.Lock()
	defer l.mutex.Unlock()
	for _, entry := range l.network {
		switch {
		case entry.Method == http.MethodGet:
		case entry.Unanswered():
			unanswered++
		default:
			answered++
		}
	}
	return answered, unanswered
}
