package change

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/workspace/read"
)

func TestAnEditKeepsEachLinesEnd(t *testing.T) {
	const mixed = "a\r\nb\r\nc\nd\ne\r\nlast"
	for _, c := range []struct{ file, oldText, newText, want string }{
		{mixed, "b", "b\nnew", "a\r\nb\r\nnew\r\nc\nd\ne\r\nlast"},
		{mixed, "d", "d\nnew", "a\r\nb\r\nc\nd\nnew\ne\r\nlast"},
		{mixed, "b\nc\nd\ne\n", "B\nc\nD\ne\n", "a\r\nB\r\nc\nD\ne\r\nlast"},
		{mixed, "b\nc\n", "B\nC\n", "a\r\nB\r\nC\nd\ne\r\nlast"},
		{mixed, "last", "last\nmore", "a\r\nb\r\nc\nd\ne\r\nlast\r\nmore"},
		{mixed, "\nb", "", "a\r\nc\nd\ne\r\nlast"},
		{mixed, "b\r\n", "b\n", "a\r\nb\nc\nd\ne\r\nlast"},
		{"a\r\nb\r\n", "a\r\nb", "x\ny", "x\r\ny\r\n"},
		{"a\nb\n", "a", "x\ny", "x\ny\nb\n"},
	} {
		edited, err := replaceOnce(step{}, c.file, c.oldText, c.newText)
		require.NoError(t, err, c.oldText)
		assert.Equal(t, c.want, string(edited), "%q", c.oldText)
	}
	whole := must(replaced(step{Before: fileState{Exists: true, Data: []byte(mixed)}}, "a\nB\nc\nd\ne\nlast"))
	assert.Equal(t, "a\r\nB\r\nc\nd\ne\r\nlast", string(whole.Data))
}

func TestAWideFileStaysWide(t *testing.T) {
	p := newProject(t, map[string]string{"a": "\xff\xfea\x00\r\x00\n\x00"})
	assert.Contains(t, must(p.edit("a", "a", "b\nc")).Diff, "+c")
	p.holds("a", "\xff\xfeb\x00\r\x00\n\x00c\x00\r\x00\n\x00")
	must(p.write("a", "d\n"))
	p.holds("a", "\xff\xfed\x00\r\x00\n\x00")
}

func TestHardLinksStayWholeAndLeadNowhereElse(t *testing.T) {
	p := newProject(t, map[string]string{"a": "a long line\n", "b": "two\n", "c": "three\n"})
	require.NoError(t, p.w.Root.Link("a", "twin"))
	must(p.edit("a", "a long line", "short"))
	p.holds("twin", "short\n")
	must(Undo(t.Context(), p.w, ""))
	p.holds("twin", "a long line\n")

	require.NoError(t, os.Link(filepath.Join(p.w.Path, "b"), filepath.Join(t.TempDir(), "outside")))
	require.NoError(t, p.w.Root.Link("c", ".env"))
	assert.Equal(t, "workspace.hard_linked", code(p.edit("b", "two", "2")))
	assert.Equal(t, "workspace.hard_linked", code(p.write("c", "3")))
	p.holds("b", "two\n")
}

// An access list belongs to the file itself, and stays as long as no copy takes its place.
func TestNoCopyIsTriedWhereAccessListsCannotBeRead(t *testing.T) {
	assert.True(t, startsInPlace("windows", 0o666))
	assert.True(t, startsInPlace("darwin", 0o644))
	assert.False(t, startsInPlace("darwin", 0o444), "a read-only file could not be edited")
	assert.False(t, startsInPlace("linux", 0o644))
}

func TestAWriteInPlaceThatWasInterruptedIsRolledBack(t *testing.T) {
	p := twoFiles(t)
	change := step{Path: "a", Before: fileState{Exists: true, Data: []byte("old text\n")}}
	for _, c := range []struct{ after, found, want string }{
		{"NEW TEXT, LONGER\n", "NEW text\n", "old text\n"},
		{"NEW TEXT, LONGER\n", "NEW TEXT, LON", "old text\n"},
		{"NEW\n", "NEW\ntext\n", "old text\n"},
		{"NEW\n", "the user's\n", "the user's\n"},
		{"NEW\n", "", ""},
	} {
		change.After = change.Before.withText(c.after)
		p.put("a", c.found)
		require.NoError(t, p.writer().rollBack([]step{change}))
		p.holds("a", c.want)
	}
}

func TestARetypedNameMakesNoTwin(t *testing.T) {
	const decomposed, composed = "cafe\u0301/9\u202fAM.md", "caf\u00e9/9 AM.md"
	p := newProject(t, map[string]string{decomposed: "one\n"})
	must(p.write(composed, "two\n"))
	assert.Equal(t, "two\n", must(read.File(t.Context(), p.w, read.FileArgs{Path: composed})).Content)
	p.holds(decomposed, "two\n")
	must(Patch(t.Context(), p.w, PatchArgs{"*** Begin Patch\n*** Delete File: " + composed + "\n*** End Patch\n"}))
	assert.NoFileExists(t, filepath.Join(p.w.Path, decomposed))
}

func TestAFileOutsideASparseCheckoutIsNotCreated(t *testing.T) {
	p := newProject(t, map[string]string{"in/a": "one\n", "out/b": "two\n"})
	p.git("sparse-checkout", "set", "in")
	assert.Equal(t, "workspace.not_checked_out", code(p.write("out/b", "new\n")))
	assert.NoFileExists(t, filepath.Join(p.w.Path, "out/b"))
}
