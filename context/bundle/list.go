package bundle

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/sync/errgroup"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/repo"
)

// job is one build: list, rank, choose, fit, write.
type job struct {
	Options
	inspector
	repo     *repo.Repo
	filter   filter
	encoding encoding.Encoding
	wide     bool // the encoding is UTF-16
	cache    *cache
	earlier  ledger

	commit         string
	files, diffs   []*entry // by path
	gone           []string // deleted since the conversation's last bundle
	oldPaths       []string // of the files that differ from the revision
	unmatched      []string // a warning for each Exclude that matches nothing
	secretContents map[[sha256.Size]byte]bool

	// These only fall, so what does not fit now never will.
	bytesLeft, tokensLeft atomic.Int64
	admitted              []*entry // by worth
	spoolBytes            int64
	foldedTree            []byte // stands in for a tree that alone exceeds the budget
}

// entry is a file, or its diff against a revision, on its way into the bundle.
type entry struct {
	File
	section // held only between loading and spooling
	worth

	source string // Path before redaction
	kind   repo.Kind
	info   fs.FileInfo
	limit  int64         // on the bytes read
	buffer *bytes.Buffer // holds them
	change *repo.Change  // set for a diff

	findingsInName, findingsInBody []secrets.Finding
	traces                         []secrets.Trace // of the secrets in any version of the file

	cost      int64 // against MaxTotalBytes
	bodyLines int
	spooled   extent
	text      string // to remember
}

// in reports whether nothing has ruled the entry out so far.
func (e *entry) in() bool { return e.Context.Reason == included }

func newJob(r *repo.Repo, opts Options) (j *job, err error) {
	j = &job{Options: opts, repo: r, inspector: inspector{root: r.Root}, earlier: readLedger(opts.Given)}
	if opts.Encoding != "" {
		if j.encoding, err = htmlindex.Get(opts.Encoding); err != nil || j.encoding == encoding.Replacement {
			return nil, fault.New("context.encoding_unknown", fmt.Sprintf("%.80q is not a known encoding", opts.Encoding),
				"use a name such as windows-1252, shift_jis, gbk or euc-kr")
		}
		name, _ := htmlindex.Name(j.encoding) // it came from the same index
		j.wide = strings.HasPrefix(name, "utf-16")
	}
	j.filter, err = newFilter(r.Root, opts)
	return j, err
}

// list finds the entries, and rules out those that need not be opened.
func (j *job) list(ctx context.Context) error {
	var listed []repo.File
	var group errgroup.Group
	group.Go(func() (err error) { listed, err = j.repo.Files(ctx); return err })
	group.Go(func() error {
		j.cache = openCache(j.CacheDir, j.root, j.Gate)
		head, err := j.repo.Head(ctx)
		j.commit = head.Commit
		return err
	})
	if err := group.Wait(); err != nil {
		return err
	}
	if err := j.addFiles(listed); err != nil {
		return err
	}
	if err := j.addNamed(); err != nil {
		return err
	}
	if err := forAll(ctx, j.files, j.examine); err != nil {
		return err
	}
	if err := j.addDiffs(ctx); err != nil {
		return err
	}
	all := slices.Concat(j.files, j.diffs)
	if err := j.redactNames(ctx, all); err != nil {
		return err
	}
	for _, e := range all {
		if e.tier == named && !e.in() {
			return refuseNamed(e.Path, e.Context.Reason)
		}
	}
	j.findDeleted()
	j.recallTraces(all)
	return cmp.Or(j.filter.checkIncludes(all), j.checkExcludes(ctx))
}

func (j *job) addFiles(listed []repo.File) error {
	if len(listed) > mostFiles {
		return fault.New("context.too_many_files", fmt.Sprintf("git sees %d files here, and a bundle can list %d", len(listed), mostFiles),
			"add dependencies and build output to .gitignore, or attach the files that matter with --upload-file")
	}
	for _, file := range listed {
		if file.Tracked || !isToolState(file.Path) {
			j.files = append(j.files, &entry{source: file.Path, kind: file.Kind, worth: worth{tier: ordinary}})
		}
	}
	return nil
}

func (j *job) find(source string) (int, bool) {
	return slices.BinarySearchFunc(j.files, source, func(e *entry, source string) int { return strings.Compare(e.source, source) })
}

func (j *job) addNamed() error {
	for _, typed := range j.Files {
		name, inside := relative(j.root, typed)
		if !inside {
			return fault.New("context.file_outside", fmt.Sprintf("--file %.200q is not inside %s", typed, j.root), "attach it with --upload-file")
		}
		i, listed := j.find(name)
		if !listed {
			j.files = slices.Insert(j.files, i, &entry{source: name})
		}
		j.files[i].tier = named
	}
	return nil
}

func (j *job) examine(e *entry) {
	// Of a file that the conversation has, only the diff counts against the limit.
	if _, given := j.Given[e.source]; given || e.tier == named {
		e.limit = largestFile
	} else {
		e.limit = j.MaxFileBytes
	}
	if e.info, e.Context.Reason = j.inspect(repo.File{Path: e.source, Kind: e.kind}); e.info != nil {
		e.Bytes = e.info.Size()
	}
	switch {
	case e.tier != named && !j.filter.wants(e.source):
		e.Context.Reason = filtered
	case e.in() && e.Bytes > e.limit:
		e.Context.Reason = overFileLimit
	}
}

// redactNames passes the names through the gate, since they go out too.
func (j *job) redactNames(ctx context.Context, entries []*entry) error {
	var listing []byte
	for _, e := range entries {
		e.Path = strings.ToValidUTF8(e.source, "\uFFFD")
		listing = append(append(listing, e.source...), 0)
	}
	key := j.cache.key(cleanNames, "", sha256.Sum256(listing))
	if _, clean := j.cache.get(key); clean {
		return nil
	}
	if err := forAll(ctx, entries, func(e *entry) { e.Path, e.findingsInName = j.redactName(e.source) }); err != nil {
		return err
	}
	if !slices.ContainsFunc(entries, func(e *entry) bool { return len(e.findingsInName) > 0 }) {
		j.cache.put(key, 0)
	}
	return nil
}

func (j *job) redactName(source string) (string, []secrets.Finding) {
	redacted, findings := j.Gate.Redact("file name", []byte(source))
	name := strings.ToValidUTF8(string(redacted), "\uFFFD")
	for i := range findings {
		findings[i].File, findings[i].Line = name, 0
	}
	return name, findings
}
