package workspace

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/store"
)

// The grants beyond reading.
const (
	Write = "write"
	Exec  = "exec"
	// ExecUnconfined runs commands with all of the user's rights.
	ExecUnconfined = "exec-unconfined"
)

// Entry is a registered folder.
type Entry struct {
	Name  string   `json:"name"`
	Path  string   `json:"path"`
	Allow []string `json:"allow"`
}

// Allows reports whether the user granted something. Reading, which is "", always is.
func (e Entry) Allows(grant string) bool {
	return grant == "" || slices.Contains(e.Allow, grant) || grant == Exec && slices.Contains(e.Allow, ExecUnconfined)
}

// Registry is workspaces.json.
type Registry struct {
	SchemaVersion int     `json:"schemaVersion"`
	Active        string  `json:"active"`
	Workspaces    []Entry `json:"workspaces"`
}

func registryPath(home string) string { return filepath.Join(home, "workspaces.json") }

// Load returns the registered workspaces.
func Load(home string) (Registry, error) {
	registry := Registry{SchemaVersion: 1, Workspaces: []Entry{}}
	if err := store.LoadJSON(registryPath(home), 1, &registry); !errors.Is(err, fs.ErrNotExist) {
		return registry, err
	}
	return registry, nil
}

// Find returns the workspace of that name, or the active one for "".
func (r Registry) Find(name string) (Entry, error) {
	if name == "" {
		name = r.Active
	}
	if index := slices.IndexFunc(r.Workspaces, func(entry Entry) bool { return entry.Name == name }); index >= 0 {
		return r.Workspaces[index], nil
	}
	missing := fmt.Sprintf("there is no workspace %.64q", name)
	if name == "" {
		missing = "no workspace has been added yet"
	}
	return Entry{}, fault.New("workspace.unknown", missing, "add one at a terminal: chatgpt-pro workspace add --name NAME --path FOLDER")
}

func update(ctx context.Context, home string, change func(*Registry) error) error {
	return store.Locked(ctx, registryPath(home), func() error {
		registry, err := Load(home)
		if err == nil {
			err = change(&registry)
		}
		if err != nil {
			return err
		}
		if _, err := registry.Find(""); err != nil && len(registry.Workspaces) > 0 {
			registry.Active = registry.Workspaces[0].Name
		}
		return store.SaveJSON(registryPath(home), registry)
	})
}

var validName = lazy.Regexp(`^\w[\w.-]{0,63}$`)

// Add registers a folder, replacing a workspace of the same name.
func Add(ctx context.Context, home string, entry Entry) (_ Entry, err error) {
	if !validName().MatchString(entry.Name) {
		return entry, fault.New("workspace.name_invalid", fmt.Sprintf("%.64q cannot name a workspace", entry.Name), "use letters, digits, dots, dashes and underscores")
	}
	entry.Allow = slices.DeleteFunc(append([]string{}, entry.Allow...), func(grant string) bool { return grant == "read" })
	for _, grant := range entry.Allow {
		if grant != Write && grant != ExecUnconfined && (grant != Exec || runtime.GOOS != "linux") {
			return entry, fault.New("workspace.grant_invalid", fmt.Sprintf("%q cannot be granted here", grant),
				"allow write or exec; commands are confined only on Linux, and elsewhere must be granted as exec-unconfined")
		}
	}
	if entry.Path, err = checkFolder(home, entry.Path); err != nil {
		return entry, err
	}
	return entry, update(ctx, home, func(r *Registry) error {
		r.Workspaces = append(slices.DeleteFunc(r.Workspaces, func(other Entry) bool { return other.Name == entry.Name }), entry)
		return nil
	})
}

func checkFolder(home, folder string) (string, error) {
	refuse := func(why string) (string, error) {
		return "", fault.New("workspace.path_invalid", folder+" "+why, "give a project's folder")
	}
	resolved, err := filepath.Abs(folder)
	if err == nil {
		resolved, err = filepath.EvalSymlinks(resolved)
	}
	if info, statErr := os.Stat(resolved); err != nil || statErr != nil || !info.IsDir() {
		return refuse("is not a folder")
	}
	user, _ := os.UserHomeDir()
	if home, user = followed(home), followed(user); store.Within(resolved, home) || store.Within(home, resolved) || store.Within(resolved, user) {
		return refuse("would expose your home folder, or the login that chatgpt-pro keeps")
	}
	if Hidden(filepath.ToSlash(resolved)) {
		return refuse("is, or is inside, a hidden or secret-like folder")
	}
	return resolved, nil
}

// followed resolves the links in the part of a path that exists.
func followed(name string) string {
	if target, err := filepath.EvalSymlinks(name); err == nil {
		return target
	}
	if parent := filepath.Dir(name); parent != name {
		return filepath.Join(followed(parent), filepath.Base(name))
	}
	return name
}

// Remove forgets a workspace, and leaves its folder alone.
func Remove(ctx context.Context, home, name string) error {
	return update(ctx, home, func(r *Registry) error {
		entry, err := r.Find(name)
		r.Workspaces = slices.DeleteFunc(r.Workspaces, func(other Entry) bool { return other.Name == entry.Name })
		return err
	})
}

// Switch makes a registered workspace the active one.
func Switch(ctx context.Context, home, name string) (entry Entry, err error) {
	err = update(ctx, home, func(r *Registry) error {
		entry, err = r.Find(name)
		r.Active = entry.Name
		return err
	})
	return entry, err
}
