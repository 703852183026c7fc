// Package clock waits under a context.
package clock

import (
	"context"
	"time"
)

// Sleep returns nil after length, or the cause if ctx ends first.
func Sleep(ctx context.Context, length time.Duration) error {
	select {
	case <-ctx.Done():
		return context.Cause(ctx)
	case <-time.After(length):
		return nil
	}
}
