package repo

import (
	"cmp"
	"strings"

	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/text"
)

const (
	fileMode = "100644"
	linkMode = "120000"
)

// Change is a path that differs between a revision and the working tree.
type Change struct {
	Path    string // "" when deleted
	OldPath string // "" when added
	Blob    string // names the old content to Contents; "" when added
	// NewBlob names the new content, where git would not show the bytes on disk.
	NewBlob string
	// The modes are git's, such as 100755.
	OldMode, NewMode string
	Gap              Gap

	stored string // the id of the new content, if git has it without reading the file
	sides  string // the commits compared, as git diff takes them
}

// Gap is why a change has no diff.
type Gap int

// The gaps.
const (
	NoGap         Gap = iota
	GapLink           // a symbolic link
	GapRepository     // an untracked repository inside this one
	GapLarge          // too large to convert as git would
	GapFilter         // only a filter's program can tell whether it changed
	GapSubmodule      // whether the submodule's files changed is unknown
)

var plainWord = lazy.Regexp(`^[\w./-]+$`)

func (c Change) name() string { return cmp.Or(c.Path, c.OldPath) }

func (c Change) hasNewFile() bool { return strings.HasPrefix(c.NewMode, "100") }

// isVoid reports whether the two sides have turned out to be the same.
func (c Change) isVoid() bool {
	return c.Gap == NoGap && c.Path == c.OldPath && c.OldMode == c.NewMode && c.Blob == c.NewBlob
}

// IsCertain is false where git might find no change.
func (c Change) IsCertain() bool { return c.Gap != GapFilter && c.Gap != GapSubmodule }

// IsSubmodule reports whether the new side is a submodule.
func (c Change) IsSubmodule() bool { return c.NewMode == submoduleMode }

// ChangesType reports whether a file, a link or a submodule took the place of one of the others.
func (c Change) ChangesType() bool {
	return c.OldMode != "" && c.NewMode != "" && c.OldMode[:2] != c.NewMode[:2]
}

// Remark says what a diff does not show, and what the user can do about it. It is "" for an ordinary file.
// The caller gives the path, as it may be shown.
func (c Change) Remark(path string) string {
	word := path
	if !plainWord().MatchString(path) {
		word = text.ShellQuote(path)
	}
	switch {
	case c.Gap == GapLink:
		return "a symbolic link, whose target is not shown"
	case c.Gap == GapRepository:
		return "another git repository, which is not tracked"
	case c.Gap == GapLarge:
		return "not compared, because it is too large"
	case c.Gap == GapFilter:
		return "may have changed, but its git filter is not run here; to have it compared, run: git add -- " + word
	case c.Gap == GapSubmodule:
		return "a submodule whose files may have changed; to see, run: git -C " + word + " status"
	case c.IsSubmodule() && strings.HasSuffix(c.NewBlob, dirtySuffix+"\n"):
		return "a submodule with uncommitted changes, which are not shown; to see them, run: git -C " + word + " status"
	case c.IsSubmodule() && c.OldMode == submoduleMode:
		return "a submodule, whose files are not shown; to see their changes, run: git diff --submodule=diff " + c.sides + " -- " + word
	case c.IsSubmodule() || c.OldMode == submoduleMode:
		return "a submodule, whose files are not shown"
	case c.NewMode == linkMode:
		return "the file was replaced by a symbolic link"
	case c.OldMode == linkMode:
		return "the file replaces a symbolic link"
	}
	return ""
}
