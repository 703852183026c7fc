package server

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/consult"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// The keys under which Codex describes a call. It sends the first only to a server that advertises it.
const (
	codexSandbox = "codex/sandbox-state-meta"
	codexTurn    = "x-codex-turn-metadata"
)

type located interface {
	directory() string
	namesRun() bool
}

// place is the argument that every tool has.
type place struct {
	Directory string `json:"directory,omitempty" jsonschema:"Absolute path of the user's repository. Leave it out unless a call fails with repo.unknown or you mean another repository."`
}

func (p place) directory() string { return p.Directory }
func (place) namesRun() bool      { return false }

func unknownRepository(why string) error {
	return fault.New("repo.unknown", why, "pass the absolute path of the user's repository as directory")
}

// open finds the repository anew for each call, since one server can serve several.
func (t *tools) open(request *mcp.CallToolRequest, args located) (*consult.Service, error) {
	if dir := args.directory(); dir != "" && !filepath.IsAbs(dir) {
		return nil, unknownRepository(fmt.Sprintf("the directory %q is not an absolute path", dir))
	}
	service, err := openRepository(cmp.Or(args.directory(), codexDirectory(request.Params.Meta), t.Dir,
		os.Getenv("CHATGPT_REPO_ROOT"), os.Getenv("CLAUDE_PROJECT_DIR"), workingDirectory()))
	if args.namesRun() && fault.Is(err, "repo.unknown", "repo.dir_missing") {
		service, err = openHome()
	}
	if err != nil {
		return nil, err
	}
	service.Settings.CDPURL = cmp.Or(t.CDPURL, service.Settings.CDPURL)
	return service, nil
}

func openRepository(dir string) (*consult.Service, error) {
	if dir == "" {
		return nil, unknownRepository("the host did not say which repository this is about")
	}
	service, err := consult.Open(dir)
	if err != nil {
		return nil, err
	}
	// Desktop hosts start servers in such folders, in which every file of the user's would count as inside.
	if home, _ := os.UserHomeDir(); service.Root == filepath.Dir(service.Root) || within(service.Root, home) {
		return nil, unknownRepository(service.Root + " holds all of the user's files, and is not taken for a repository")
	}
	return service, nil
}

// openHome serves a call that names its run, whose record is the same from anywhere.
func openHome() (*consult.Service, error) {
	settings, err := config.Load("")
	if err != nil {
		return nil, err
	}
	return consult.New(settings, settings.Home), nil
}

func codexDirectory(meta mcp.Meta) string {
	sandbox, _ := meta[codexSandbox].(map[string]any)
	if cwd, _ := sandbox["sandboxCwd"].(string); cwd != "" {
		return pathOf(cwd)
	}
	turn, _ := meta[codexTurn].(map[string]any)
	if workspaces, _ := turn["workspaces"].(map[string]any); len(workspaces) == 1 {
		return pathOf(slices.Collect(maps.Keys(workspaces))[0])
	}
	return ""
}

// pathOf takes a file URL or a path.
func pathOf(address string) string {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "file" || parsed.Path == "" {
		return address
	}
	if parsed.Host != "" && parsed.Host != "localhost" {
		return filepath.FromSlash("//" + parsed.Host + parsed.Path)
	}
	if onDrive := parsed.Path[1:]; filepath.VolumeName(onDrive) != "" {
		return filepath.FromSlash(onDrive)
	}
	return filepath.FromSlash(parsed.Path)
}

// workingDirectory is empty in the plugin's own folder, where Codex starts the server.
func workingDirectory() string {
	dir, _ := os.Getwd()
	if within(os.Getenv("CHATGPT_PRO_PLUGIN_ROOT"), dir) || within(os.Getenv("CLAUDE_PLUGIN_ROOT"), dir) {
		return ""
	}
	return dir
}

// within reports whether a path is the folder or below it, once the links in both are followed.
func within(folder, path string) bool {
	return folder != "" && path != "" && store.Within(resolved(folder), resolved(path))
}

// resolved follows links in as much of a path as exists. It is empty for a path that cannot be followed.
func resolved(path string) string {
	target, err := filepath.EvalSymlinks(path)
	if parent := filepath.Dir(path); errors.Is(err, fs.ErrNotExist) && parent != path {
		return filepath.Join(resolved(parent), filepath.Base(path))
	}
	return target
}

// confine returns the absolute paths of files named from the root, and refuses any that leads out of it.
func confine(root string, names ...string) (paths []string, err error) {
	for _, name := range names {
		path := filepath.Clean(name)
		if !filepath.IsAbs(path) {
			path = filepath.Join(root, path)
		}
		if !within(root, path) {
			return nil, fault.New("input.outside_repository", fmt.Sprintf("%.200q does not lead to a file inside %s", name, root),
				"name a file of the repository; the user can send any other from a terminal, with chatgpt-pro call")
		}
		paths = append(paths, path)
	}
	return paths, nil
}
