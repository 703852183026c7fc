package rooms

import (
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const (
	lockTimeout = 30 * time.Second
	lockRetry   = 5 * time.Millisecond
)

// withLock runs work while holding the file lock at path. The file stays: removing it would let two holders in.
func withLock(ctx context.Context, path string, work func() error) error {
	if err := store.MkdirAll(filepath.Dir(path)); err != nil {
		return err
	}
	lock := flock.New(path)
	// A free lock is taken even after Ctrl-C, so that a prompt already sent is still recorded.
	held, err := lock.TryLock()
	if err == nil && !held {
		waiting, cancel := context.WithTimeout(ctx, lockTimeout)
		defer cancel()
		_, err = lock.TryLockContext(waiting, lockRetry)
	}
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fault.New("state_lock.timeout", "another process is holding "+path,
			"try again; if it stays held, resume or end the chatgpt-pro process that is stuck")
	case errors.Is(err, context.Canceled):
		return err
	case err != nil:
		return store.WriteFailed(path, err)
	}
	defer func() { _ = lock.Unlock() }() // the lock ends with the process at the latest
	return work()
}
