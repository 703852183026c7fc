package consult

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"chatgpt-pro/internal/clock"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/lock"
	"chatgpt-pro/runs"
)

// Patience says how long a caller waits.
type Patience struct {
	// NoWait fails at once instead of queueing.
	NoWait bool
	// Detach returns as soon as any later process could collect the answer.
	Detach bool
}

// obstacle is why a run may not send yet.
type obstacle struct {
	reason string
	// until is when the obstacle lapses by itself, if that is known.
	until time.Time
	// holders are the sent runs whose end would lift it.
	holders []*runs.Run
	// elsewhere are the holders on other hosts.
	elsewhere []lock.Place
	// homeOnly means that other hosts need not wait behind this run.
	homeOnly bool
	details  map[string]any
}

// generating reports whether a run holds a place. One that nobody could read to its end stops counting in time.
func generating(run *runs.Run) bool {
	return run.Kind == runs.KindCall && (run.State == runs.Sending || run.State == runs.Sent) && !run.Work.Idle && time.Since(run.SentAt) < longestAnswer(run)
}

func longestAnswer(run *runs.Run) time.Duration {
	return max(time.Duration(run.ResponseTimeoutMs)*time.Millisecond, time.Hour)
}

func sameRoom(a, b *runs.Run) bool {
	return a.Room.Alias != "" && a.Room.Alias == b.Room.Alias && a.Project.ID == b.Project.ID &&
		a.Room.ThreadMode != Fresh && b.Room.ThreadMode != Fresh
}

// inTheWay reports whether earlier has the conversation that later needs, or is about to move its room.
func inTheWay(earlier, later *runs.Run) bool {
	if earlier.Work.ConversationID == "" || earlier.State == runs.Prepared && sameRoom(earlier, later) {
		return sameRoom(earlier, later)
	}
	return earlier.Work.ConversationID == later.Work.ConversationID
}

// placeObstacle applies the rules of places: one open question for each conversation,
// at most maxLive answers at once, and waiters in order of arrival.
func placeObstacle(run *runs.Run, live, waitingAhead []*runs.Run, maxLive int) *obstacle {
	holdersFor := func(waiter *runs.Run) []*runs.Run {
		return slices.DeleteFunc(slices.Clone(live), func(other *runs.Run) bool { return !inTheWay(other, waiter) })
	}
	if holders := holdersFor(run); len(holders) > 0 {
		return &obstacle{reason: "this conversation has an open question, run " + holders[0].RunID, holders: holders}
	}
	if len(live) >= maxLive {
		return &obstacle{reason: fmt.Sprintf("%d answers are being generated, and max-live is %d", len(live), maxLive), holders: live}
	}
	for _, ahead := range waitingAhead {
		// A waiter that is stuck behind its own conversation holds up no other.
		if inTheWay(ahead, run) || len(holdersFor(ahead)) == 0 {
			return &obstacle{reason: "earlier calls are ahead in the queue"}
		}
	}
	return nil
}

func (d *driver) obstacle(ctx context.Context) (*obstacle, error) {
	// The runs are read before the room, and a run binds its room before it saves its
	// address: so a room that is being bound is never taken for free and unbound.
	open, err := d.Runs.OpenRuns()
	if err != nil {
		return nil, err
	}
	if moved, err := d.followRoom(d.run.Run); err != nil {
		return nil, err
	} else if moved {
		if err := d.run.Save(); err != nil {
			return nil, err
		}
	}
	var live, ahead []*runs.Run
	for _, other := range open {
		switch {
		case other.RunID == d.run.RunID:
		case generating(other):
			live = append(live, other)
		case other.State == runs.Prepared && !d.reap(ctx, other) && other.RunID < d.run.RunID && d.Runs.Queued(other.RunID):
			ahead = append(ahead, other)
		}
	}
	pace, err := d.lock.Pace(ctx)
	if err != nil {
		return nil, err
	}
	if time.Now().Before(pace.CooldownUntil) {
		return &obstacle{reason: "ChatGPT throttled a request; the cooldown ends at " + pace.CooldownUntil.Local().Format(time.TimeOnly),
			until: pace.CooldownUntil, details: map[string]any{"cooldownUntil": pace.CooldownUntil}}, nil
	}
	if found, err := d.sharedObstacle(ctx, live, ahead); found != nil || err != nil {
		return found, err
	}
	if next := pace.LastSend.Add(d.Settings.SendInterval); time.Now().Before(next) {
		return &obstacle{reason: fmt.Sprintf("sends are %s apart", d.Settings.SendInterval), until: next, details: map[string]any{"pacing": true}}, nil
	}
	return nil, nil
}

// tryTurn takes the lock, or keeps the run's position in the queue, here and among the hosts.
func (d *driver) tryTurn(ctx context.Context) (*lock.Held, *obstacle, error) {
	d.run.SetQueued(true)
	held, found, err := d.lockIfClear(ctx)
	if place := placeOf(d.run.Run); held != nil {
		held.Place = place
		go d.keepPlace(ctx, d.run.RunID)
	} else if err == nil && !found.homeOnly {
		place.Waiting = true
		d.lock.Announce(ctx, place)
	}
	if warning := d.outageWarning(); warning != "" && !d.Settings.RedisRequired {
		d.run.Warn(warning)
	}
	return held, found, err
}

// lockIfClear takes the lock if nothing is in the way, checking outside it and again inside.
func (d *driver) lockIfClear(ctx context.Context) (*lock.Held, *obstacle, error) {
	if found, err := d.obstacle(ctx); found != nil || err != nil {
		return nil, found, err
	}
	held, found, err := d.tryLock(ctx, lock.Owner{Operation: "call", RunID: d.run.RunID})
	if held == nil {
		return nil, found, err
	}
	if found, err := d.obstacle(ctx); found != nil || err != nil {
		held.Release()
		return nil, found, err
	}
	return held, nil, nil
}

func (s *Service) tryLock(ctx context.Context, owner lock.Owner) (*lock.Held, *obstacle, error) {
	owner.RepoRoot = s.Root
	held, holder, err := s.lock.TryAcquire(ctx, owner)
	if held != nil || err != nil {
		return held, nil, err
	}
	return nil, &obstacle{reason: "the browser is in use by " + holder.String(), homeOnly: holder.Unleased, details: map[string]any{"owner": holder}}, nil
}

// queue repeats try until it gives the lock, telling the caller once of each reason for waiting.
func (s *Service) queue(ctx context.Context, patience Patience, try func(context.Context) (*lock.Held, *obstacle, error)) (*lock.Held, error) {
	limit := cmp.Or(s.Settings.LockTimeout, s.Settings.Timeout)
	began := time.Now()
	adoptions := s.newAdoptions(ctx)
	defer adoptions.stop()
	told := map[string]bool{}
	tell := func(say func(string), what string) {
		if what != "" && !told[what] {
			told[what] = true
			say(what)
		}
	}
	for {
		held, found, err := try(ctx)
		if missing := s.requireRedis(); missing != nil {
			if held != nil {
				held.Release()
			}
			return nil, missing
		}
		tell(func(warning string) { s.say("warning: %s", warning) }, s.outageWarning())
		if held != nil || err != nil {
			return held, err
		}
		busy, err := adoptions.collect(found)
		switch waited := time.Since(began); {
		case err != nil:
			return nil, err
		// A finished answer that nobody has read yet is no reason to refuse, and nor is the pacing.
		case patience.NoWait && found.details["pacing"] == nil && (!busy || waited > s.Settings.QuietPeriod+10*time.Second):
			return nil, found.err("lock.busy", "", "try again later, or drop --no-wait to queue")
		case waited > limit:
			return nil, found.err("lock.timeout", fmt.Sprintf("gave up after %s: ", limit), "chatgpt-pro status shows what is running; --lock-timeout-ms waits longer")
		}
		tell(s.sayWaiting, found.reason)
		// Other processes raise no event when they finish, so this one looks, less often as time passes.
		pause := min(30*time.Millisecond+time.Since(began)/20, 500*time.Millisecond)
		if !found.until.IsZero() {
			pause = min(time.Until(found.until), time.Second, limit-time.Since(began))
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return nil, err
		}
	}
}

func (o *obstacle) err(code, preface, next string) error {
	return &fault.Error{Code: code, Msg: preface + o.reason, Next: next, Details: o.details}
}
