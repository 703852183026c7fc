package lock

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"github.com/bsm/redislock"
	"github.com/redis/go-redis/v9"

	"chatgpt-pro/internal/clock"
)

const (
	leaseKey = keyPrefix + "lease"
	// leaseTTL is how long other hosts wait for a process that has died or been suspended.
	leaseTTL = 10 * time.Second
)

// lease is a Redis key that this process keeps alive until it releases it.
type lease struct {
	server *server
	lock   *redislock.Lock
	stop   context.CancelFunc
}

// lessee is the lease's value, after its token.
type lessee struct {
	Owner
	Home  string `json:"home"`
	token string
}

// obtain returns nil if the key is taken or Redis is away. The holder's own token takes the key over.
func (p *Profile) obtain(ctx context.Context, key, token, metadata string) *lease {
	var obtained *redislock.Lock
	p.share(ctx, func(ctx context.Context, client *redis.Client) (err error) {
		obtained, err = redislock.Obtain(ctx, client, key, leaseTTL, &redislock.Options{Token: token, Metadata: metadata})
		if errors.Is(err, redislock.ErrNotObtained) {
			return nil
		}
		return err
	})
	if obtained == nil {
		return nil
	}
	ctx, stop := context.WithCancel(context.WithoutCancel(ctx))
	l := &lease{p.redis, obtained, stop}
	go l.keepAlive(ctx)
	return l
}

func (l *lease) keepAlive(ctx context.Context) {
	for clock.Sleep(ctx, leaseTTL/5) == nil {
		if errors.Is(l.refresh(ctx), redislock.ErrNotObtained) {
			return
		}
	}
}

// refresh asks even during an outage: only Redis can say whether the lease still stands.
func (l *lease) refresh(ctx context.Context) error {
	ctx, cancel := brieflyDetached(ctx)
	defer cancel()
	err := l.lock.Refresh(ctx, leaseTTL, nil)
	if err != nil && !errors.Is(err, redislock.ErrNotObtained) {
		l.server.fail(err)
	}
	return err
}

func (p *Profile) release(l *lease) {
	if l == nil {
		return
	}
	l.stop()
	p.share(context.Background(), func(ctx context.Context, _ *redis.Client) error {
		if err := l.lock.Release(ctx); !errors.Is(err, redislock.ErrLockNotHeld) {
			return err
		}
		return nil
	})
}

// lessee returns who has the lease, or nil.
func (p *Profile) lessee(ctx context.Context) (holder *lessee) {
	p.share(ctx, func(ctx context.Context, client *redis.Client) error {
		value, err := client.Get(ctx, leaseKey).Result()
		if err == nil {
			token, details, _ := strings.Cut(value, "{")
			holder = &lessee{token: token}
			// Only the key decides; the name is a courtesy.
			_ = json.Unmarshal([]byte("{"+details), holder)
		}
		return err
	})
	return holder
}

// acquireShared takes the lease and then the flock.
func (p *Profile) acquireShared(ctx context.Context, owner Owner) (*Held, Owner, error) {
	home, err := p.homeID()
	if err != nil {
		return nil, Owner{}, err
	}
	metadata, _ := json.Marshal(lessee{Owner: owner, Home: home})
	lease := p.obtain(ctx, leaseKey, rand.Text(), string(metadata))
	var rival lessee
	if lease == nil {
		if found := p.lessee(ctx); found != nil {
			rival = *found
		}
		if rival.Home != home && p.Outage() == nil {
			return nil, rival.Owner, nil
		}
	}
	held, holder, err := p.acquireFile(ctx, owner)
	if held == nil {
		holder.Unleased = lease != nil
		p.release(lease)
		return nil, holder, err
	}
	if lease == nil {
		// The lease is this home's, and the flock was free: its holder is dead, or has not begun.
		lease = p.obtain(ctx, leaseKey, rival.token, string(metadata))
	} else if lease.refresh(ctx) != nil {
		// This process was the one that had not begun.
		lease.stop()
		lease = nil
	}
	if held.lease = lease; lease == nil && p.Outage() == nil {
		held.Release()
		return nil, Owner{}, nil
	}
	return held, owner, nil
}
