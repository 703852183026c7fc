package lock

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/redis/go-redis/v9"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// Both moments are read from their keys' TTLs, so the hosts' clocks need not agree.
const (
	lastSendKey = keyPrefix + "last-send"
	cooldownKey = keyPrefix + "cooldown"
	lastSendTTL = 24 * time.Hour
)

// moment is a stored time. The last send and the cooldown have a file each,
// because a throttle can be met by a process that does not hold the lock.
type moment struct {
	SchemaVersion int       `json:"schemaVersion"`
	At            time.Time `json:"at"`
}

// Pace is what delays the next send.
type Pace struct {
	LastSend      time.Time `json:"lastSendAt,omitzero"`
	CooldownUntil time.Time `json:"cooldownUntil,omitzero"`
}

// Pace returns the time of the last send and the end of the cooldown.
func (p *Profile) Pace(ctx context.Context) (Pace, error) {
	lastSend, sendErr := p.load("last-send.json")
	cooldown, cooldownErr := p.load("cooldown.json")
	if lastSend.After(time.Now()) {
		// The clock was set back.
		lastSend = time.Time{}
	}
	if left := p.timeLeft(ctx, lastSendKey); left > 0 {
		lastSend = later(lastSend, time.Now().Add(left-lastSendTTL))
	}
	if left := p.timeLeft(ctx, cooldownKey); left > 0 {
		cooldown = later(cooldown, time.Now().Add(left))
	}
	return Pace{lastSend, cooldown}, errors.Join(sendErr, cooldownErr)
}

func (p *Profile) timeLeft(ctx context.Context, key string) (left time.Duration) {
	p.share(ctx, func(ctx context.Context, client *redis.Client) (err error) {
		left, err = client.PTTL(ctx, key).Result()
		return err
	})
	return left
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b.UTC()
}

// BeforeSend notes that Send is about to be pressed. After an error it must not be.
func (h *Held) BeforeSend(ctx context.Context) error {
	if h.lease != nil {
		// Whoever holds a lease owes the others its place, even if Redis failed a moment ago.
		h.profile.redis.forgetFailure()
	}
	h.profile.Announce(ctx, h.Place)
	// The place comes first: if the lease still stands now, its next holder is sure to see the place.
	if h.lease != nil && (h.profile.Outage() != nil || h.lease.refresh(ctx) != nil) {
		why := "it lapsed or was removed"
		if outage := h.profile.Outage(); outage != nil {
			why = outage.Error()
		}
		return fault.New("lock.lease_lost", "the Redis lease was lost, so nothing was sent: "+why, "run the command again")
	}
	h.profile.set(ctx, lastSendKey, 1, lastSendTTL)
	return h.profile.save("last-send.json", time.Now())
}

// StartCooldown holds back every send for a while.
func (p *Profile) StartCooldown(ctx context.Context, length time.Duration) error {
	p.set(ctx, cooldownKey, 1, length)
	return p.save("cooldown.json", time.Now().Add(length))
}

func (p *Profile) load(name string) (time.Time, error) {
	var saved moment
	if err := store.LoadJSON(filepath.Join(p.dir, name), 1, &saved); !errors.Is(err, fs.ErrNotExist) {
		return saved.At, err
	}
	return time.Time{}, nil
}

func (p *Profile) save(name string, at time.Time) error {
	return store.SaveJSON(filepath.Join(p.dir, name), moment{1, at.UTC()})
}
