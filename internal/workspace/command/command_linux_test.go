package command

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/workspace"
)

func TestMain(m *testing.M) {
	Main()
	os.Exit(m.Run())
}

func write(t *testing.T, dir, name, text string) {
	t.Helper()
	require.NoError(t, os.MkdirAll(filepath.Dir(filepath.Join(dir, name)), 0o700))
	require.NoError(t, os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600))
}

func open(t *testing.T, allow ...string) *workspace.Workspace {
	t.Helper()
	dir := files.Real(t.TempDir())
	t.Setenv("XDG_CACHE_HOME", t.TempDir())
	require.NoError(t, exec.Command("git", "init", "-q", dir).Run())
	for _, name := range []string{"top", "src/a", ".env", "deploy/prod/.env", ".devspace/a", "deps/lib/.git/a"} {
		write(t, dir, name, "text\n")
	}
	w, err := workspace.Open(t.TempDir(), workspace.Entry{Name: "w", Path: dir, Allow: allow}, secrets.NewGate())
	require.NoError(t, err)
	t.Cleanup(w.Close)
	return w
}

func run(t *testing.T, w *workspace.Workspace, args Args) Outcome {
	t.Helper()
	if abi, _ := kernelABI(); abi < minABI && !w.Allows(workspace.ExecUnconfined) {
		t.Skip("this kernel cannot confine")
	}
	outcome, err := Run(t.Context(), w, args)
	require.NoError(t, err)
	return outcome
}

func TestOutcome(t *testing.T) {
	t.Setenv("SOME_KEY", "private")
	for _, grant := range []string{workspace.Exec, workspace.ExecUnconfined} {
		got := run(t, open(t, grant), Args{Command: "cat - a; echo no$SOME_KEY >&2; exit 3", Cwd: "src"})
		assert.Equal(t, Outcome{ExitCode: 3, Stdout: "text\n", Stderr: "no\n", Confined: grant == workspace.Exec}, got)
	}
}

func TestRefusals(t *testing.T) {
	w := open(t, workspace.Exec)
	actual := kernelABI
	kernelABI = func() (int, error) { return 0, nil }
	t.Cleanup(func() { kernelABI = actual })
	for args, code := range map[Args]string{
		{}:                                     "command.invalid",
		{Command: "true", TimeoutSeconds: 601}: "command.invalid",
		{Command: "true", Cwd: ".."}:           "workspace.path_outside",
		{Command: "true", Cwd: ".git"}:         "workspace.not_found",
		{Command: "true"}:                      "command.confinement_unavailable",
	} {
		_, err := Run(t.Context(), w, args)
		assert.True(t, fault.Is(err, code), "%v: %v", args, err)
	}
	_, err := Run(t.Context(), open(t, workspace.Write), Args{Command: "true"})
	assert.True(t, fault.Is(err, "workspace.not_granted"))
}

func TestConfinement(t *testing.T) {
	w, user := open(t, workspace.Exec, workspace.Write), t.TempDir()
	for _, name := range []string{"notes", "bin/a", ".cargo/bin/a", ".cargo/etc/gitconfig", ".cargo/credentials.toml"} {
		write(t, user, name, "text\n")
	}
	write(t, w.Home, "login", "text\n")
	require.NoError(t, os.Symlink(user, filepath.Join(w.Path, "link")))
	t.Setenv("HOME", user)
	t.Setenv("PATH", strings.Join([]string{os.Getenv("PATH"), user, user + "/bin", user + "/.cargo/bin", w.Home}, ":"))
	for _, command := range []string{"echo x >top", "mkdir src/d && echo x >src/d/b && mv src/d/b src/b", "cat link/.cargo/bin/a link/.cargo/etc/gitconfig", "echo x >$HOME/a && mktemp", "echo x >$XDG_CACHE_HOME/a", "cat $XDG_CACHE_HOME/a"} {
		got := run(t, w, Args{Command: command})
		assert.Zero(t, got.ExitCode, "%s: %s", command, got.Stderr)
	}
	denied := func(command string) {
		assert.Contains(t, run(t, w, Args{Command: "export LC_ALL=C; " + command}).Stderr, "Permission denied", command)
	}
	for _, command := range []string{"cat .env", "cat deploy/prod/.env", "cat .devspace/a", "cat link/notes", "cat link/.cargo/credentials.toml", "cat " + w.Home + "/login",
		"echo x >new", "echo x >.git/config", "echo x >deps/lib/.git/a", "echo x >link/notes", "mv .env src/e"} {
		denied(command)
	}
	w.Allow = []string{workspace.Exec}
	denied("echo x >src/a")

	if abi, _ := kernelABI(); abi >= 4 {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer func() { _ = listener.Close() }()
		denied(fmt.Sprintf("bash -c 'echo >/dev/tcp/127.0.0.1/%d'", listener.Addr().(*net.TCPAddr).Port))
	}
}

func TestIgnoredFilesAreOutOfReach(t *testing.T) {
	w := open(t, workspace.Exec, workspace.Write)
	write(t, w.Path, ".gitignore", "*.log\ndata/\nnode_modules/\n__pycache__/\n/target/*\n!.gitkeep\n")
	write(t, w.Path, "notes/.gitignore", "mine\n")
	write(t, w.Path, "inner/.gitignore", "local\n")
	for _, repository := range []string{"inner", "data/clone"} {
		require.NoError(t, exec.Command("git", "init", "-q", filepath.Join(w.Path, repository)).Run())
	}
	require.NoError(t, os.MkdirAll(filepath.Join(w.Path, "src/empty/too"), 0o700))
	private := []string{"x.log", "notes/X.LOG", "notes/mine", "data/a", "data/build/a", "data/clone/.git/HEAD", "build/x.log", "inner/local", "node_modules/m/.env"}
	usable := []string{"top", "notes/a", "build/make.sh", "inner/a", "node_modules/m/x.log", "src/__pycache__/a", "target/.gitkeep", "target/debug/a"}
	for _, name := range slices.Concat(private, usable) {
		if !strings.Contains(name, ".git/") {
			write(t, w.Path, name, "text\n")
		}
	}
	try := func(form string, names ...string) []string {
		return strings.Fields(run(t, w, Args{Command: "for f in " + strings.Join(names, " ") + "; do (" + form + ") >/dev/null && echo $f; done"}).Stdout)
	}
	assert.Equal(t, usable, try("cat $f", slices.Concat(private, usable)...))
	assert.Equal(t, usable, try("echo x >>$f", slices.Concat(private, usable)...))
	assert.Empty(t, try("ln $f src/linked || mv $f src/moved", private...))
	assert.Empty(t, try("echo '!*' >>$f", ".gitignore", "notes/.gitignore", "build/.gitignore"), "the rules that hide them stay")
	assert.Equal(t, []string{"src/empty/too/a", "target/a"}, try("echo x >$f", "src/empty/too/a", "target/a"))

	assert.Equal(t, grants{split: true}, visiblePaths{}.folder(filepath.Join(w.Path, "top"), true), "a folder that cannot be listed")
}

func TestToolFoldersAreDocumented(t *testing.T) {
	page, err := os.ReadFile("../../../docs/workspace.md")
	require.NoError(t, err)
	for _, name := range toolFolders {
		assert.Contains(t, string(page), "`"+name+"`")
	}
}

func TestGitAndGoWorkConfined(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	warm, err := exec.Command("go", "env", "GOCACHE").Output()
	require.NoError(t, err)
	w := open(t, workspace.Exec)
	// An empty cache would cost a build of the standard library.
	cache := run(t, w, Args{Command: `printf %s "$XDG_CACHE_HOME"`}).Stdout
	require.NoError(t, os.Remove(cache))
	require.NoError(t, os.Symlink(strings.TrimSpace(string(warm)), cache))
	write(t, w.Path, "go.mod", "module m\n")
	write(t, w.Path, "m_test.go", "package m\nimport \"testing\"\nfunc TestTemp(t *testing.T) { t.TempDir() }\n")
	got := run(t, w, Args{Command: "git status --short && GOCACHE=$XDG_CACHE_HOME go test -vet=off .", TimeoutSeconds: 600})
	require.Zero(t, got.ExitCode, got.Stderr)
	assert.Regexp(t, `(?s)\?\? go.mod.*ok\s+m`, got.Stdout)
}

func TestChildrenEnd(t *testing.T) {
	if testing.Short() {
		t.Skip("slow")
	}
	w := open(t, workspace.Exec)
	for _, args := range []Args{{Command: "sleep 300 & echo $!"}, {Command: "sleep 300 & echo $!; wait", TimeoutSeconds: 1}} {
		got := run(t, w, args)
		// On a busy machine the time can be up before the child has started.
		for got.Stdout == "" && got.TimedOut {
			args.TimeoutSeconds *= 4
			got = run(t, w, args)
		}
		assert.Equal(t, args.TimeoutSeconds > 0, got.TimedOut)
		require.Regexp(t, `^\d+\n$`, got.Stdout)
		assert.Eventually(t, func() bool {
			stat, err := os.ReadFile("/proc/" + strings.TrimSpace(got.Stdout) + "/stat")
			return err != nil || strings.Contains(string(stat), ") Z")
		}, time.Minute, 10*time.Millisecond)
	}
}

func TestOutputIsRedactedThenCut(t *testing.T) {
	w := open(t, workspace.ExecUnconfined)
	token := "ghp_" + (rand.Text() + rand.Text())[:36]
	write(t, w.Path, "top", strings.Repeat(" ", shownSize-20)+token+"\n"+strings.Repeat("<\x01>\n", 500_000)+"last\n")
	got := run(t, w, Args{Command: "cat top; cat top >&2"})
	encoded, err := json.Marshal(got)
	require.NoError(t, err)
	assert.Less(t, len(encoded), 80_000)
	assert.False(t, strings.Contains(string(encoded), token[:10]))
	assert.True(t, got.Truncated && strings.Contains(got.Stdout, "[REDACTED") && strings.HasSuffix(got.Stderr, "last\n"))
}

func TestACommandCannotReadWhatIsMarkedPrivate(t *testing.T) {
	w := open(t, workspace.Exec, workspace.Write)
	write(t, w.Path, ".gitattributes", "*.csv filter=git-crypt\n")
	write(t, w.Path, ".chatgpt-pro.toml", `exclude = ["vendor"]`)
	write(t, w.Path, ".aiignore", "notes\n")
	for _, name := range []string{"src/pay.csv", "vendor/a", "src/notes", ".hg/hgrc", ".git/git-crypt/keys/default"} {
		write(t, w.Path, name, "classified\n")
	}
	w, err := workspace.Open(w.Home, w.Entry, w.Gate)
	require.NoError(t, err)
	defer w.Close()
	got := run(t, w, Args{Command: "echo > .aiignore; echo > .gitattributes; cat src/* vendor/a .hg/hgrc .git/git-crypt/keys/default .aiignore"})
	assert.Equal(t, "text\nnotes\n", got.Stdout)
}
