package bundle

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"
)

// Loading runs ahead of writing by at most this much, or by one larger file.
const (
	readAheadFiles = 64
	readAheadBytes = 16 << 20
)

func weight(e *entry) int64 {
	if !e.in() {
		return 0
	}
	return min(e.Bytes, readAheadBytes)
}

// forAll visits the entries on all cores, in no order.
func forAll(ctx context.Context, entries []*entry, visit func(*entry)) error {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range runtime.GOMAXPROCS(0) {
		workers.Go(func() {
			for i := next.Add(1) - 1; i < int64(len(entries)) && ctx.Err() == nil; i = next.Add(1) - 1 {
				visit(entries[i])
			}
		})
	}
	workers.Wait()
	return ctx.Err()
}

// inOrder calls load on all cores, and emit in the order given, on one goroutine.
func inOrder(ctx context.Context, entries []*entry, load func(*entry), emit func(*entry) error) error {
	type task struct {
		entry  *entry
		weight int64
		ready  chan struct{}
	}
	group, ctx := errgroup.WithContext(ctx)
	memory := semaphore.NewWeighted(readAheadBytes)
	unread, queued := make(chan task, readAheadFiles), make(chan task, readAheadFiles)
	group.Go(func() error {
		defer close(queued)
		defer close(unread)
		for _, e := range entries {
			t := task{e, weight(e), make(chan struct{})}
			if err := memory.Acquire(ctx, t.weight); err != nil {
				return err
			}
			unread <- t
			select {
			case queued <- t:
			case <-ctx.Done():
				return ctx.Err()
			}
		}
		return nil
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for t := range unread {
				if ctx.Err() == nil {
					load(t.entry)
				}
				close(t.ready)
			}
			return nil
		})
	}
	group.Go(func() error {
		for t := range queued {
			<-t.ready
			if err := ctx.Err(); err != nil {
				return err
			}
			if err := emit(t.entry); err != nil {
				return err
			}
			t.entry.release()
			memory.Release(t.weight)
		}
		return nil
	})
	return group.Wait()
}
