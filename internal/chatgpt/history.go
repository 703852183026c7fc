package chatgpt

import (
	"context"
	"slices"
	"time"

	"chatgpt-pro/internal/chatgpt/markdown"
	"chatgpt-pro/internal/history"
)

// mostEmptyCopies in a row mean that Copy gives nothing here, and each press costs seconds.
const mostEmptyCopies = 2

// Reach says how far back to read. Its zero value means what the page shows on opening.
type Reach struct {
	// Last is how many messages are wanted, in place of what shows; AtLeast is a number to go on to in any case.
	Last, AtLeast int
	All           bool
	// Quiet is how long the top must stay still to count as the start.
	Quiet time.Duration
	// OnProgress, if set, is told the number of messages read after each exchange.
	OnProgress func(messages int)
}

// backWalk is the state of one walk from a conversation's end towards its start.
type backWalk struct {
	Reach
	page *Page
	view View
	// ids and thread.Messages are newest first while the walk lasts.
	ids         []string
	thread      history.Thread
	emptyCopies int
	// watchedFrom is the earliest that a request for the next older turns can have begun.
	// It is zero while that may have been before requests were watched.
	watchedFrom time.Time
	slowestLoad time.Duration
}

// History reads the loaded conversation in view backwards, as far as reach says. It gives an
// unbroken stretch that ends with the newest message, and says so if that falls short.
func (p *Page) History(ctx context.Context, view View, reach Reach) (history.Thread, error) {
	w := &backWalk{Reach: reach, page: p, view: view}
	if err := p.Tab.StartLogs(ctx); err != nil {
		return w.thread, err
	}
	mounted, err := w.begin(ctx)
	if err != nil {
		return w.thread, err
	}
	if len(mounted) == 0 || mounted[len(mounted)-1] == "" {
		return w.thread, unrecognized("turn_id_attribute")
	}
	for id := mounted[len(mounted)-1]; id != ""; {
		if err = w.read(ctx, id); err != nil || w.thread.Shortfall != "" || w.hasEnough(len(mounted)) {
			break
		}
		if id, err = w.earlier(ctx, id); err != nil {
			break
		}
	}
	if err == nil && len(w.ids) == 0 {
		err = unrecognized("turn")
	}
	slices.Reverse(w.thread.Messages)
	return w.thread, p.explain(ctx, err)
}

func (w *backWalk) begin(ctx context.Context) (mounted []string, err error) {
	err = w.page.callFor(ctx, time.Minute, &mounted, "beginHistory", w.ids)
	return mounted, err
}

func (w *backWalk) hasEnough(mounted int) bool {
	return !w.All && len(w.thread.Messages) >= max(w.Last, w.AtLeast) && (w.Last > 0 || len(w.ids) >= mounted)
}

// shownMessage is a message as the page gives it. Copied is nil if Copy was not pressed.
type shownMessage struct {
	Shown  markdown.Snapshot
	Copied *string
}

func (w *backWalk) read(ctx context.Context, id string) error {
	if slices.Contains(w.ids, id) {
		w.thread.Shortfall = "the page showed one exchange in two places"
		return nil
	}
	var shown *struct {
		Prompt, Answer shownMessage
		Folded, Media  bool
		Unfinished     string
	}
	if err := w.page.callFor(ctx, 2*time.Minute, &shown, "readExchange", id, len(w.ids) == 0, w.emptyCopies < mostEmptyCopies); err != nil {
		return err
	}
	if shown == nil {
		w.thread.Shortfall = "an exchange left the page before it could be read"
		return nil
	}
	prompt, err := w.message(history.User, id, shown.Prompt)
	if err != nil {
		return err
	}
	answer, err := w.message(history.Assistant, id, shown.Answer)
	if err != nil {
		return err
	}
	if answer.Unfinished = shown.Unfinished; shown.Folded {
		prompt.Unfinished = "folded"
	}
	if shown.Media {
		answer.Lost = append(answer.Lost, "An image or an embedded app is not included.")
	}
	w.ids, w.thread.Messages = append(w.ids, id), append(w.thread.Messages, answer, prompt)
	if w.OnProgress != nil {
		w.OnProgress(len(w.thread.Messages))
	}
	return nil
}

func (w *backWalk) message(role, id string, read shownMessage) (history.Message, error) {
	var copied string
	if read.Copied != nil {
		if copied, w.emptyCopies = *read.Copied, w.emptyCopies+1; copied != "" {
			w.emptyCopies = 0
		}
	}
	result, err := markdown.Recover(read.Shown, copied)
	return history.Message{Role: role, TurnID: id, Text: result.Markdown, Method: result.Method, Lost: result.Lost}, err
}
