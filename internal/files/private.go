package files

import (
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sync/errgroup"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/repo"
)

const settingsFile = ".chatgpt-pro.toml"

// MarkKind is a way in which a path is marked as private.
type MarkKind int

// The kinds of mark.
const (
	Unmarked   MarkKind = iota
	Store               // a tool's own records; By is the store's path
	Encrypted           // git stores it encrypted; By is the filter
	KeptFromAI          // By is the ignore file that says so
)

// Mark says why a path is private.
type Mark struct {
	Kind MarkKind
	By   string
}

// Policy says what the user, or another tool, has marked as private in a repository. Its paths are from the root.
type Policy struct {
	repo    *repo.Repo
	exclude []Pattern
	// outer is the policy of the repository that holds this one at prefix, or nil.
	outer  *Policy
	prefix string

	once       sync.Once
	filters    filters
	filtersErr error
}

// NewPolicy takes the exclude setting, which holds in any letter case and need match nothing. It starts no process.
func NewPolicy(r *repo.Repo, exclude []string) (*Policy, error) {
	p := &Policy{repo: r}
	for _, typed := range exclude {
		pattern, err := ParsePattern(r.Root, typed)
		// It is from the root, as in .gitignore, or else a rule of the user's for another repository.
		if err != nil && strings.HasPrefix(typed, "/") {
			pattern, err = ParsePattern(r.Root, "."+typed)
		}
		if err != nil {
			return nil, InvalidPattern(r.Root, typed)
		}
		// A standing rule must not narrow because the root has a file of that name.
		if nested, err := Glob(pattern.Name, true); err == nil && pattern.Exists && !HasFolder(typed) {
			p.exclude = append(p.exclude, nested)
		}
		p.exclude = append(p.exclude, pattern)
	}
	return p, nil
}

// Inner returns the policy of a repository at a path inside this one. What either marks or excludes is private.
func (p *Policy) Inner(r *repo.Repo, at string, exclude []string) (*Policy, error) {
	inner, err := NewPolicy(r, exclude)
	if err != nil {
		return nil, err
	}
	inner.outer, inner.prefix = p, at+"/"
	// A linked worktree has our files under our paths, but may not have our settings file.
	if r.CommonDir == p.repo.CommonDir {
		inner.exclude = append(inner.exclude, p.exclude...)
	}
	return inner, nil
}

// InvalidPattern is the error for what ParsePattern refuses.
func InvalidPattern(root, typed string) error {
	return fault.New("context.pattern_invalid", fmt.Sprintf("%.200q is neither a path in the repository nor a valid glob", typed),
		"give a path below "+root+", or a glob such as 'src/**/*.go'")
}

// Excludes reports whether the exclude setting covers a path.
func (p *Policy) Excludes(name string) bool {
	if p.outer != nil && p.outer.Excludes(p.prefix+name) {
		return true
	}
	return slices.ContainsFunc(p.exclude, func(pattern Pattern) bool { return pattern.Covers(name) })
}

// Prepare asks git for its settings now, so that a caller can have that run beside other work.
func (p *Policy) Prepare(ctx context.Context) error {
	_, err := p.loadFilters(ctx)
	return err
}

// Marks returns the private ones among paths, which need not exist. It reads each of their folders once,
// and asks git for attributes only if there is a sign of encryption.
func (p *Policy) Marks(ctx context.Context, paths []string) (map[string]Mark, error) {
	marks := map[string]Mark{}
	if len(paths) == 0 {
		return marks, nil
	}
	s := p.newSurvey()
	for _, name := range paths {
		if mark := s.mark(name, false); mark.Kind != Unmarked {
			marks[name] = mark
		}
	}
	known, err := p.loadFilters(ctx)
	if err == nil && (s.encryption || known.any()) {
		err = p.markEncrypted(ctx, known, paths, marks)
	}
	// A rule such as * may fit a folder's name and yet spare files in it.
	for name, mark := range marks {
		if mark.Kind != Store && isFolder(filepath.Join(s.root, name)) {
			marks[name] = s.mark(name, true)
		}
	}
	if err == nil && p.outer != nil {
		err = p.addOuterMarks(ctx, paths, marks)
	}
	return marks, err
}

func (p *Policy) addOuterMarks(ctx context.Context, paths []string, marks map[string]Mark) error {
	var prefixed []string
	for _, name := range paths {
		prefixed = append(prefixed, p.prefix+name)
	}
	outer, err := p.outer.Marks(ctx, prefixed)
	for name, mark := range outer {
		if name = strings.TrimPrefix(name, p.prefix); marks[name].Kind == Unmarked {
			marks[name] = mark
		}
	}
	return err
}

func isFolder(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && info.IsDir()
}

// Private returns those of paths that are marked or excluded.
func (p *Policy) Private(ctx context.Context, paths []string) (map[string]bool, error) {
	marks, err := p.Marks(ctx, paths)
	private := map[string]bool{}
	for _, name := range paths {
		if marks[name].Kind != Unmarked || p.Excludes(name) {
			private[name] = true
		}
	}
	return private, err
}

// OutOfSight returns those of paths that are private, or that git ignores.
func (p *Policy) OutOfSight(ctx context.Context, paths []string) (map[string]bool, error) {
	var ignored map[string]bool
	var group errgroup.Group
	group.Go(func() (err error) {
		ignored, err = p.repo.IgnoredAmong(ctx, paths)
		return err
	})
	unseen, err := p.Private(ctx, paths)
	if err := group.Wait(); err != nil {
		return nil, err
	}
	for name := range ignored {
		unseen[name] = true
	}
	return unseen, err
}

// IsRuleFile reports whether a file of that name can mark others as private.
func IsRuleFile(name string) bool {
	name = strings.TrimRight(fold(name), ". ")
	return name == attributesFile || name == settingsFile || slices.Contains(aiIgnoreFiles, name)
}

// RestsOn reports whether writing or deleting a file could bring private ones into sight.
func (p *Policy) RestsOn(ctx context.Context, name string) (bool, error) {
	switch base := strings.TrimRight(fold(path.Base(name)), ". "); {
	case !IsRuleFile(base):
		return false, nil
	case base == settingsFile:
		return len(p.exclude) > 0 && path.Dir(name) == ".", nil
	case base == attributesFile:
		s := p.newSurvey()
		s.folder(path.Dir(name))
		known, err := p.loadFilters(ctx)
		return s.encryption || known.any(), err
	}
	// One ignore file cannot overrule another, so a new one does no harm.
	return exists(filepath.Join(p.repo.Root, name)), nil
}

// InHome returns a test for the paths that lie in the user's home folder, or nil if the root does not hold that folder.
// There, only what the user has added to git is meant to be part of the repository.
func (p *Policy) InHome() func(name string) bool {
	user, err := os.UserHomeDir()
	home, inside := Relative(p.repo.Root, Real(user))
	if err != nil || !inside {
		return nil
	}
	return func(name string) bool { return home == "." || strings.HasPrefix(name, home+"/") }
}

// survey finds the marks that can be told from the working tree alone.
type survey struct {
	root    string
	folders map[string]*folder
	// encryption is set once an attributes file names an encrypting filter.
	encryption bool
}

// folder is what holds for everything in one.
type folder struct {
	mark    Mark
	ignores []ignoreFile // its own, and those above
}

func (p *Policy) newSurvey() *survey {
	return &survey{root: p.repo.Root, folders: map[string]*folder{}}
}

func (s *survey) mark(name string, asFolder bool) Mark {
	if store := namedStore(name); store != "" {
		return Mark{Store, store}
	}
	if !asFolder && isStoreFile(name) {
		return Mark{Store, name}
	}
	parent := s.folder(parentOf(name))
	if parent.mark.Kind != Unmarked {
		return parent.mark
	}
	for _, file := range parent.ignores {
		if file.hides(name, asFolder) {
			return Mark{KeptFromAI, file.path}
		}
	}
	return Mark{}
}

// parentOf is path.Dir without the cleaning.
func parentOf(name string) string {
	if slash := strings.LastIndexByte(name, '/'); slash > 0 {
		return name[:slash]
	}
	return "."
}

func (s *survey) folder(dir string) *folder {
	if known := s.folders[dir]; known != nil {
		return known
	}
	f := &folder{}
	s.folders[dir] = f
	if dir != "." {
		f.mark, f.ignores = s.mark(dir, true), slices.Clip(s.folder(parentOf(dir)).ignores)
	}
	entries := s.entries(dir)
	if f.mark.Kind != Store && isStore(dir, entries) {
		f.mark = Mark{Store, dir}
	}
	for _, entry := range entries {
		switch {
		case entry[0] != '.':
		case entry == attributesFile:
			s.encryption = s.encryption || namesEncryption(filepath.Join(s.root, dir, entry))
		case slices.Contains(aiIgnoreFiles, entry):
			f.ignores = append(f.ignores, readIgnoreFile(s.root, path.Join(dir, entry)))
		}
	}
	return f
}

// entries reads the disk, since git may ignore the very file that marks others.
func (s *survey) entries(dir string) (names []string) {
	// The final dot keeps a pipe of that name from being opened.
	opened, err := os.Open(filepath.Join(s.root, dir) + string(filepath.Separator) + ".")
	if err == nil {
		names, err = opened.Readdirnames(0)
		_ = opened.Close()
	}
	// The files of a folder that cannot be listed may still be opened.
	if err != nil && !IsAbsent(err) {
		return append([]string{attributesFile}, slices.DeleteFunc(slices.Clone(aiIgnoreFiles), func(name string) bool { return !exists(filepath.Join(s.root, dir, name)) })...)
	}
	return names
}
