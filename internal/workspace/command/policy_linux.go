package command

import (
	"cmp"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/files"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
)

// policy names all that a command can reach. A grant covers everything beneath it, with no exceptions,
// so a folder that holds something protected is granted entry by entry.
type policy struct {
	List, Read, Write []string

	// env leads tools to the folders that are granted, and notes tell the client what is unexpectedly not.
	env, notes []string
}

var (
	system        = []string{"/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/etc", "/nix/store", "/proc", "/sys/devices/system/cpu", "/sys/fs/cgroup", "/dev/random", "/dev/urandom"}
	systemSecrets = []string{"/etc/shadow", "/etc/shadow-", "/etc/gshadow", "/etc/gshadow-", "/etc/ssh", "/etc/ssl/private"}
	// A toolchain's root can also hold credentials, as ~/.cargo and ~/.local do, so only these parts are granted.
	toolchainParts = []string{
		"bin", "lib", "lib64", "libexec", "include", "conf", "versions", "version", "installs", "plugins", "pyenv.d", "registry", "pyvenv.cfg",
		"etc/gitconfig", "etc/gitattributes", "share/git-core",
	}
)

func newPolicy(ctx context.Context, w *workspace.Workspace, scratch string) (p policy, err error) {
	user, err := os.UserHomeDir()
	if err != nil {
		return p, err
	}
	caches, err := os.UserCacheDir()
	if err != nil {
		return p, err
	}
	cache := filepath.Join(caches, "chatgpt-pro", "commands", store.Hash([]byte(w.Path))[:16])
	home, temp := filepath.Join(scratch, "home"), filepath.Join(scratch, "tmp")
	for _, dir := range []string{cache, home, temp} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return p, err
		}
	}
	p.Write = []string{home, temp, cache, "/dev/null", "/dev/zero"}
	private := []string{files.Real(user), files.Real(w.Home), w.Path}
	for _, dir := range system {
		p.Read = append(p.Read, coverExcept(files.Real(dir), slices.Concat(private, systemSecrets))...)
	}
	tools, env := toolchains(user)
	for _, dir := range tools {
		// A command could have replaced a folder in the workspace by a link to anywhere.
		target := files.Real(dir)
		if _, err := os.Stat(target); err == nil && filepath.IsAbs(dir) && !throughWorkspace(w, dir) && !store.Within(files.Real(w.Home), target) && !holdsAny(target, private) {
			p.Read = append(p.Read, target)
		}
	}
	p.env = append(env, "HOME="+home, "TMPDIR="+temp, "XDG_CACHE_HOME="+cache, "GOPROXY=off")
	git := &gitAccess{dir: filepath.Join(scratch, "git"), home: home, cache: filepath.Join(caches, "chatgpt-pro", "history")}
	err = p.grantWorkspace(ctx, w, git, private[:2])
	return p, err
}

// toolchains returns the folders that compilers need, and the variables that find them without the user's HOME.
func toolchains(user string) (dirs, env []string) {
	for _, dir := range filepath.SplitList(os.Getenv("PATH")) {
		dirs = append(dirs, dir)
		if root := filepath.Dir(filepath.Clean(dir)); root != filepath.Clean(user) && slices.Contains([]string{"bin", "shims"}, filepath.Base(dir)) {
			for _, part := range toolchainParts {
				dirs = append(dirs, filepath.Join(root, part))
			}
		}
	}
	if program, err := exec.LookPath("go"); err == nil {
		if root := filepath.Dir(filepath.Dir(files.Real(program))); isDir(filepath.Join(root, "pkg", "tool")) {
			dirs = append(dirs, root)
		}
	}
	gopath, _, _ := strings.Cut(cmp.Or(os.Getenv("GOPATH"), filepath.Join(user, "go")), ":")
	modules := cmp.Or(os.Getenv("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod"))
	rustup := cmp.Or(os.Getenv("RUSTUP_HOME"), filepath.Join(user, ".rustup"))
	return append(dirs, os.Getenv("GOROOT"), os.Getenv("JAVA_HOME"), modules, rustup), []string{"GOMODCACHE=" + modules, "RUSTUP_HOME=" + rustup}
}

func (p *policy) grantWorkspace(ctx context.Context, w *workspace.Workspace, git *gitAccess, private []string) error {
	p.List = append(p.List, w.Path)
	visible := visiblePaths{}
	entries, err := os.ReadDir(w.Path)
	if err != nil {
		return err
	}
	top := &repository{Repo: w.Repo, policy: w.Policy, w: w, trusted: true}
	encrypted, err := visible.add(ctx, top)
	if err != nil {
		return err
	}
	holdsHome := w.Repo.InGit() && (holdsAny(w.Repo.Root, private) || holdsAny(w.Repo.CommonDir, private))
	if !encrypted && !holdsHome {
		if err := p.grantGit(ctx, git, top); err != nil {
			return err
		}
	}
	// The top is never granted whole, so that a command cannot plant .git or .devspace there.
	granted := visible.below(w.Path, entries, false)
	if encrypted {
		granted.readOnly = slices.DeleteFunc(granted.readOnly, files.IsToolState)
	}
	p.Read = append(p.Read, granted.readOnly...)
	if w.Allows(workspace.Write) {
		p.Write = append(p.Write, granted.usable...)
	} else {
		p.Read = append(p.Read, granted.usable...)
	}
	return nil
}

func (p *policy) grantGit(ctx context.Context, git *gitAccess, top *repository) error {
	if _, err := git.grant(ctx, top); err != nil {
		return err
	}
	env, err := git.install(ctx, top.Repo)
	p.List = append(append(p.List, top.Root), git.list...)
	p.Read = append(p.Read, git.read...)
	// In a linked worktree, .git is a file that names the git folder.
	if pointer := filepath.Join(top.Root, ".git"); !isDir(pointer) {
		p.Read = append(p.Read, pointer)
	}
	p.env, p.notes = append(p.env, env...), git.notes
	return err
}

// coverExcept returns the fewest paths that cover name and nothing protected. It leaves out links, whose targets a grant would reach.
func coverExcept(name string, protected []string) (paths []string) {
	if slices.Contains(protected, name) {
		return nil
	}
	if !holdsAny(name, protected) {
		return []string{name}
	}
	entries, _ := os.ReadDir(name)
	for _, entry := range entries {
		if entry.IsDir() || entry.Type().IsRegular() {
			paths = append(paths, coverExcept(filepath.Join(name, entry.Name()), protected)...)
		}
	}
	return paths
}

func throughWorkspace(w *workspace.Workspace, name string) bool {
	return store.Within(w.Path, files.Real(name)) || name != filepath.Dir(name) && throughWorkspace(w, filepath.Dir(name))
}

func holdsAny(outer string, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return store.Within(outer, name) })
}

func isDir(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
