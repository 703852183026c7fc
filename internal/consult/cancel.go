package consult

import (
	"context"
	"errors"
	"fmt"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

var errCancelled = errors.New("the run was cancelled")

func cancelled() error {
	return &fault.Error{Code: "run.cancelled", Msg: "the run was cancelled", Next: "ask again if you still need the answer", Err: errCancelled}
}

// Cancel ends an open run and frees its place. It never presses Stop, so an answer may still appear on the site.
func (s *Service) Cancel(ctx context.Context, name string) (*runs.Run, error) {
	run, err := s.Runs.Find(name)
	if err != nil {
		return nil, err
	}
	if !run.State.Final() {
		if run, err = s.cancelOpen(ctx, run.RunID); err != nil {
			return nil, err
		}
	}
	if run.ErrorCode != "run.cancelled" {
		return nil, fault.New("run.already_final", fmt.Sprintf("run %s has already ended as %s", run.RunID, run.State), "chatgpt-pro runs show "+run.RunID)
	}
	return run, nil
}

func (s *Service) cancelOpen(ctx context.Context, id string) (*runs.Run, error) {
	if err := s.Runs.AskToCancel(id); err != nil {
		return nil, err
	}
	for deadline := time.Now().Add(30 * time.Second); time.Now().Before(deadline); {
		claim, err := s.Runs.TryClaim(id)
		if err != nil {
			return nil, err
		}
		if claim != nil {
			defer claim.Release()
			if err := s.drive(claim, Patience{}).resume(ctx); !claim.State.Final() {
				return nil, err
			}
			return claim.Run, nil
		}
		if err := clock.Sleep(ctx, 100*time.Millisecond); err != nil {
			return nil, err
		}
	}
	return nil, fault.New("lock.timeout", "the process that has this run does not respond", "the run is cancelled as soon as that process resumes or ends")
}

// cancellable returns a context that ends when another process asks for the run to be cancelled.
func (d *driver) cancellable(ctx context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(ctx)
	id := d.run.RunID
	go func() {
		for clock.Sleep(ctx, 500*time.Millisecond) == nil {
			if d.Runs.CancelAsked(id) {
				cancel(cancelled())
			}
		}
	}()
	return ctx, func() { cancel(nil) }
}
