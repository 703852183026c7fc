package bundle

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"syscall"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/text"
)

// Reading runs ahead of writing by at most this much, or by one larger file.
const (
	readAheadFiles = 256
	readAheadBytes = 8 << 20
)

// entry is a file on its way into the bundle.
type entry struct {
	File
	body           []byte // decoded and redacted
	findingsInName []secrets.Finding
	findingsInBody []secrets.Finding

	source string
	info   fs.FileInfo
	weight int64
	ready  chan struct{}
}

// reader reads and scans files on all cores, and hands them over in order.
type reader struct {
	inspector
	gate *secrets.Gate
	// room is what remains of MaxTotalBytes. It only falls, so a file that does not fit now never will.
	room atomic.Int64
}

func newReader(root string, opts Options) *reader {
	r := &reader{inspector: inspector{root, opts.MaxFileBytes, map[string]bool{}}, gate: opts.Gate}
	r.room.Store(opts.MaxTotalBytes)
	return r
}

// each calls emit for every file, in the order given, on one goroutine.
func (r *reader) each(ctx context.Context, files []repo.File, emit func(*entry) error) error {
	group, ctx := errgroup.WithContext(ctx)
	memory := semaphore.NewWeighted(readAheadBytes)
	unread, inOrder := make(chan *entry, readAheadFiles), make(chan *entry, readAheadFiles)
	group.Go(func() error {
		defer close(inOrder)
		defer close(unread)
		return r.queue(ctx, files, memory, unread, inOrder)
	})
	for range runtime.GOMAXPROCS(0) {
		group.Go(func() error {
			for e := range unread {
				if ctx.Err() == nil {
					r.load(e)
				}
				close(e.ready)
			}
			return nil
		})
	}
	group.Go(func() error {
		for e := range inOrder {
			<-e.ready
			if err := ctx.Err(); err != nil {
				return err
			}
			r.admit(e)
			if err := emit(e); err != nil {
				return err
			}
			memory.Release(e.weight)
		}
		return nil
	})
	return group.Wait()
}

func (r *reader) queue(ctx context.Context, files []repo.File, memory *semaphore.Weighted, unread, inOrder chan<- *entry) error {
	for _, file := range files {
		if !file.Tracked && isToolState(file.Path) {
			continue
		}
		e := &entry{source: file.Path, ready: make(chan struct{})}
		if e.info, e.Context.Reason = r.inspect(file); e.info != nil {
			e.Bytes = e.info.Size()
		}
		if e.Context.Reason == included {
			e.weight = min(e.Bytes, readAheadBytes)
		}
		if err := memory.Acquire(ctx, e.weight); err != nil {
			return err
		}
		unread <- e
		select {
		case inOrder <- e:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
	return nil
}

// load fills in an entry. Its name goes out too, so that passes the gate as well.
func (r *reader) load(e *entry) {
	name, findings := r.gate.Redact("file name", []byte(e.source))
	e.Path, e.findingsInName = strings.ToValidUTF8(string(name), "\uFFFD"), findings
	for i := range e.findingsInName {
		e.findingsInName[i].File, e.findingsInName[i].Line = e.Path, 0
	}
	if e.Context.Reason == included {
		e.Context.Reason = r.loadBody(e)
	}
}

func (r *reader) loadBody(e *entry) Reason {
	raw, err := readRegular(filepath.Join(r.root, e.source), e.info, r.maxFileBytes+1)
	if err != nil {
		return unreadable
	}
	if e.Bytes = int64(len(raw)); e.Bytes > r.maxFileBytes {
		return overFileLimit
	}
	decoded, err := text.Decode(raw)
	if errors.Is(err, text.ErrBinary) {
		return binary
	} else if err != nil {
		return notUTF8
	}
	if e.Lines = countLines(decoded); e.Bytes > r.room.Load() {
		return overTotal
	}
	if e.body, e.findingsInBody = r.gate.Redact(e.Path, decoded); len(e.findingsInBody) > 0 {
		raw = e.body
	}
	sum := sha256.Sum256(raw)
	e.SHA256 = hex.EncodeToString(sum[:])
	return included
}

// admit spends the total limit. It runs in order, so the outcome does not depend on which core was quicker.
func (r *reader) admit(e *entry) {
	if e.Context.Reason != included {
		return
	}
	if e.Bytes > r.room.Load() {
		e.Context.Reason, e.body, e.findingsInBody, e.SHA256 = overTotal, nil, nil, ""
		return
	}
	r.room.Add(-e.Bytes)
	e.Context.Included = true
}

// readRegular reads the file that was inspected, not a link or a pipe that has taken its place since.
func readRegular(path string, inspected fs.FileInfo, limit int64) ([]byte, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.Close() }()
	if opened, err := file.Stat(); err != nil || !opened.Mode().IsRegular() || !os.SameFile(inspected, opened) {
		return nil, errors.New("the file was replaced")
	}
	content := bytes.NewBuffer(make([]byte, 0, inspected.Size()+bytes.MinRead))
	_, err = content.ReadFrom(io.LimitReader(file, limit))
	return content.Bytes(), err
}

func countLines(content []byte) int {
	lines := bytes.Count(content, []byte("\n"))
	if lacksFinalNewline(content) {
		lines++
	}
	return lines
}

func lacksFinalNewline(content []byte) bool {
	return len(content) > 0 && content[len(content)-1] != '\n'
}
