package consult

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"time"

	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
)

// repeatWindow is how long after its end a run that nobody was given still answers a repeat.
const repeatWindow = 10 * time.Minute

// Repeats says which earlier run a request without an id joins, if it is identical.
type Repeats bool

const (
	// JoinOpen suits callers who have other ways to read an answer, and may then mean the same words anew.
	JoinOpen Repeats = false
	// JoinUndelivered also joins a run that has just ended unseen, for hosts that retry a call by themselves.
	JoinUndelivered Repeats = true
)

// Submit records a question that any process may send, and returns without touching the browser: Await
// sets it going. A repeat joins the earlier run, by its request id or else by being identical.
func (s *Service) Submit(ctx context.Context, request Request, repeats Repeats) (id string, joined bool, err error) {
	var claim *runs.Claim
	var key string
	if request.RequestID != "" {
		claim, id, err = s.begin(ctx, request)
	} else {
		key = s.repeatKey(request, repeats)
		claim, id, err = s.beginOnce(ctx, request, key, func(run *runs.Run) (bool, error) {
			if !run.State.Final() || repeats == JoinOpen {
				return !run.State.Final(), nil
			}
			return s.answersRepeat(run)
		})
	}
	if claim == nil {
		return id, err == nil, err
	}
	defer claim.Release()
	patience := max(cmp.Or(s.Settings.LockTimeout, s.Settings.Timeout), collectorStartTime)
	claim.Work.Background = &runs.Background{SendBy: time.Now().UTC().Add(patience), RepeatKey: key}
	return claim.RunID, false, claim.Save()
}

// repeatKey keeps the two kinds of caller apart, since only one of them says what it has been given.
func (s *Service) repeatKey(request Request, repeats Repeats) string {
	request.Prompt, request.Confirmed = unixLines.Replace(request.Prompt), false
	encoded, _ := json.Marshal([]any{s.Root, request, repeats})
	return "repeat:" + store.Hash(encoded)
}

// answersRepeat reports whether a finished run's caller can still be waiting for it, and has not gone on to other things.
func (s *Service) answersRepeat(run *runs.Run) (bool, error) {
	if run.SentNothing() || run.ErrorCode == "run.cancelled" || time.Since(run.CompletedAt) >= repeatWindow {
		return false, nil
	}
	if run.Room.Alias == "" || run.Room.ThreadMode == Fresh {
		return true, nil
	}
	room, _, err := s.roomsOf(run).Get(run.Room.Alias)
	if conversation, _ := room.Conversation(); err != nil || run.Room.AliasBound && conversation.ID != run.Work.ConversationID {
		return false, err
	}
	later, _, err := s.Runs.Survey(runs.Filter{ProjectID: run.Project.ID, Alias: run.Room.Alias, Since: run.CompletedAt})
	return !slices.ContainsFunc(later, func(other *runs.Run) bool { return !other.SentNothing() && other.Room.ThreadMode != Fresh }), err
}

// Delivered notes that the caller has a finished run's outcome, so that the same words are a new question.
func (s *Service) Delivered(ctx context.Context, run *runs.Run) {
	background := run.Work.Background
	if !run.State.Final() || background == nil || background.RepeatKey == "" || ctx.Err() != nil {
		return
	}
	// Failing only leaves the run to be joined until the window closes.
	if held, err := s.Runs.HoldRequest(ctx, run.Project.ID, background.RepeatKey); err == nil {
		defer held.Release()
		if held.Run != nil && held.Run.RunID == run.RunID {
			_ = held.Assign("")
		}
	}
}

// sendSubmitted sends a run that another process prepared, and keeps its record told of why it queues.
func (d *driver) sendSubmitted(ctx context.Context) error {
	service, err := d.serviceAt(d.run.Project.Root)
	if err != nil {
		return d.conclude(ctx, err)
	}
	service.Progress = d.Progress
	service.onWait = func(reason string) {
		d.run.Work.Background.Waiting = reason
		// The save that matters comes before Send, and reports its own failure.
		_ = d.run.Save()
	}
	// The time for the answer begins when the question is sent.
	d.Service, d.deadline = service, time.Time{}
	return d.sendAndCollect(ctx)
}

// serviceAt returns a service of the caller's own for a repository: context that is made again must be that one's.
func (s *Service) serviceAt(root string) (*Service, error) {
	if root == s.Root {
		return new(*s), nil
	}
	other, err := Open(root)
	if err != nil {
		return nil, err
	}
	other.Settings.CDPURL, other.Settings.Timeout, other.Attended = s.Settings.CDPURL, s.Settings.Timeout, s.Attended
	return other, nil
}
