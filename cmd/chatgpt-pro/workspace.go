package main

import (
	"strings"
	"time"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/internal/change"
	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/workspace"
)

type workspaceCmd struct {
	Add    workspaceAddCmd    `cmd:"" help:"Register a folder that ChatGPT may reach."`
	List   workspaceListCmd   `cmd:"" default:"1" help:"List the workspaces."`
	Remove workspaceRemoveCmd `cmd:"" help:"Forget a workspace. Its folder stays."`
	Serve  workspaceServeCmd  `cmd:"" help:"Serve the workspaces on loopback, or on standard input and output."`
	Tunnel workspaceTunnelCmd `cmd:"" help:"Serve them, and make the server public through cloudflared."`
	Verify workspaceVerifyCmd `cmd:"" help:"Exercise a running server, changing nothing."`
	Renew  workspaceRenewCmd  `cmd:"" help:"Issue a new token, which ends the old one."`
	Revoke workspaceRevokeCmd `cmd:"" help:"End the token."`
	Log    workspaceLogCmd    `cmd:"" help:"Show the changes that clients made."`
	Undo   workspaceUndoCmd   `cmd:"" help:"Revert one change."`
}

type workspaceAddCmd struct {
	Name  string   `help:"Name by which clients know it (default: the folder's). Adding it again replaces it."`
	Path  string   `default:"." help:"Its folder."`
	Allow []string `placeholder:"write,exec" help:"What to grant besides reading: write, exec or exec-unconfined."`
}

func (c *workspaceAddCmd) Run(a *app) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	entry, err := workspace.Add(a.ctx, home, workspace.Entry{Name: c.Name, Path: c.Path, Allow: c.Allow})
	if err != nil {
		return err
	}
	added := struct {
		workspace.Entry
		Warnings []string `json:"warnings,omitempty"`
	}{Entry: entry}
	if entry.Allows(workspace.ExecUnconfined) {
		added.Warnings = []string{"Its commands are not confined, so they can read excluded, ignored and secret files, here and anywhere else."}
	}
	return a.print(result(added), func(v *view) {
		v.line("%s is %s, and allows: %s.\nNothing is exposed yet. Next: chatgpt-pro workspace tunnel", entry.Name, entry.Path, grants(entry))
		for _, warning := range added.Warnings {
			v.line("%s", warning)
		}
		v.line("If ChatGPT is connected already, press Refresh in the connector's settings, so that it sees the tools that are allowed now.")
	})
}

func grants(entry workspace.Entry) string {
	return strings.Join(append([]string{"read"}, entry.Allow...), ", ")
}

type workspaceListCmd struct{}

func (c *workspaceListCmd) Run(a *app) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	registry, err := workspace.Load(home)
	if err != nil {
		return err
	}
	return a.print(result(registry), func(v *view) {
		if len(registry.Workspaces) == 0 {
			v.line("No workspaces yet. Add one: chatgpt-pro workspace add --name NAME --path FOLDER")
			return
		}
		v.line("WORKSPACE\tALLOWS\tFOLDER")
		for _, entry := range registry.Workspaces {
			v.line("%s%s\t%s\t%s", entry.Name, map[bool]string{true: " (active)"}[entry.Name == registry.Active], grants(entry), entry.Path)
		}
	})
}

type workspaceRemoveCmd struct {
	Name string `required:"" help:"The workspace."`
}

func (c *workspaceRemoveCmd) Run(a *app) error {
	home, err := config.Home()
	if err == nil {
		err = workspace.Remove(a.ctx, home, c.Name)
	}
	if err != nil {
		return err
	}
	return a.print(struct{}{}, func(v *view) { v.line("%s is no longer a workspace.", c.Name) })
}

// WorkspaceFlag names the workspace that a command is about.
type WorkspaceFlag struct {
	Name string `help:"The workspace (default: the active one)."`
}

func (f WorkspaceFlag) open() (*workspace.Workspace, error) {
	settings, err := config.Load("")
	if err != nil {
		return nil, err
	}
	registry, err := workspace.Load(settings.Home)
	if err != nil {
		return nil, err
	}
	entry, err := registry.Find(f.Name)
	if err != nil {
		return nil, err
	}
	return workspace.Open(settings.Home, entry, secrets.NewGate(settings.AllowSecrets...))
}

type workspaceLogCmd struct {
	WorkspaceFlag
	Limit uint `help:"How many at most (default: all)."`
}

func (c *workspaceLogCmd) Run(a *app) error {
	w, err := c.open()
	if err != nil {
		return err
	}
	defer w.Close()
	changes, unreadable, err := change.Log(w, int(c.Limit))
	if err != nil {
		return err
	}
	return a.print(result(map[string]any{"changes": changes, "unreadable": append([]string{}, unreadable...)}), func(v *view) {
		v.line("%s", map[bool]string{true: "No client has changed this workspace.", false: "RECEIPT\tWHEN\tWHAT"}[len(changes) == 0])
		for _, made := range changes {
			v.line("%s\t%s\t%s%s", made.ReceiptID, made.At.Local().Format(time.DateTime), made.Summary, map[bool]string{true: " (undone)"}[made.Undone])
		}
		for _, receipt := range unreadable {
			v.line("Passed over %s", receipt)
		}
	})
}

type workspaceUndoCmd struct {
	Receipt string `arg:"" optional:"" help:"The change's receipt, from workspace log (default: the latest that stands)."`
	WorkspaceFlag
}

func (c *workspaceUndoCmd) Run(a *app) error {
	w, err := c.open()
	if err != nil {
		return err
	}
	defer w.Close()
	undone, err := change.Undo(a.ctx, w, c.Receipt)
	if err != nil {
		return err
	}
	return a.print(result(undone), func(v *view) { v.line("The change is undone.") })
}
