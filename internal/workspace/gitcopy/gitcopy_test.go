//go:build unix

package gitcopy

import (
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/repo"
)

// In a script, "put NAME WORD" stages a file that says <WORD>, and "save" commits.
const helpers = `export GIT_AUTHOR_NAME=t GIT_COMMITTER_NAME=t GIT_AUTHOR_EMAIL=t@example.invalid GIT_COMMITTER_EMAIL=t@example.invalid
export GIT_CONFIG_GLOBAL=/dev/null
put() { mkdir -p "$(dirname "$1")"; echo "<$2>" >"$1"; git add -f "$1"; }
save() { git commit -q --allow-empty -m saved "$@"; }
`

var word = regexp.MustCompile(`(?m)^<(\w+)>$`)

type project struct {
	t           *testing.T
	root, cache string
	exclude     []string
}

func newProject(t *testing.T, script string) *project {
	p := &project{t: t, root: filepath.Join(t.TempDir(), "r"), cache: t.TempDir(), exclude: []string{"private"}}
	require.NoError(t, os.Mkdir(p.root, 0o700))
	p.do("git init -q -b main\n" + script)
	return p
}

func (p *project) do(script string, env ...string) string {
	p.t.Helper()
	cmd := exec.Command("sh", "-ec", helpers+script)
	cmd.Dir, cmd.Env = p.root, append(os.Environ(), env...)
	out, err := cmd.CombinedOutput()
	require.NoError(p.t, err, "%s", out)
	return string(out)
}

func (p *project) source() Source {
	r, err := repo.Open(p.root)
	require.NoError(p.t, err)
	policy, err := files.NewPolicy(r, p.exclude)
	require.NoError(p.t, err)
	return Source{r, policy}
}

// copied updates the copy, and returns the words that it holds.
func (p *project) copied() string {
	p.t.Helper()
	objects, err := p.source().Copy(p.t.Context(), p.cache)
	require.NoError(p.t, err)
	if objects == "" {
		return "no copy"
	}
	words := map[string]bool{}
	for _, match := range word.FindAllStringSubmatch(p.do("git cat-file --batch-all-objects --batch", "GIT_OBJECT_DIRECTORY="+objects), -1) {
		words[match[1]] = true
	}
	return strings.Join(slices.Sorted(maps.Keys(words)), " ")
}

func TestWhatIsCopied(t *testing.T) {
	for name, c := range map[string]struct{ script, want string }{
		"nothing private":        {"", "no copy"},
		"an empty private file":  {"mkdir private; : >private/.gitkeep; git add -A; save", "no copy"},
		"committed":              {"put private/a x; save", "a"},
		"only staged":            {"put private/a x; put b b", "a b"},
		"staged under two names": {"put b x; put private/a x", "a"},
		"deleted since":          {"put private/a x; save; git rm -qr private; save", "a"},
		"on another branch":      {"git checkout -qb other; put private/a x; put b b; save; git checkout -q main", "a b"},
		"in an older stash":      {"put private/a x; git stash -q; put b b; git stash -q", "a b"},
		"amended away":           {"put private/a x; save; git rm -qr private; save --amend", "a"},
		"in a replaced commit":   {"put private/a x; save; git rm -qr private; save; git replace HEAD~ HEAD~2", "a"},
		"in a tree with a ref":   {"put private/a x; git update-ref refs/snapshot $(git write-tree); git reset -q --hard", "a"},
		"a side of a conflict":   {"git checkout -qb other; put private/a x; save; git checkout -q main; put private/a y; save; git merge -q other || true", "a"},
		"secret-like":            {"put config/.env x; save", "a"},
		"AI-ignored":             {"put notes/a x; save; git rm -qr notes; save; echo notes/ >.aiignore", "a"},
		"with an odd name":       {`put "private/é \"a\" b" x; save`, "a"},
		"moved in":               {"put b x; save; mkdir private; git mv b private; save", "a"},
		"moved out":              {"put private/b x; save; put private/b b; save; git mv private/b b; save", "a b"},
		"moved out, and gone":    {"put private/b x; save; git mv private old; save; git rm -qr old; save", "a"},
		"moved out, not saved":   {"put private/b x; save; git mv private/b b", "a"},
		"named by a merge alone": {"git checkout -qb other; put b x; save; git checkout -q main; save; git merge -q --no-commit other; mkdir private; git mv b private; save; git mv private/b c; git commit -qm x; git rm -q c; save", "a"},
		"only fetched":           {"git clone -q . ../other; (cd ../other; put private/a x; put b b; save); git fetch -q ../other main", "a b"},
		"also a visible file":    {"put private/a x; put private/b z; put z z; save", "a z"},
		"the base of a delta":    {"put private/a x; seq 9999 | tee b >>private/a; git add -A; save; git gc -q --aggressive", "a"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, "put a a; save")
			assert.Equal(t, "no copy", p.copied())
			p.do(c.script)
			assert.Equal(t, c.want, p.copied(), "going on from the last survey")
			p.cache = t.TempDir()
			assert.Equal(t, c.want, p.copied(), "from nothing")
		})
	}
}

func TestTheCopyGrowsWithTheRepository(t *testing.T) {
	p := newProject(t, "put a a; put private/a x")
	packs := func() []string {
		names, _ := filepath.Glob(filepath.Join(objectsIn(p.cache), "pack", "*.pack"))
		return names
	}
	assert.Equal(t, "a", p.copied(), "before the first commit")
	first := packs()
	p.do("save; put b b; save; put c c")
	before := p.do("find .git -type f | sort | xargs cksum")
	assert.Equal(t, "a b c", p.copied())
	assert.Equal(t, "a b c", p.copied())
	assert.Subset(t, packs(), first)
	assert.Len(t, packs(), 2)
	assert.Equal(t, before, p.do("find .git -type f | sort | xargs cksum"), "the repository is only read")

	p.do("git reset -q --hard HEAD~; git reflog expire --expire=now --all; git gc -q --prune=now; put d d; save")
	assert.Contains(t, p.copied(), "d", "after a known commit was pruned")
}

func TestAChangeOfPolicyReachesOldCommits(t *testing.T) {
	p := newProject(t, "put private/a x; put old/b b; put older/c c; save; git rm -qr old older; put a a; save")
	assert.Equal(t, "a b c", p.copied())
	granted, err := os.OpenRoot(objectsIn(p.cache))
	require.NoError(t, err)
	defer func() { _ = granted.Close() }()
	p.exclude = []string{"private", "old"}
	assert.Equal(t, "a c", p.copied())
	_, err = granted.Stat("pack")
	assert.NoError(t, err, "a running command reads the new copy")
	p.exclude = []string{"older"}
	assert.Equal(t, "a b x", p.copied())
	p.exclude = nil
	assert.Equal(t, "no copy", p.copied())
	assert.Zero(t, countPackFiles(p.cache))
}

func TestHistoryThatIsFetchedLaterIsJudged(t *testing.T) {
	for option, fetch := range map[string]string{"--depth=1": "git fetch -q --unshallow", "--filter=blob:none": "git log -p", "--filter=tree:0": "git log -p"} {
		p := newProject(t, "git config uploadpack.allowFilter true; put private/a x; put a old; save; git rm -qr private; put a a; save")
		p.do("git clone -q " + option + ` "file://$PWD" ../clone`)
		p.root = filepath.Join(p.root, "..", "clone")
		assert.NotContains(t, p.copied(), "old", option)
		p.do(fetch)
		assert.Equal(t, "a old", p.copied(), option)
	}
}

func TestAHugeRepositoryHasAllCommitsAndRecentFiles(t *testing.T) {
	objects, commits := maxObjects, recentCommits
	t.Cleanup(func() { maxObjects, recentCommits = objects, commits })
	maxObjects, recentCommits = 5, 2
	p := newProject(t, "put private/a x; for w in a b c d; do put a $w; save; done; git branch old HEAD~3")
	assert.Equal(t, "c d", p.copied())
	assert.Equal(t, "4\n", p.do("git rev-list --count HEAD", "GIT_OBJECT_DIRECTORY="+objectsIn(p.cache)))
	p.do("git checkout -q old")
	assert.Equal(t, "a c d", p.copied())
}

func TestADamagedCopyIsMadeAgainAndANewerOneIsLeft(t *testing.T) {
	p := newProject(t, "put a a; put private/a x; save")
	path := filepath.Join(p.cache, "survey.json")
	p.copied()
	require.NoError(t, os.WriteFile(path, []byte(`{"tips": [`), 0o600))
	assert.Equal(t, "a", p.copied())
	p.do("put a b; save")
	require.NoError(t, os.RemoveAll(objectsIn(p.cache)))
	assert.Equal(t, "a b", p.copied())

	require.NoError(t, os.WriteFile(path, []byte(`{"schemaVersion": 2}`), 0o600))
	_, err := p.source().Copy(t.Context(), p.cache)
	assert.True(t, fault.Is(err, "store.newer_version"), err)
	assert.DirExists(t, objectsIn(p.cache))
}

func TestHoldsPrivateCopiesNothing(t *testing.T) {
	p := newProject(t, "put a a; put private/a x; save")
	holds, err := p.source().HoldsPrivate(t.Context(), p.cache)
	require.NoError(t, err)
	assert.True(t, holds)
	assert.NoDirExists(t, objectsIn(p.cache))
	assert.Equal(t, "a", p.copied())
}
