package lock

import (
	"context"
	"time"

	"github.com/redis/go-redis/v9"
)

// Cached returns what any host last gave to Cache under that name, or nil.
func (p *Profile) Cached(ctx context.Context, name string) (data []byte) {
	p.share(ctx, func(ctx context.Context, client *redis.Client) (err error) {
		data, err = client.Get(ctx, keyPrefix+"cache:"+name).Bytes()
		return err
	})
	return data
}

// Cache offers data to the other hosts for a while.
func (p *Profile) Cache(ctx context.Context, name string, data []byte, ttl time.Duration) {
	p.set(ctx, keyPrefix+"cache:"+name, data, ttl)
}
