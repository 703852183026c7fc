package consult

import (
	"context"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/lock"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

func placeOf(run *runs.Run) lock.Place {
	place := lock.Place{RunID: run.RunID, ConversationID: run.Work.ConversationID, ConversationURL: run.Room.ConversationURL, Lasts: longestAnswer(run)}
	if !run.SentAt.IsZero() {
		place.Lasts -= time.Since(run.SentAt)
	}
	return place
}

// asRun lets the rules of places judge another host's run. Rooms belong to one home, so it has none.
func asRun(place lock.Place) *runs.Run {
	run := &runs.Run{Work: runs.Work{ConversationID: place.ConversationID}}
	run.RunID = place.RunID + " on " + place.Hostname
	return run
}

// sharedObstacle applies the rules of places to this home's runs and those of other hosts together.
func (d *driver) sharedObstacle(ctx context.Context, live, ahead []*runs.Run) (*obstacle, error) {
	places, err := d.lock.Elsewhere(ctx)
	if err != nil {
		return nil, err
	}
	remote := map[*runs.Run]lock.Place{}
	slices.SortFunc(places, func(a, b lock.Place) int { return strings.Compare(a.RunID, b.RunID) })
	for _, place := range places {
		run := asRun(place)
		if !place.Waiting {
			live, remote[run] = append(live, run), place
		} else if place.RunID < d.run.RunID {
			ahead = append(ahead, run)
		}
	}
	found := placeObstacle(d.run.Run, live, ahead, int(d.Settings.MaxLive))
	if found == nil {
		return nil, nil
	}
	found.holders = slices.DeleteFunc(found.holders, func(holder *runs.Run) bool {
		place, isRemote := remote[holder]
		if isRemote {
			found.elsewhere = append(found.elsewhere, place)
		}
		return isRemote
	})
	return found, nil
}

// keepPlace renews a run's shared place until ctx ends. It reads the saved record, as the driver's own is changing.
func (s *Service) keepPlace(ctx context.Context, id string) {
	for s.lock.Shared() && clock.Sleep(ctx, time.Second) == nil {
		if run, err := s.Runs.Load(id); err == nil && generating(run) {
			s.lock.Renew(ctx, placeOf(run), true)
		}
	}
}

// releasePlace tells other hosts that the run needs no place, or that nobody is following it any more.
func (d *driver) releasePlace(ctx context.Context) {
	if d.run.Kind != runs.KindCall {
		return
	}
	if generating(d.run.Run) {
		d.lock.Renew(ctx, placeOf(d.run.Run), false)
	} else {
		d.lock.Free(ctx, placeOf(d.run.Run))
	}
	if warning := d.outageWarning(); warning != "" && d.run.Sent != runs.SentNo && !slices.Contains(d.run.Warnings, warning) {
		d.warn(warning)
	}
}

// watchPlace frees another host's place once its conversation has stopped generating, or cannot be read.
// The answer is left for that host to collect.
func (s *Service) watchPlace(ctx context.Context, place lock.Place) error {
	// Whoever can write to Redis must not get to choose where the browser goes.
	conversation, err := rooms.ParseConversation(place.ConversationURL)
	if err == nil {
		err = s.visit(ctx, conversation, func(page *chatgpt.Page, view chatgpt.View, err error) error {
			if err == nil && view.HasTurns {
				view, err = page.ScrollToEnd(ctx)
			}
			if err == nil && view.Newest.Running() {
				_, err = page.AwaitIdle(ctx, time.Hour)
			}
			return err
		})
	}
	if ctx.Err() == nil && !stopsEveryone(err) && !fault.Is(err, "chatgpt.throttled") {
		s.lock.Free(ctx, place)
	}
	return err
}

func (s *Service) outageWarning() string {
	if outage := s.lock.Outage(); outage != nil {
		return outage.Error() + ", so the lock, places and pacing cover this machine only"
	}
	return ""
}

func (s *Service) requireRedis() error {
	switch outage := s.lock.Outage(); {
	case !s.Settings.RedisRequired:
	case !s.lock.Shared():
		return fault.New("lock.redis_unavailable", "Redis is required, but none is configured", "set CHATGPT_PRO_REDIS_URL, or drop --redis-required")
	case outage != nil:
		return fault.New("lock.redis_unavailable", outage.Error(), "start it or correct CHATGPT_PRO_REDIS_URL; without --redis-required, this machine goes on alone")
	}
	return nil
}
