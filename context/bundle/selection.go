package bundle

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
)

// Selection says which of the repository's files are wanted.
type Selection struct {
	// Include and Exclude hold paths that exist, absolute or relative to the
	// root, and otherwise globs. A glob with no slash matches at any depth.
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
	// Files always go whole: past filters, budget, byte caps and git's ignore rules.
	Files []string `json:"files,omitempty"`
	// Diff is a revision. The bundle gains its diff against the working tree.
	Diff string `json:"diff,omitempty"`
	// Budget bounds the tokens of repo-context.md. Negative means no bound. Zero
	// means 100,000, or no bound when either byte cap is above its default.
	Budget int `json:"budget,omitempty"`
	// Encoding is that of files which are not UTF-8, as the web names it.
	Encoding string `json:"encoding,omitempty"`
	// BlockSecrets refuses a bundle that would need redacting.
	BlockSecrets bool `json:"blockSecrets,omitempty"`
}

// filter applies Include and Exclude.
type filter struct{ include, exclude, standing []pattern }

// pattern matches a path, or any folder above it.
type pattern struct{ typed, literal, glob string }

func newFilter(root string, opts Options) (filter, error) {
	include, includeErr := patterns(root, opts.Include)
	exclude, excludeErr := patterns(root, opts.Exclude)
	standing, err := patterns(root, opts.StandingExclude)
	return filter{include, exclude, standing}, cmp.Or(includeErr, excludeErr, err)
}

func patterns(root string, all []string) ([]pattern, error) {
	var parsed []pattern
	for _, typed := range all {
		name, inside := relative(root, typed)
		if _, err := os.Lstat(filepath.Join(root, name)); inside && err == nil {
			parsed = append(parsed, pattern{typed: typed, literal: name})
			continue
		}
		if !inside || !doublestar.ValidatePattern(name) {
			return nil, fault.New("context.pattern_invalid", fmt.Sprintf("%.200q is neither a path in the repository nor a valid glob", typed),
				"give a path below "+root+", or a glob such as 'src/**/*.go'")
		}
		if !strings.Contains(strings.TrimSuffix(filepath.ToSlash(typed), "/"), "/") {
			name = "**/" + name
		}
		parsed = append(parsed, pattern{typed: typed, glob: name})
	}
	return parsed, nil
}

// relative turns what the user typed into a slash path from the root.
func relative(root, typed string) (name string, inside bool) {
	name = typed
	if filepath.IsAbs(typed) {
		name, _ = filepath.Rel(root, typed) // "" is not local
		// The root has its links resolved, and the user's spelling of it may not.
		for dir := filepath.Clean(typed); !filepath.IsLocal(name) && dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			if resolved, err := filepath.EvalSymlinks(dir); err == nil && resolved == root {
				name, _ = filepath.Rel(dir, typed)
			}
		}
	}
	return filepath.ToSlash(filepath.Clean(name)), filepath.IsLocal(name)
}

func (p pattern) matches(name string) bool {
	for ; name != "." && name != "/"; name = path.Dir(name) {
		if name == p.literal || p.glob != "" && doublestar.MatchUnvalidated(p.glob, name) {
			return true
		}
	}
	return p.literal == "."
}

func (f filter) wants(name string) bool {
	return (len(f.include) == 0 || anyMatches(f.include, name)) && !f.excludes(name)
}

func (f filter) excludes(name string) bool {
	return anyMatches(f.exclude, name) || anyMatches(f.standing, name)
}

func anyMatches(patterns []pattern, name string) bool {
	return slices.ContainsFunc(patterns, func(p pattern) bool { return p.matches(name) })
}

// checkIncludes catches a typo before it becomes a question asked without its files.
func (f filter) checkIncludes(entries []*entry) error {
	for _, p := range f.include {
		if !slices.ContainsFunc(entries, func(e *entry) bool { return p.matches(e.source) }) {
			return fault.New("context.include_unmatched", fmt.Sprintf("--include %.200q matches no file that git sees", p.typed),
				"check the spelling from the repository's root; a file that git ignores needs --file")
		}
	}
	return nil
}

// checkExcludes catches a typo before it sends what was meant to stay.
func (j *job) checkExcludes(ctx context.Context) error {
	for _, p := range j.filter.exclude {
		if slices.ContainsFunc(j.files, func(e *entry) bool { return p.matches(e.source) }) ||
			slices.ContainsFunc(j.oldPaths, p.matches) || j.staysOutAnyway(ctx, p) {
			continue
		}
		problem := fmt.Sprintf("--exclude %q matches no file that git sees", j.shown(p.typed))
		// Agents pass globs such as *.log by habit.
		if j.ToSend && !strings.ContainsAny(p.typed, "*?[{") {
			return fault.New("context.exclude_unmatched", problem,
				"check the spelling from the repository's root, or drop it; a rule for every repository goes in the exclude setting")
		}
		j.unmatched = append(j.unmatched, problem)
	}
	return nil
}

// staysOutAnyway is true of a path such as node_modules, or .env, which would not go even if it were there.
func (j *job) staysOutAnyway(ctx context.Context, p pattern) bool {
	name := cmp.Or(p.literal, strings.TrimPrefix(p.glob, "**/"))
	// A rule for folders fits an absent name only by what would be inside it.
	inside, misspelt := name+"/x", name+"-misspelt/x"
	ignored, _ := j.repo.IgnoredAmong(ctx, []string{name, inside, misspelt}) // a path that git cannot judge is reported
	// A rule such as /* ignores every typo too, and so vouches only for what exists.
	named := (ignored[name] || ignored[inside]) && !ignored[misspelt]
	return named || p.literal != "" && ignored[name] || secrets.IsSecretPath(name) || isToolState(name+"/")
}

// refuseNamed is the fault for a named file that cannot go in.
func refuseNamed(name string, reason Reason) error {
	code, why, next := "context.file_unusable", explanations[reason], "name a text file of up to 64 MiB, or attach this one with --upload-file"
	switch reason {
	case deleted, notCheckedOut:
		code, why, next = "context.file_missing", "no such file", "check the spelling from the repository's root"
	case secretPath, toolState:
		code, next = "context.file_secret", "copy what is safe to send into another file"
	case notUTF8:
		next = "name its encoding with --encoding"
	case notRegular:
		next = "name a file, or choose a folder with --include"
	}
	return fault.New(code, fmt.Sprintf("--file %.200q cannot go in: %s", name, why), next)
}
