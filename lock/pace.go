package lock

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"chatgpt-pro/internal/store"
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
func (p *Profile) Pace(context.Context) (Pace, error) {
	lastSend, sendErr := p.load("last-send.json")
	cooldown, cooldownErr := p.load("cooldown.json")
	if lastSend.After(time.Now()) {
		// The clock was set back.
		lastSend = time.Time{}
	}
	return Pace{lastSend, cooldown}, errors.Join(sendErr, cooldownErr)
}

// BeforeSend notes that Send is about to be pressed. After an error it must not be.
func (h *Held) BeforeSend(context.Context) error {
	return h.profile.save("last-send.json", time.Now())
}

// StartCooldown holds back every send for a while.
func (p *Profile) StartCooldown(_ context.Context, length time.Duration) error {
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
