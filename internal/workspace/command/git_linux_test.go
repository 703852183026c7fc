package command

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/workspace"
)

// Every private file in these tests says "classified".
const (
	identity = "export GIT_AUTHOR_NAME=t GIT_COMMITTER_NAME=t GIT_AUTHOR_EMAIL=t@example.invalid GIT_COMMITTER_EMAIL=t@example.invalid\n"
	// readEverything prints all that git's objects and the files of any git folder give away.
	readEverything = `git cat-file --batch-all-objects --batch; env -i "$(command -pv git)" cat-file --batch-all-objects --batch; grep -r classified . ..`
	withHistory    = `git init -q -b main; mkdir customers src
echo 'exclude = ["customers"]' >.chatgpt-pro.toml; echo notes.md >.aiignore; echo one >src/a
for f in customers/list.csv customers/gone.csv notes.md .env; do echo "classified $f" >$f; done
git add -A; git commit -qm first
git rm -q customers/gone.csv; echo classified again >>customers/list.csv; echo two >>src/a; git commit -qam second; git tag -am tag v1
`
)

func asUser(t *testing.T, dir, script string) string {
	t.Helper()
	cmd := exec.Command("sh", "-ec", identity+script)
	cmd.Dir = dir
	cmd.Env = append(os.Environ(), "GIT_CONFIG_GLOBAL=/dev/null", "GIT_ALLOW_PROTOCOL=file")
	out, err := cmd.CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

// setUp runs a script in a new folder with an awkward name, and opens a workspace at a path from there.
func setUp(t *testing.T, script, path string) *workspace.Workspace {
	t.Helper()
	dir := filepath.Join(files.Real(t.TempDir()), `my [re]po's: "é"`)
	require.NoError(t, os.Mkdir(dir, 0o700))
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	asUser(t, dir, script)
	entry := workspace.Entry{Name: "w", Path: filepath.Join(dir, path), Allow: []string{workspace.Exec, workspace.Write}}
	w, err := workspace.Open(t.TempDir(), entry, secrets.NewGate())
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

func succeeds(t *testing.T, w *workspace.Workspace, command string) string {
	t.Helper()
	got := run(t, w, Args{Command: command})
	assert.Zero(t, got.ExitCode, command)
	assert.Empty(t, got.Stderr+got.Note, command)
	return got.Stdout
}

func assertNothingClassified(t *testing.T, w *workspace.Workspace, command string) {
	t.Helper()
	assert.Equal(t, "0\n", run(t, w, Args{Command: "(" + command + ") 2>&1 | grep -ac classified"}).Stdout, command)
}

func TestGitWorksWithoutPrivateFiles(t *testing.T) {
	for name, layout := range map[string]struct{ script, path string }{
		"loose":    {withHistory, "."},
		"packed":   {withHistory + "git gc -q; git multi-pack-index write; git update-index --split-index", "."},
		"SHA-256":  {"export GIT_DEFAULT_HASH=sha256\n" + withHistory, "."},
		"worktree": {withHistory + "git worktree add -q ../linked", "../linked"},
		"sparse":   {withHistory + "git sparse-checkout set --sparse-index src", "."},
	} {
		t.Run(name, func(t *testing.T) {
			w := setUp(t, layout.script, layout.path)
			asUser(t, w.Path, "echo three >>src/a; git add src/a; echo four >>src/a; echo classified edit >>notes.md")
			assertNothingClassified(t, w, readEverything+"; git show HEAD:customers/list.csv HEAD~:customers/gone.csv :.env")

			const ordinary = "git log --format='%h %s%d'; git describe; git diff HEAD~ -- src; git diff --cached; cd src; git blame -s a; git -C .. show HEAD~:src/a"
			assert.Equal(t, asUser(t, w.Path, ordinary), succeeds(t, w, "set -e; "+ordinary))
			assert.Equal(t, "MM src/a\n"+asUser(t, w.Path, "git diff src"), succeeds(t, w, "git status --short && git diff"))
			assert.Regexp(t, `\n-\[private file.*\n\+\[private file`, succeeds(t, w, "git log --all -p --stat"))
		})
	}
}

func TestOtherPartsOfTheGitFolderStayClosed(t *testing.T) {
	w := setUp(t, withHistory+`git checkout -qb other HEAD~; echo clash | tee -a src/a >>customers/list.csv; git commit -qam clash; git rebase main || true
rm -rf .git/hooks; ln -s ../customers .git/hooks
for f in lfs/objects/a rr-cache/a/preimage rebase-merge/patch COMMIT_EDITMSG modules/old/a; do mkdir -p .git/$(dirname $f); echo classified >.git/$f; done`, ".")
	assertNothingClassified(t, w, readEverything)
	assert.Contains(t, succeeds(t, w, "LC_ALL=C git status"), "rebase in progress")
	const merged = "if test -e .git/AUTO_MERGE; then git show AUTO_MERGE:src/a; fi"
	assert.Equal(t, asUser(t, w.Path, merged), succeeds(t, w, merged))
	assert.NotZero(t, run(t, w, Args{Command: "git rm -q --cached src/a"}).ExitCode, "the index can only be read")
}

func TestGitIsFoundHoweverItIsStarted(t *testing.T) {
	w := setUp(t, withHistory, ".")
	for _, git := range []string{`"$(command -pv git)"`, `env -i PATH="$PATH" git`, `cd $HOME; git -c a.b=c -C "$OLDPWD/src"`, `cd $HOME; git --git-dir "$OLDPWD/.git"`} {
		assert.Equal(t, "one\n", succeeds(t, w, git+" show HEAD~:src/a"))
	}
	asUser(t, w.Path, "echo classified edit >>notes.md; git worktree add -q --detach ../linked")
	assert.Equal(t, "2\n", run(t, w, Args{Command: "bash -lc 'git diff && git worktree list | wc -l'"}).Stdout)
}

func TestACommandsOwnRepositoriesAreLeftAlone(t *testing.T) {
	w := setUp(t, withHistory, ".")
	const commitAndClone = `set -e; git init -q -b main $TMPDIR/one; cd $TMPDIR; echo one >one/a; git -C one add a; git -C one commit -qm first
git clone -q --no-local one two; git -C two fsck --no-progress; git -C two ls-files`
	assert.Equal(t, "a\n", succeeds(t, w, identity+commitAndClone))
	assert.Equal(t, "a\n", succeeds(t, w, identity+`export script='`+commitAndClone+`'; git -c 'alias.go=!sh -c "$script"' go`))
}

func TestARepositoryWithNothingPrivateIsReadAsItIs(t *testing.T) {
	w := setUp(t, "git init -q; echo one >a; git add a; git commit -qm first; echo classified >.env", ".")
	assert.Equal(t, "one\n", succeeds(t, w, `test -z "$GIT_ALTERNATE_OBJECT_DIRECTORIES" && env -i "$(command -pv git)" show HEAD:a`))
}

const withSubmodules = `for r in open mixed customers; do git init -q -b main ../$r; echo "text of $r" >../$r/a; done
echo classified 1 >../mixed/data.csv; echo classified 2 >../mixed/pay.txt; echo classified >../customers/a
git init -q -b main; mkdir src; echo one >src/a; echo 'exclude = ["customers", "libs/mixed/pay.txt"]' >.chatgpt-pro.toml; echo libs/mixed/data.csv >.aiignore
for r in open mixed customers; do git -C ../$r add -A; git -C ../$r commit -qm first; git submodule -q add ../$r libs/$r; done
git add -A; git commit -qm first
`

func TestSubmodulesAreJudgedByBothPolicies(t *testing.T) {
	w := setUp(t, withSubmodules+"echo edit >>libs/open/a", ".")
	assertNothingClassified(t, w, "cat libs/*/*; for r in .git/modules/libs/*; do git --git-dir=$r --work-tree=. cat-file --batch-all-objects --batch; done")
	assert.Equal(t, " M libs/open\ntext of open\ntext of mixed\n", succeeds(t, w, "git status --porcelain && git -C libs/open show HEAD:a && git -C libs/mixed show HEAD:a && git -C libs/mixed diff"))
}

func TestGitLooksIntoASubmoduleThatHasPrivateFiles(t *testing.T) {
	w := setUp(t, withSubmodules+"cd libs/mixed; git commit -q --allow-empty -m second; echo edit >>a", ".")
	const looking = "git status --short && git diff && git submodule status libs/mixed && git -c 'alias.inside=!git -C libs/mixed diff' inside"
	assert.Equal(t, asUser(t, w.Path, looking), succeeds(t, w, looking))
}

func TestGitPassesOverWhatIsOutsideTheWorkspace(t *testing.T) {
	w := setUp(t, withSubmodules+"echo two | tee -a src/a libs/open/a >>.aiignore", "src")
	assert.Regexp(t, `\+two\n M a\n$`, run(t, w, Args{Command: "git diff && git status --short"}).Stdout)
}

func TestALinkedWorktreeInsideTheWorkspace(t *testing.T) {
	w := setUp(t, `git init -q; mkdir src; echo one >src/a; echo classified >src/b; git add -A; git commit -qm first
git worktree add -q trees/f; echo 'exclude = ["src/b"]' >.chatgpt-pro.toml`, ".")
	assertNothingClassified(t, w, "cd trees/f; cat src/b; git show HEAD:src/b")
	assert.Equal(t, "one\none\n", succeeds(t, w, "cd trees/f && cat src/a && git show HEAD:src/a"))
}

func TestARepositoryThatACommandMakesOpensNothing(t *testing.T) {
	w := setUp(t, withSubmodules+"mkdir src/x src/y src/z", ".")
	succeeds(t, w, `echo "gitdir: $PWD/.git/modules/libs/customers" >src/x/.git; echo "gitdir: $PWD/../customers/.git" >src/y/.git
git init -q -b main src/z; echo ../../../../.git/modules/libs/mixed/objects >src/z/.git/objects/info/alternates
git -C libs/mixed rev-parse HEAD >src/z/.git/refs/heads/main`)
	assertNothingClassified(t, w, "for r in x y z; do git -C src/$r cat-file --batch-all-objects --batch; done")
}

func TestANestedCloneIsClosedOnlyIfItHoldsPrivateFiles(t *testing.T) {
	w := setUp(t, `for r in open mixed .aws; do git init -q $r; echo text >$r/a; done; echo classified | tee mixed/b.csv >.aws/a
echo 'exclude = ["*.csv"]' >mixed/.chatgpt-pro.toml
for r in open mixed .aws; do git -C $r add -A; git -C $r commit -qm first; done`, ".")
	got := run(t, w, Args{Command: "git -C open show HEAD:a; cat mixed/b.csv; git -C mixed show HEAD:b.csv; git -C .aws show HEAD:a"})
	assert.Equal(t, "text\n", got.Stdout)
	assert.Equal(t, `Commands cannot read the git history of "mixed", because it holds private files.`, got.Note)
}

func TestGitPassesOverASubmoduleWhoseHistoryIsClosed(t *testing.T) {
	w := setUp(t, `git init -q; git init -q lib; (cd lib; echo classified >.env; git add -A; git commit -qm first)
echo one >a; git add -A; git commit -qm first; echo two >>a`, ".")
	got := run(t, w, Args{Command: "git status --short"})
	assert.Equal(t, " M a\n", got.Stdout, got.Stderr)
	assert.Contains(t, got.Note, `"lib"`)
}

func TestANestedCloneOutsideTheWorkspaceIsClosed(t *testing.T) {
	w := setUp(t, "git init -q; mkdir src; git init -q other; cd other; echo classified >a; git add a; git commit -qm first", "src")
	assertNothingClassified(t, w, "git -C ../other show HEAD:a")
}

func TestACommandRunsThoughTheHistoryCannotBeChecked(t *testing.T) {
	w := setUp(t, withHistory+`cd "$XDG_CACHE_HOME"; mkdir chatgpt-pro; echo not a folder >chatgpt-pro/history`, ".")
	got := run(t, w, Args{Command: "cat src/a; git show HEAD:customers/list.csv"})
	assert.Equal(t, "one\ntwo\n", got.Stdout)
	assert.Contains(t, got.Note, "could not be checked")
}
