package supervise

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/runs"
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
	redacted, _ := s.service.Gate.Redact("", []byte(withoutKey(text)))
	return string(redacted)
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

func (s *supervisor) watch(ctx context.Context) (reason string, err error) {
	if err := s.recoverReply(ctx); err != nil {
		return "", err
	}
	awaited, err := s.awaitRoom(ctx)
	if err != nil {
		return "", err
	}
	current, err := s.read(ctx)
	if err != nil {
		return "", err
	}
	if awaited != nil && !current.carries(awaited.MessageAnchor.Token) {
		return personWrote, nil
	}
	if err := s.adopt(current); err != nil {
		return "", err
	}
	for {
		if reason, err = s.step(ctx, current); reason != "" || err != nil {
			return reason, err
		}
		if current, err = s.read(ctx); err != nil {
			return "", err
		}
	}
}

// adopt fixes where a supervision begins. An interrupted one goes on as it was, unless the user has since
// asked through us. Only a new question from a person starts the count again.
func (s *supervisor) adopt(current *thread) error {
	if s.Began != "" {
		asked, err := s.lastAsked()
		if err != nil || asked == nil || asked.Origin == origin || !current.carries(asked.MessageAnchor.Token) || asked.StartedAt.After(s.StartedAt) {
			return err
		}
	}
	if s.Began = current.exchange(); s.authorOf(current) == nil && s.decided(s.Began) == nil {
		s.Replies = 0
	}
	return s.save()
}

// authorOf returns the decision whose reply is the thread's newest prompt, if it is one of ours.
func (s *supervisor) authorOf(current *thread) *decision {
	if index := slices.IndexFunc(s.Decisions, func(d *decision) bool { return current.carries(d.Token) }); index >= 0 {
		return s.Decisions[index]
	}
	return nil
}

// onlyWeWrote also looks behind our reply, as a person may have written while it queued.
func (s *supervisor) onlyWeWrote(current *thread) bool {
	author := s.authorOf(current)
	return current.exchange() == s.Began || author != nil && author.Exchange == current.earlier().exchange()
}

// step deals with the newest exchange, and returns no reason if it replied.
func (s *supervisor) step(ctx context.Context, current *thread) (reason string, err error) {
	if !s.onlyWeWrote(current) {
		return personWrote, nil
	}
	if s.Replies >= s.MaxReplies {
		return limitReached, nil
	}
	if !current.finished() {
		return s.awaitAnswer(ctx, current)
	}
	verdict, err := s.decide(ctx, current)
	if err != nil {
		return "", err
	}
	if verdict.Stop != "" {
		return verdict.Stop, nil
	}
	if reason, err := s.overtaken(ctx, verdict); reason != "" || err != nil {
		return reason, err
	}
	return "", s.reply(ctx, verdict)
}

// awaitAnswer waits for an answer that no run of ours follows, and then deals with it.
func (s *supervisor) awaitAnswer(ctx context.Context, current *thread) (reason string, err error) {
	s.say("waiting for the answer")
	if _, err = s.service.Read(ctx, s.Alias); err == nil {
		current, err = s.read(ctx)
	}
	if err != nil {
		return "", err
	}
	if !current.finished() {
		return moved, nil
	}
	return s.step(ctx, current)
}

func (s *supervisor) decide(ctx context.Context, current *thread) (*decision, error) {
	if earlier := s.decided(current.exchange()); earlier != nil {
		return earlier, nil
	}
	prompt, err := Prompt(s.service.Settings.Home)
	if err != nil {
		return nil, err
	}
	s.say("asking the judge (%s)", s.Judge)
	limited, cancel := context.WithTimeout(ctx, judgeTimeout)
	defer cancel()
	said, err := s.judge(limited, s.redact(fill(prompt, s.Goal, current.transcript(s.redact))))
	if err != nil {
		return nil, fault.New("supervisor.judge_failed", "the judge gave no verdict: "+clip(s.redact(err.Error()), 600), "check the judge's login and settings, then start the supervisor again")
	}
	verdict := readVerdict(said, s.service.Settings.BannedWords)
	if s.redact(verdict.Reply) != verdict.Reply {
		verdict = decision{Stop: unreadable}
	}
	verdict.Exchange, verdict.Answer = current.exchange(), current.answer()
	s.Decisions = append(s.Decisions, &verdict)
	return &verdict, s.save()
}

// overtaken gives the reason why a reply no longer fits the thread, if there is one.
func (s *supervisor) overtaken(ctx context.Context, verdict *decision) (reason string, err error) {
	now, err := s.read(ctx)
	if err != nil {
		return "", err
	}
	open, err := s.openCalls()
	switch {
	case err != nil:
		return "", err
	case now.exchange() != verdict.Exchange || slices.ContainsFunc(open, func(run *runs.Run) bool { return run.Origin != origin }):
		return personWrote, nil
	case !now.finished() || now.answer() != verdict.Answer || verdict.Token != "":
		return moved, nil
	}
	prompt, _ := now.prompt()
	s.newestTurn = prompt.TurnID
	return "", nil
}

func (s *supervisor) reply(ctx context.Context, verdict *decision) error {
	request := consult.Request{Prompt: verdict.Reply, Alias: s.Alias, RepoContext: "off", KeepLevel: true, RequestID: verdict.requestID(), Origin: origin}
	request.OnlyAfterTurn = s.newestTurn
	last, err := s.lastAsked()
	if err != nil {
		return err
	}
	if last != nil {
		asked := last.Desired
		if request.Model, request.KeepLevel = asked.Model, !asked.DefaultedToPro; !asked.DefaultedToPro {
			request.Level = asked.Level
		}
	}
	s.say("reply %d of %d: %s", s.Replies+1, s.MaxReplies, strings.Join(strings.Fields(verdict.Reply), " "))
	// Detached first, so that the count is right while the answer takes its hour.
	run, err := s.service.Call(ctx, request, consult.Patience{Detach: true})
	if err = cmp.Or(s.count(verdict, run), err); err != nil {
		return err
	}
	_, err = s.service.Wait(ctx, run.RunID)
	return err
}

// count records a reply that may have been sent.
func (s *supervisor) count(verdict *decision, run *runs.Run) error {
	if run == nil || run.State == runs.Prepared || run.State == runs.Failed && run.Sent == "no" || verdict.Token != "" {
		return nil
	}
	verdict.Token, s.LastRunID = run.MessageAnchor.Token, run.RunID
	s.Replies++
	return s.save()
}

// recoverReply counts a reply that left just before an earlier supervisor died.
func (s *supervisor) recoverReply(ctx context.Context) error {
	if len(s.Decisions) == 0 {
		return nil
	}
	last := s.Decisions[len(s.Decisions)-1]
	held, err := s.service.Runs.HoldRequest(ctx, s.ProjectID, last.requestID())
	if err != nil {
		return err
	}
	run := held.Run
	held.Release()
	if run != nil && !run.State.Final() {
		// Whether it left is settled by collecting it; if it did not, the decision is acted on anew.
		if run, err = s.service.Wait(ctx, run.RunID); run != nil && run.State == runs.Failed && run.Sent == "no" {
			return nil
		}
	}
	return cmp.Or(s.count(last, run), err)
}
