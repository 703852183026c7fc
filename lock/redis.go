package lock

import (
	"context"
	"crypto/rand"
	"errors"
	"io/fs"
	"path/filepath"
	"sync"
	"time"

	"github.com/redis/go-redis/v9"
	"github.com/redis/go-redis/v9/logging"
	"github.com/redis/go-redis/v9/maintnotifications"

	"chatgpt-pro/internal/store"
)

const (
	keyPrefix    = "chatgpt-pro:v1:"
	redisTimeout = 2 * time.Second
	// outageRest is how long a Redis that failed is left alone, so that its timeout is paid once.
	outageRest = time.Minute
)

// server is a Redis, and what this process knows of its health.
type server struct {
	client *redis.Client

	mutex    sync.Mutex
	failure  error
	failedAt time.Time
}

// servers holds one pool for each URL, however many profiles a long-lived process opens.
var servers sync.Map

var silenceClient = sync.OnceFunc(logging.Disable)

func serverAt(url string) *server {
	connect, _ := servers.LoadOrStore(url, sync.OnceValue(func() *server { return newServer(url) }))
	return connect.(func() *server)()
}

func newServer(url string) *server {
	silenceClient()
	options, err := redis.ParseURL(url)
	if err != nil {
		// The parser's error repeats the URL.
		return &server{failure: errors.New("the Redis URL is not valid")}
	}
	options.DialTimeout, options.ContextTimeoutEnabled = redisTimeout, true
	options.DialerRetries, options.DialerRetryTimeout, options.MaxRetries = 1, time.Millisecond, 1
	options.DisableIdentity = true
	options.MaintNotificationsConfig = &maintnotifications.Config{Mode: maintnotifications.ModeDisabled}
	return &server{client: redis.NewClient(options)}
}

// Shared reports whether the profile has a Redis, reachable or not.
func (p *Profile) Shared() bool { return p.redis != nil }

// Outage says why Redis is being done without, or is nil. It never holds the password.
func (p *Profile) Outage() error {
	if p.redis == nil {
		return nil
	}
	p.redis.mutex.Lock()
	defer p.redis.mutex.Unlock()
	if p.redis.client != nil && time.Since(p.redis.failedAt) > outageRest {
		return nil
	}
	return p.redis.failure
}

// share runs work on Redis, if there is one that answers, and reports whether it succeeded.
func (p *Profile) share(ctx context.Context, work func(context.Context, *redis.Client) error) bool {
	if p.redis == nil || p.Outage() != nil {
		return false
	}
	ctx, cancel := brieflyDetached(ctx)
	defer cancel()
	err := work(ctx, p.redis.client)
	if err != nil && !errors.Is(err, redis.Nil) {
		p.redis.fail(err)
	}
	return err == nil
}

// brieflyDetached keeps Ctrl-C from passing for an outage, and from leaving keys behind.
func brieflyDetached(ctx context.Context) (context.Context, context.CancelFunc) {
	return context.WithTimeout(context.WithoutCancel(ctx), redisTimeout)
}

// fail words the failure itself, because a server's reply can quote the password that it was sent.
func (s *server) fail(err error) {
	what := "does not answer"
	if redis.IsAuthError(err) {
		what = "refuses the user name or password"
	} else if _, replied := errors.AsType[redis.Error](err); replied {
		what = "refuses our commands"
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failure, s.failedAt = errors.New("the Redis at "+s.client.Options().Addr+" "+what), time.Now()
}

func (s *server) forgetFailure() {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	s.failedAt = time.Time{}
}

// loadHomeID names this home among those that share a Redis. It is random because containers
// can have the same host name and paths, and has the host name because disks get cloned.
func (p *Profile) loadHomeID() (string, error) {
	saved := struct {
		SchemaVersion int    `json:"schemaVersion"`
		ID            string `json:"id"`
	}{1, rand.Text()}
	path := filepath.Join(p.dir, "home-id.json")
	err := store.Locked(context.Background(), path, func() error {
		if err := store.LoadJSON(path, 1, &saved); !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		return store.SaveJSON(path, saved)
	})
	return saved.ID + "@" + hostname(), err
}

func (p *Profile) set(ctx context.Context, key string, value any, ttl time.Duration) {
	// To Redis, no TTL means for ever.
	if ttl >= time.Millisecond {
		p.share(ctx, func(ctx context.Context, client *redis.Client) error { return client.Set(ctx, key, value, ttl).Err() })
	}
}
