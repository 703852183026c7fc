package chatgpt

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"time"

	"chatgpt-pro/internal/chrome"
	"chatgpt-pro/internal/history"
)

// The site has no mark for a conversation's start, so the start is told from a slow load by what the page is doing.
const (
	// leastQuietAtTop is the shortest stillness that can pass for the start.
	leastQuietAtTop = 2 * time.Second
	// olderTimeout is how long the page may take to bring older turns.
	olderTimeout = 45 * time.Second
	olderPoll    = 250 * time.Millisecond
)

// above is what the page has above an exchange.
type above struct {
	Conversation string
	Earlier      string
	// Scrolled means that Earlier was not mounted at first.
	Scrolled bool
	AtTop    bool
	Busy     bool
}

// earlier returns the exchange before id. It is empty at the start, and when the page will not bring one.
func (w *backWalk) earlier(ctx context.Context, id string) (string, error) {
	began, stillSince := time.Now(), time.Now()
	for waited := false; ; waited = true {
		top, err := w.lookAbove(ctx, id)
		if err != nil || top.Earlier != "" {
			if waited || top.Scrolled {
				w.noteWait(began)
			}
			return top.Earlier, err
		}
		pending, failed := w.page.traffic(w.watchedFrom)
		if pending || top.Busy || !top.AtTop {
			stillSince = time.Now()
		}
		quiet := max(w.Quiet, leastQuietAtTop, 2*w.slowestLoad)
		switch still := time.Since(stillSince) >= quiet; {
		case still && failed:
			return "", w.giveUp(ctx, "a request failed while older messages were awaited")
		case still && w.watchedFrom.IsZero():
			if err := w.reopen(ctx); err != nil {
				return "", err
			}
			began, stillSince = time.Now(), time.Now()
		case still:
			return "", w.reachStart(ctx, id, quiet)
		case stillSince.Sub(began) > olderTimeout:
			return "", w.giveUp(ctx, fmt.Sprintf("the page neither brought older messages nor came to rest within %s", olderTimeout))
		}
	}
}

func (w *backWalk) lookAbove(ctx context.Context, id string) (top above, err error) {
	err = w.page.callFor(ctx, time.Minute, &top, "findEarlier", id, olderPoll.Milliseconds())
	if err == nil && top.Conversation != w.view.Conversation {
		return above{}, moved()
	}
	return top, err
}

// noteWait learns from a step that had to wait. If a request was answered meanwhile, older turns
// came under our eyes, and the request for the next ones cannot be older than this step.
func (w *backWalk) noteWait(began time.Time) {
	w.slowestLoad = max(w.slowestLoad, time.Since(began))
	_, requests := w.page.Tab.Logs()
	if slices.ContainsFunc(requests, func(r chrome.NetworkEntry) bool {
		return r.At.After(began) && r.Status == http.StatusOK && OnSite(r.URL)
	}) {
		w.watchedFrom = began
	}
}

// reopen loads the conversation again, this time watched: a short one asks for older turns as it opens.
func (w *backWalk) reopen(ctx context.Context) error {
	w.watchedFrom = time.Now()
	if _, err := w.page.Open(ctx, w.view.URL, w.view.Conversation); err != nil {
		return err
	}
	_, err := w.begin(ctx)
	return err
}

// giveUp ends the walk short of the start, with the page's own complaint if it has one.
func (w *backWalk) giveUp(ctx context.Context, why string) error {
	w.thread.Shortfall = why
	return w.checkWall(ctx)
}

func (w *backWalk) checkWall(ctx context.Context) error {
	view, err := w.page.Look(ctx, Anchor{})
	if wall := view.wall(); wall != nil {
		return wall.err()
	}
	return err
}

func (w *backWalk) reachStart(ctx context.Context, first string, quiet time.Duration) error {
	if err := w.checkWall(ctx); err != nil {
		return err
	}
	var shown shownMessage
	if err := w.page.callFor(ctx, time.Minute, &shown, "readOpening", first); err != nil {
		return err
	}
	opening, err := w.message(history.Assistant, "", shown)
	if opening.Text != "" {
		w.thread.Messages = append(w.thread.Messages, opening)
	}
	w.thread.StartEvidence = fmt.Sprintf("the page stayed at its top for %s with no older turn, no sign of loading and no unanswered or failed request; the site has no start marker",
		quiet.Round(100*time.Millisecond))
	return err
}
