package consult

import (
	"context"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/lock"
	"chatgpt-pro/rooms"
	"chatgpt-pro/runs"
)

// Status is the state of a repository's rooms and of the shared browser.
type Status struct {
	Project  rooms.Project `json:"project"`
	Registry struct {
		Path string `json:"path"`
	} `json:"registry"`
	Alias string `json:"alias"`
	Room  struct {
		Found    bool         `json:"found"`
		Selected *rooms.Room  `json:"selected"`
		Rooms    []rooms.Room `json:"rooms"`
	} `json:"room"`
	Locks struct {
		Browser LockStatus `json:"browser"`
	} `json:"locks"`
	// OpenRuns are those of every repository, since they share the browser.
	OpenRuns   []runs.Brief `json:"openRuns"`
	ModelCache *Models      `json:"modelCache"`
	NextAction string       `json:"nextAction"`
}

// LockStatus says who is sending, and what delays the next send.
type LockStatus struct {
	Busy  bool        `json:"busy"`
	Owner *lock.Owner `json:"owner"`
	lock.Pace
	// Redis is absent unless one is configured.
	Redis *RedisStatus `json:"redis,omitempty"`
}

// RedisStatus says whether other hosts are being heard.
type RedisStatus struct {
	Reachable bool   `json:"reachable"`
	Error     string `json:"error,omitempty"`
}

// LockStatus reads the profile's lock without taking it.
func (s *Service) LockStatus(ctx context.Context) (status LockStatus, err error) {
	if status.Owner, err = s.lock.Holder(); err != nil {
		return status, fault.Wrap(err, "status.failed", "cannot read the lock", "check the permissions of "+s.Settings.Home)
	}
	if status.Owner == nil {
		status.Owner = s.lock.Lessee(ctx)
	}
	status.Busy = status.Owner != nil
	if status.Pace, err = s.lock.Pace(ctx); status.CooldownUntil.Before(time.Now()) {
		status.CooldownUntil = time.Time{}
	}
	if outage := s.lock.Outage(); outage != nil {
		status.Redis = &RedisStatus{Error: outage.Error()}
	} else if s.lock.Shared() {
		status.Redis = &RedisStatus{Reachable: true}
	}
	return status, err
}

// Status writes nothing and needs no browser.
func (s *Service) Status(ctx context.Context, alias string) (*Status, error) {
	store, err := s.PeekRooms()
	if err != nil {
		return nil, err
	}
	registry, err := store.List()
	if err != nil {
		return nil, err
	}
	room, found, err := store.Get(alias)
	if err != nil {
		return nil, err
	}
	status := &Status{Project: store.Project(), Alias: alias, OpenRuns: []runs.Brief{}}
	status.Registry.Path, status.Room.Found, status.Room.Rooms = store.Path(), found, registry.Rooms
	if found {
		status.Room.Selected = &room
	}
	if status.Locks.Browser, err = s.LockStatus(ctx); err != nil {
		return nil, err
	}
	open, err := s.Runs.OpenRuns()
	if err != nil {
		return nil, err
	}
	status.NextAction = "ask a question: chatgpt-pro call --alias " + alias + ` "..."`
	var collect *runs.Run
	for _, run := range open {
		status.OpenRuns = append(status.OpenRuns, run.Brief())
		if run.Project.ID == status.Project.ID && (collect == nil || run.Room.Alias == alias) {
			collect = run
		}
	}
	if collect != nil {
		status.NextAction = "collect the open question: chatgpt-pro wait " + collect.RunID
	}
	status.ModelCache, err = s.cachedModels(ctx)
	return status, err
}
