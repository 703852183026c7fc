package lock

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	placesKey = keyPrefix + "places"
	// blindTTL is for a place whose conversation is not known, so that nobody else can see it end.
	blindTTL = time.Minute
)

// Place is a run as other hosts see it: waiting its turn, or being answered.
type Place struct {
	SchemaVersion   int    `json:"schemaVersion"`
	Home            string `json:"home"`
	Hostname        string `json:"hostname"`
	RunID           string `json:"runId"`
	Waiting         bool   `json:"waiting,omitempty"`
	ConversationID  string `json:"conversationId,omitempty"`
	ConversationURL string `json:"conversationUrl,omitempty"`
	// Lasts is how much longer a sent run counts if nobody sees it end.
	Lasts time.Duration `json:"-"`
}

func (p Place) key() string      { return keyPrefix + "place:" + p.Home + ":" + p.RunID }
func (p Place) watchKey() string { return keyPrefix + "watch:" + p.Home + ":" + p.RunID }

func (p Place) ttl() time.Duration {
	switch {
	case p.Waiting:
		return leaseTTL
	case p.ConversationID == "":
		return blindTTL
	}
	return max(p.Lasts, time.Second)
}

// change applies one transaction to a place, which is this home's unless it names another.
func (p *Profile) change(ctx context.Context, place Place, edit func(ctx context.Context, tx redis.Pipeliner, place Place, value []byte)) {
	p.share(ctx, func(ctx context.Context, client *redis.Client) (err error) {
		if place.Home == "" {
			if place.Home, err = p.homeID(); err != nil {
				// Taking the lock reports this.
				return nil
			}
			place.SchemaVersion, place.Hostname = 1, hostname()
		}
		value, _ := json.Marshal(place)
		_, err = client.TxPipelined(ctx, func(tx redis.Pipeliner) error {
			edit(ctx, tx, place, value)
			return nil
		})
		return err
	})
}

// Announce shows the other hosts a run that this process attends. A waiting one has to be repeated every few seconds.
func (p *Profile) Announce(ctx context.Context, place Place) {
	p.change(ctx, place, func(ctx context.Context, tx redis.Pipeliner, place Place, value []byte) {
		tx.Set(ctx, place.key(), value, place.ttl())
		tx.Set(ctx, place.watchKey(), "owner", leaseTTL)
		tx.SAdd(ctx, placesKey, place.key())
		tx.Expire(ctx, placesKey, 7*24*time.Hour)
	})
}

// Renew updates a place, but never brings back a freed one. Unless it is attended, another host may watch it.
func (p *Profile) Renew(ctx context.Context, place Place, attended bool) {
	p.change(ctx, place, func(ctx context.Context, tx redis.Pipeliner, place Place, value []byte) {
		tx.SetXX(ctx, place.key(), value, place.ttl())
		if attended {
			tx.SetXX(ctx, place.watchKey(), "owner", leaseTTL)
		} else {
			tx.Del(ctx, place.watchKey())
		}
	})
}

// Free gives a place up.
func (p *Profile) Free(ctx context.Context, place Place) {
	p.change(ctx, place, func(ctx context.Context, tx redis.Pipeliner, place Place, _ []byte) {
		tx.Del(ctx, place.key(), place.watchKey())
		tx.SRem(ctx, placesKey, place.key())
	})
}

// Watch makes this process the one that looks after another host's place. It returns nil while some process does.
func (p *Profile) Watch(ctx context.Context, place Place) (stop func()) {
	if lease := p.obtain(ctx, place.watchKey(), rand.Text(), ""); lease != nil {
		return func() { p.release(lease) }
	}
	return nil
}

var listPlaces = redis.NewScript(`
local places = {}
for _, key in ipairs(redis.call("SMEMBERS", KEYS[1])) do
	local place = redis.call("GET", key)
	if place then table.insert(places, place) else redis.call("SREM", KEYS[1], key) end
end
return places`)

// Elsewhere returns the places of other homes. For this home's own, its files are the truth.
func (p *Profile) Elsewhere(ctx context.Context) (places []Place, err error) {
	var values []string
	p.share(ctx, func(ctx context.Context, client *redis.Client) (err error) {
		values, err = listPlaces.Run(ctx, client, []string{placesKey}).StringSlice()
		return err
	})
	for _, value := range values {
		home, err := p.homeID()
		if err != nil {
			return nil, err
		}
		var place Place
		if json.Unmarshal([]byte(value), &place) == nil && place.Home != home {
			places = append(places, place)
		}
	}
	return places, nil
}
