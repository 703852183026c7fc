package consult

import (
	"cmp"
	"context"
	"errors"
	"sync"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

// errHandedBack ends the collecting of someone else's run, which stays as it was.
var errHandedBack = errors.New("the run was handed back")

// adoptions collects, for a waiter, the runs that hold its place and that no process is following.
type adoptions struct {
	service *Service
	ctx     context.Context
	cancel  context.CancelCauseFunc
	running sync.WaitGroup

	mutex   sync.Mutex
	active  int
	failure error
}

func (s *Service) newAdoptions(ctx context.Context) *adoptions {
	quiet := *s
	quiet.Progress, quiet.Attended, quiet.OnRun, quiet.onWait = func(string) {}, false, nil, nil
	a := &adoptions{service: &quiet}
	a.ctx, a.cancel = context.WithCancelCause(context.WithoutCancel(ctx))
	return a
}

// collect starts on each orphan among the holders. It reports whether any is being
// collected, and fails when one met something that would stop the waiter too.
func (a *adoptions) collect(found *obstacle) (busy bool, err error) {
	a.mutex.Lock()
	defer a.mutex.Unlock()
	if a.failure != nil {
		return false, a.failure
	}
	for _, holder := range found.holders {
		claim, err := a.service.Runs.TryClaim(holder.RunID)
		if err != nil {
			return false, err
		}
		if claim != nil {
			a.start(func() error { return a.adopt(claim) })
		}
	}
	for _, place := range found.elsewhere {
		if place.ConversationID == "" {
			continue
		}
		if stop := a.service.lock.Watch(a.ctx, place); stop != nil {
			a.start(func() error {
				defer stop()
				return a.service.watchPlace(a.ctx, place)
			})
		}
	}
	return a.active > 0, nil
}

// start is called with the mutex held.
func (a *adoptions) start(work func() error) {
	a.active++
	a.running.Go(func() {
		err := work()
		a.mutex.Lock()
		defer a.mutex.Unlock()
		if a.active--; stopsEveryone(err) {
			a.failure = err
		}
	})
}

func (a *adoptions) adopt(claim *runs.Claim) error {
	defer claim.Release()
	d := a.service.drive(claim, Patience{})
	d.adopted = true
	if err := d.resume(a.ctx); err != nil {
		shared := fault.From(err)
		return fault.New(shared.Code, shared.Msg, cmp.Or(d.remedy, shared.Next))
	}
	return nil
}

func (a *adoptions) stop() {
	a.cancel(errHandedBack)
	a.running.Wait()
}

// stopsEveryone reports whether a failure is about the browser or the account, and not about one conversation.
func stopsEveryone(err error) bool {
	return fault.Is(err, "auth.login_required", "auth.challenge", "chatgpt.outage", "page.load_failed", "browser.cdp_unreachable", "browser.disconnected",
		"chrome.cdp_unavailable", "chrome.no_display", "chrome.not_found", "chrome.profile_in_use", "store.write_failed")
}

// reap ends a run whose process died before it could send, and reports whether it was one.
func (s *Service) reap(ctx context.Context, run *runs.Run) bool {
	if run.AwaitsSender() {
		return false
	}
	claim, err := s.Runs.TryClaim(run.RunID)
	if claim == nil || err != nil {
		return false
	}
	defer claim.Release()
	if claim.State != runs.Prepared || claim.AwaitsSender() {
		return false
	}
	// The outcome is in that run's own receipt.
	_ = s.drive(claim, Patience{}).resume(ctx)
	return true
}
