package store

import (
	"context"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// Locked runs work while no other holder, in any process, has path. The lock is a file beside it, which is never removed.
func Locked(ctx context.Context, path string, work func() error) error {
	release, err := Hold(ctx, path)
	if err != nil {
		return err
	}
	defer release()
	return work()
}

// Hold waits for the lock of Locked, and returns its release.
func Hold(ctx context.Context, path string) (release func(), err error) {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	held := flock.New(path + ".flock")
	// A free lock is taken even after Ctrl-C, so that what has already happened is still recorded.
	locked, err := held.TryLock()
	if err == nil && !locked {
		if locked, err = held.TryLockContext(ctx, 10*time.Millisecond); !locked && ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	if err != nil {
		return nil, WriteFailed(held.Path(), err)
	}
	return func() { _ = held.Unlock() }, nil
}

// TryHold takes the same lock as Locked and returns its release, or nil while another holder has it.
func TryHold(path string) (release func(), err error) {
	if err := MkdirAll(filepath.Dir(path)); err != nil {
		return nil, err
	}
	held := flock.New(path + ".flock")
	if locked, err := held.TryLock(); err != nil {
		return nil, WriteFailed(held.Path(), err)
	} else if !locked {
		return nil, nil
	}
	return func() { _ = held.Unlock() }, nil
}
