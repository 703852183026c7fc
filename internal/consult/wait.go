package consult

import (
	"context"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/runs"
)

// Wait collects a run's answer. While another process drives the run it follows, and takes over if that one stops.
func (s *Service) Wait(ctx context.Context, id string) (*runs.Run, error) {
	return s.join(ctx, id, Patience{}, time.Now().Add(s.Settings.Timeout))
}

func (s *Service) join(ctx context.Context, id string, patience Patience, deadline time.Time) (*runs.Run, error) {
	for told := false; ; told = true {
		claim, err := s.Runs.TryClaim(id)
		if err != nil {
			return nil, err
		}
		if claim != nil {
			defer claim.Release()
			d := s.drive(claim, patience)
			d.deadline = deadline
			return claim.Run, d.resume(ctx)
		}
		if patience.Detach {
			if run, err := s.Runs.Load(id); err != nil || run.State == runs.Sent && run.Work.ConversationID != "" {
				return s.asSeenByFollower(id, err)
			}
		}
		if !told {
			s.say("another process is following run %s; waiting for it", id)
		}
		if err = clock.Sleep(ctx, 200*time.Millisecond); err == nil && time.Now().After(deadline) {
			err = timedOut(s.Settings.Timeout)
		}
		if err != nil {
			return s.asSeenByFollower(id, err)
		}
	}
}

// asSeenByFollower returns a run with the follower's own failure, which is not written to it.
func (s *Service) asSeenByFollower(id string, failure error) (*runs.Run, error) {
	run, err := s.Runs.Load(id)
	if err != nil {
		return nil, err
	}
	if !run.State.Final() {
		if run.SetError(nil); failure != nil {
			run.SetError(fault.From(failure))
		}
		run.OK, run.NextAction = failure == nil, collectLater(id)
	}
	return run, run.Err()
}
