package rooms

import (
	"crypto/sha256"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
)

func folder(t *testing.T) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	return dir
}

func git(t *testing.T, dir string, args ...string) string {
	t.Helper()
	cmd := exec.Command("git", append([]string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}, args...)...)
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull, "GIT_CONFIG_NOSYSTEM=1")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "git %v: %s", args, out)
	return strings.TrimSpace(string(out))
}

func repository(t *testing.T) string {
	t.Helper()
	dir := folder(t)
	git(t, dir, "init", "-q")
	git(t, dir, "commit", "-qm", "first", "--allow-empty")
	return dir
}

func open(t *testing.T, home, dir string) *Store {
	t.Helper()
	s, err := Open(home, dir)
	require.NoError(t, err)
	return s
}

func write(t *testing.T, path, content string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func assertCode(t *testing.T, code string, err error, context ...any) {
	t.Helper()
	if assert.Error(t, err, context...) {
		assert.Equal(t, code, fault.From(err).Code, context...)
		assert.NotEmpty(t, fault.From(err).Next, context...)
	}
}

// snapshot maps every path below the folders to the time it was last written.
func snapshot(t *testing.T, dirs ...string) map[string]int64 {
	t.Helper()
	times := map[string]int64{}
	for _, dir := range dirs {
		require.NoError(t, filepath.Walk(dir, func(path string, info fs.FileInfo, err error) error {
			if err == nil {
				times[path] = info.ModTime().UnixNano()
			}
			return err
		}))
	}
	return times
}

func TestWorktreesShareRoomsAndClonesDoNot(t *testing.T) {
	home, dir, linked, clone := folder(t), repository(t), folder(t), folder(t)
	s := open(t, home, dir)
	assert.Regexp(t, `^cgpt_[0-9a-f-]{36}$`, s.Project().ID)
	assert.Equal(t, s.Project().ID, git(t, dir, "config", "--local", "chatgpt-pro.projectId"))
	assert.Equal(t, filepath.Join(home, "projects", s.Project().ID, "chatgpt-sessions.json"), s.Path())
	rebind(t, s, "main", "abc")
	git(t, dir, "worktree", "add", "-q", "-b", "side", linked)
	git(t, dir, "clone", "-q", ".", clone)

	assert.Equal(t, "abc", threadOf(t, open(t, home, linked), "main"))
	_, found, err := open(t, home, clone).Get("main")
	require.NoError(t, err)
	assert.False(t, found)
	assert.Empty(t, git(t, dir, "status", "--porcelain"))
}

func TestPlainFolderIsIdentifiedByItsRealPath(t *testing.T) {
	dir, link := folder(t), filepath.Join(folder(t), "link")
	require.NoError(t, os.Symlink(dir, link))
	assert.Equal(t, fmt.Sprintf("dir_%x", sha256.Sum256([]byte(dir))), open(t, folder(t), link).Project().ID)
}

func TestConcurrentFirstUseAgreesOnOneID(t *testing.T) {
	dir, homes := repository(t), []string{folder(t), folder(t)}
	ids := make([]string, 8)
	var wg sync.WaitGroup
	for i := range ids {
		wg.Go(func() {
			if s, err := Open(homes[i%2], dir); assert.NoError(t, err) {
				ids[i] = s.Project().ID
			}
		})
	}
	wg.Wait()
	stored := git(t, dir, "config", "--get-all", "chatgpt-pro.projectId")
	for _, id := range ids {
		assert.Equal(t, stored, id)
	}
}

func TestPeekAndASecondOpenWriteNothing(t *testing.T) {
	home, dir := folder(t), repository(t)
	before := snapshot(t, home, dir)
	peeked, err := Peek(home, dir)
	require.NoError(t, err)
	assert.Empty(t, peeked.Project().ID)
	registry, err := peeked.List()
	require.NoError(t, err)
	assert.Empty(t, registry.Rooms)
	_, err = peeked.Init(t.Context())
	require.Error(t, err)
	assert.Equal(t, before, snapshot(t, home, dir))

	first := open(t, home, dir)
	rebind(t, first, "main", "abc")
	before = snapshot(t, home, dir)
	peeked, err = Peek(home, dir)
	require.NoError(t, err)
	assert.Equal(t, "abc", threadOf(t, peeked, "main"))
	assert.Equal(t, first.Project(), peeked.Project())
	assert.Equal(t, first.Project(), open(t, home, dir).Project())
	assert.Equal(t, before, snapshot(t, home, dir))
}

func TestProjectIDCannotLeaveTheHome(t *testing.T) {
	home, dir := folder(t), repository(t)
	for _, id := range []string{"../../x", "..", "a/b", `a\b`, strings.Repeat("a", 300)} {
		git(t, dir, "config", "chatgpt-pro.projectId", id)
		_, err := Open(home, dir)
		assertCode(t, "project.id_invalid", err, id)
		_, err = Peek(home, dir)
		assertCode(t, "project.id_invalid", err, id)
		_, err = OpenProject(home, Project{ID: id}).Init(t.Context())
		assertCode(t, "project.id_invalid", err, id)
	}
	assert.Len(t, snapshot(t, home), 1)
}

func TestRemotesLoseTheirCredentials(t *testing.T) {
	for remote, want := range map[string][2]string{
		"":                                       {"", ""},
		"https://example.com/o/r.git":            {"https://example.com/o/r.git", "example.com/o/r"},
		"https://me:hidden@example.com/o/r.git":  {"https://example.com/o/r.git", "example.com/o/r"},
		"https://hidden@example.com/o/r/":        {"https://example.com/o/r/", "example.com/o/r"},
		"https://git:hid/de#n@x@example.com/o/r": {"https://example.com/o/r", "example.com/o/r"},
		"https://example.com/o/r?token=hidden":   {"https://example.com/o/r", "example.com/o/r"},
		"https://example.com/o/r?key=a@hidden":   {"", ""},
		"https://me:hid?den@example.com/o/r":     {"", ""},
		"git@example.com:o/r.git":                {"git@example.com:o/r.git", "example.com/o/r"},
		"ssh://git@example.com/o/r.git":          {"ssh://git@example.com/o/r.git", "example.com/o/r"},
		"../r.git":                               {"../r.git", "../r.git"},
	} {
		address, canonical := describeRemote(remote)
		assert.Equal(t, want, [2]string{address, canonical}, remote)
	}

	dir := repository(t)
	git(t, dir, "remote", "add", "origin", "https://me:hidden@example.com/o/r.git")
	s := open(t, folder(t), dir)
	for _, path := range []string{filepath.Join(s.Project().StateDir, projectFile), filepath.Join(dir, ".devspace/state/chatgpt-project.json")} {
		assert.Contains(t, read(t, path), `"gitRemoteOrigin": "https://example.com/o/r.git"`)
		assert.NotContains(t, read(t, path), "hidden")
	}
}

func TestKnownProjectsWorkAfterTheirFolderIsGone(t *testing.T) {
	home, dir := folder(t), repository(t)
	none, err := Known(home)
	require.NoError(t, err)
	assert.Empty(t, none)

	project := open(t, home, dir).Project()
	write(t, filepath.Join(home, "projects/dir_old", registryFile), `{"rooms":{"main":{"repoRoot":"/src/old"}}}`)
	require.NoError(t, os.RemoveAll(dir))
	known, err := Known(home)
	require.NoError(t, err)
	require.Len(t, known, 2)
	assert.Equal(t, project, known[0])
	assert.Equal(t, "old", known[1].DisplayName)
	assert.True(t, record(t, OpenProject(home, known[0]), Use{Alias: "main", Conversation: thread("abc"), RunID: "1"}))
	assert.NoDirExists(t, dir)
}
