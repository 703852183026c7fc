package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const origin = "supervisor"

type supervisor struct {
	*record
	service *consult.Service
	files   files
	judge   judge
	// newestTurn is the exchange that the last reading before a reply found.
	newestTurn string
}

// Run supervises a room until there is a reason to stop, which the state gives.
func Run(ctx context.Context, service *consult.Service, job Job) (State, error) {
	if err := Check(service, job); err != nil {
		return State{}, err
	}
	registry, err := service.Rooms()
	if err != nil {
		return State{}, err
	}
	s := &supervisor{service: service, files: filesOf(service.Settings.Home, registry.Project().ID, job.Alias)}
	release, err := s.files.hold(ctx, job.Alias)
	if err != nil {
		return State{}, err
	}
	defer release()
	if err := s.begin(registry.Project().ID, job); err != nil {
		return State{}, err
	}
	ctx, cancel := s.files.stoppable(ctx)
	defer cancel()
	reason, err := s.watch(ctx)
	return s.end(ctx, reason, err)
}

func (s *supervisor) save() error { return store.SaveJSON(s.files.record(), s.record) }

func (s *supervisor) say(format string, args ...any) {
	s.service.Progress(s.Alias + ": " + fmt.Sprintf(format, args...))
}

func (s *supervisor) redact(text string) string {
	return s.service.Gate.RedactString(withoutKey(text))
}

func (s *supervisor) begin(projectID string, job Job) (err error) {
	if s.record, err = s.files.load(); err != nil {
		return err
	}
	if !s.Running && s.StopReason != interrupted || s.Goal != job.Goal {
		s.Began = ""
	}
	s.State = State{
		ProjectID: projectID, Alias: job.Alias, Goal: job.Goal, Running: true, StartedAt: time.Now().UTC(),
		Replies: s.Replies, MaxReplies: cmp.Or(job.MaxReplies, defaultReplies), LastRunID: s.LastRunID,
	}
	s.Judge, s.judge, err = chooseJudge(s.service.Settings)
	if err = cmp.Or(err, store.Remove(s.files.stopSign())); err != nil {
		return err
	}
	return s.save()
}

func (s *supervisor) end(ctx context.Context, reason string, err error) (State, error) {
	switch {
	case errors.Is(context.Cause(ctx), errStopped):
		reason, err = stopped, nil
	case ctx.Err() != nil:
		reason, err = interrupted, ctx.Err()
	case fault.Is(err, "conversation.moved_on"):
		reason, err = personWrote, nil
	case reason == unreadable:
		err = fault.New("supervisor.verdict_unreadable", "the judge said neither SKIP nor REPLY with a short message", "reply yourself, and check that the judge's prompt asks for that form")
	}
	if s.Running, s.StopReason = false, cmp.Or(reason, blocked); err != nil {
		failure := fault.From(err)
		s.ErrorCode, s.Error, s.NextAction = failure.Code, s.redact(failure.Error()), failure.Next
	}
	return s.State, cmp.Or(err, s.save())
}
