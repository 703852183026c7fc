// Package bundle writes a repository as one Markdown file for a model to read,
// with secrets redacted, and a manifest that says where each file is or why it is not.
package bundle

import (
	"archive/zip"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"
	"unicode/utf8"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/repo"
	"chatgpt-pro/internal/store"
)

const (
	defaultName          = "repo-context"
	defaultMaxFileBytes  = 120_000
	defaultMaxTotalBytes = 1_500_000
	defaultBudget        = 100_000
	mostFiles            = 250_000
	// largestFile caps MaxFileBytes, because a file is scanned whole, in memory.
	largestFile = 64 << 20

	contextFile  = "repo-context.md"
	manifestFile = "manifest.json"
	zipFile      = "repo-context.zip"
)

var validName = lazy.Regexp(`^[\pL\pN_]([\pL\pM\pN_.-]*[\pL\pM\pN_-])?$`)

// Options says what to bundle. A zero field takes its default.
type Options struct {
	Dir           string        // any folder of the repository
	Name          string        // ends the bundle's id; "repo-context"
	Gate          *secrets.Gate // secrets.NewGate(), which allows no finding
	MaxFileBytes  int64         // 120000, and never above 64 MiB
	MaxTotalBytes int64         // 1500000, counting the files' sizes on disk
	NoZip         bool

	Selection
	// StandingExclude is Exclude from the settings, which need match nothing here.
	StandingExclude []string
	// ToSend makes an error of an Exclude that matches nothing: a warning would come after the file had left.
	ToSend   bool
	Prompt   string // the files that it points at are chosen first
	CacheDir string // "" keeps no cache
	// Given is the redacted text, by path, that the conversation has. Non-nil makes a follow-up.
	// Keys below .devspace/ are the bundle's own notes: hand back the whole of Bundle.Given.
	Given    map[string]string
	Remember bool // fill in Bundle.Given
}

// Bundle is a finished bundle on disk. ZipPath is "" with NoZip.
type Bundle struct {
	ID, Dir                            string
	ManifestPath, ContextPath, ZipPath string
	Manifest                           Manifest

	Given     map[string]string // with Remember: what the conversation has after this bundle
	Unchanged bool              // a follow-up with nothing to say
}

// Build writes a bundle under .devspace/context-bundles. A file that cannot go
// in is listed with the reason; a build that fails leaves no folder behind.
func Build(ctx context.Context, opts Options) (*Bundle, error) {
	if err := opts.complete(); err != nil {
		return nil, err
	}
	r, err := repo.Open(opts.Dir)
	if err != nil {
		return nil, err
	}
	j, err := newJob(r, opts)
	if err != nil {
		return nil, err
	}
	if err := j.list(ctx); err != nil {
		return nil, err
	}
	b, err := create(r.Root, opts)
	if err != nil {
		return nil, err
	}
	if err := b.write(ctx, j); err != nil {
		_ = os.RemoveAll(b.Dir) // the first failure is the one to report
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if _, coded := errors.AsType[*fault.Error](err); coded {
			return nil, err
		}
		return nil, fault.Wrap(err, "context.bundle_failed", "cannot write the bundle", "check the free disk space and the permissions of .devspace")
	}
	return b, nil
}

func (o *Options) complete() error {
	o.Name = cmp.Or(o.Name, defaultName)
	if o.Name != defaultName && (!validName().MatchString(o.Name) || utf8.RuneCountInString(o.Name) > 48) {
		return fault.New("context.name_invalid", fmt.Sprintf("%.80q cannot name a bundle", o.Name),
			"use up to 48 letters, digits, dots, dashes and underscores")
	}
	if o.MaxFileBytes < 0 || o.MaxTotalBytes < 0 {
		return fault.New("context.limit_invalid", "a bundle's size limit cannot be negative",
			"set CONTEXT_MAX_FILE_BYTES and CONTEXT_MAX_TOTAL_BYTES to a number of bytes, or unset them")
	}
	o.MaxFileBytes = min(cmp.Or(o.MaxFileBytes, defaultMaxFileBytes), largestFile)
	o.MaxTotalBytes = cmp.Or(o.MaxTotalBytes, defaultMaxTotalBytes)
	if o.Budget == 0 && o.MaxFileBytes <= defaultMaxFileBytes && o.MaxTotalBytes <= defaultMaxTotalBytes {
		o.Budget = defaultBudget
	}
	o.Budget = max(o.Budget, 0) // from here on, 0 is no bound
	if o.Gate == nil {
		o.Gate = secrets.NewGate()
	}
	return nil
}

// create claims a folder of its own, even when another build starts in the same millisecond.
func create(root string, opts Options) (*Bundle, error) {
	parent, err := store.Devspace(root, "context-bundles")
	if err != nil {
		return nil, err
	}
	for at := time.Now(); ; at = at.Add(time.Millisecond) {
		id := store.Stamp(at) + "-" + opts.Name
		dir := filepath.Join(parent, id)
		if err := os.Mkdir(dir, 0o700); errors.Is(err, fs.ErrExist) {
			continue
		} else if err != nil {
			return nil, store.WriteFailed(dir, err)
		}
		b := &Bundle{ID: id, Dir: dir, ManifestPath: filepath.Join(dir, manifestFile), ContextPath: filepath.Join(dir, contextFile)}
		if !opts.NoZip {
			b.ZipPath = filepath.Join(dir, zipFile)
		}
		b.Manifest = newManifest(b, root, at, opts)
		return b, nil
	}
}

func (b *Bundle) write(ctx context.Context, j *job) error {
	spool := filepath.Join(b.Dir, "sections")
	if err := writeFile(spool, func(w io.Writer) error { return j.choose(ctx, w) }); err != nil {
		return err
	}
	head, err := j.fit()
	if err != nil {
		return err
	}
	j.describe(&b.Manifest, head)
	var saving sync.WaitGroup
	defer saving.Wait()
	saving.Go(func() { j.cache.save(len(j.files)) })
	if j.BlockSecrets && !b.Manifest.SecurityScan.OK {
		return secrets.Blocked(b.Manifest.SecurityScan.Findings)
	}
	if err := b.writeContext(head, spool, j.sections()); err != nil {
		return err
	}
	b.Unchanged = j.followUp() && len(j.sections())+len(j.gone)+len(j.missed()) == 0
	if j.Remember {
		b.Given = j.remember()
	}
	if err := store.SaveJSON(b.ManifestPath, b.Manifest); err != nil {
		return err
	}
	if b.ZipPath == "" {
		return nil
	}
	return writeFile(b.ZipPath, func(w io.Writer) error {
		archive := zip.NewWriter(w)
		return errors.Join(addToZip(archive, b.ContextPath), addToZip(archive, b.ManifestPath), archive.Close())
	})
}

func addToZip(archive *zip.Writer, path string) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: filepath.Base(path), Method: zip.Deflate, Modified: time.Now()})
	if err != nil {
		return err
	}
	return copyFile(w, path)
}
