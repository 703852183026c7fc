package rooms

import (
	"context"
	"errors"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

const lockTimeout = 30 * time.Second

// withLock is store.Locked with a limit on the wait.
func withLock(ctx context.Context, path string, work func() error) error {
	waiting, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	began := false
	err := store.Locked(waiting, path, func() error {
		began = true
		return work()
	})
	if !began && errors.Is(err, context.DeadlineExceeded) {
		return fault.New("state_lock.timeout", "another process is holding "+path+".flock",
			"try again; if it stays held, resume or end the chatgpt-pro process that is stuck")
	}
	return err
}
