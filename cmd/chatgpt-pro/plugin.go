package main

import (
	"os"
	"slices"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/plugin"
)

type pluginCmd struct {
	Install   pluginInstallCmd   `cmd:"" help:"Register this binary with Codex and Claude Code, or upgrade the plugin there."`
	Uninstall pluginUninstallCmd `cmd:"" help:"Take the plugin out of Codex and Claude Code. The login, rooms and runs stay."`
	Config    pluginConfigCmd    `cmd:"" help:"Print the configuration for Claude Desktop, Cursor or Gemini CLI."`
}

type pluginInstallCmd struct{}

func (pluginInstallCmd) Run(a *app) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	binary, err := thisBinary()
	if err != nil {
		return err
	}
	outcome, err := plugin.Install(a.ctx, home, binary)
	return a.reportHosts(outcome, err)
}

type pluginUninstallCmd struct{}

func (pluginUninstallCmd) Run(a *app) error {
	home, err := config.Home()
	if err != nil {
		return err
	}
	return a.reportHosts(plugin.Uninstall(a.ctx, home))
}

func (a *app) reportHosts(outcome plugin.Outcome, failure error) error {
	return a.report(outcome, failure, func(v *view) {
		for _, host := range outcome.Hosts {
			v.line("%s\t%s", host.Host, host.State)
		}
		if slices.ContainsFunc(outcome.Hosts, func(host plugin.HostResult) bool { return host.State == "installed" }) {
			v.line("\nRestart the agent to load the plugin. To sign in to ChatGPT, run: chatgpt-pro login")
		}
	})
}

type pluginConfigCmd struct {
	Host string `arg:"" enum:"claude-desktop,cursor,gemini" help:"One of claude-desktop, cursor and gemini."`
}

func (c pluginConfigCmd) Run(a *app) error {
	binary, err := thisBinary()
	if err != nil {
		return err
	}
	snippet, err := plugin.Configuration(c.Host, binary)
	if err != nil {
		return err
	}
	a.progress("merge this into " + snippet.File)
	return a.writeJSON(snippet.Config)
}

func thisBinary() (string, error) {
	path, err := os.Executable()
	if err != nil {
		return "", fault.Wrap(err, "plugin.binary_missing", "cannot tell where this program is", "run it by its full path")
	}
	return path, nil
}
