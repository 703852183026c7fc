package supervise

import (
	"context"
	"slices"
)

// watch follows the room from exchange to exchange, until there is a reason to stop.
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
		return threadChanged, nil
	}
	return s.step(ctx, current)
}
