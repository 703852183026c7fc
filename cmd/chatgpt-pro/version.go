package main

import "chatgpt-pro/internal/version"

type versionCmd struct{}

func (c *versionCmd) Run(a *app) error {
	a.prose = true
	return a.print(map[string]string{"version": version.Number}, func(v *view) { v.line("chatgpt-pro %s", version.Number) })
}
