package main

type completionCmd struct {
	Shell string `arg:"" name:"bash|zsh|fish" enum:"bash,zsh,fish" help:"Your shell."`
}

func (c *completionCmd) Help() string {
	return `Example, for ~/.bashrc:

  eval "$(chatgpt-pro completion bash)"`
}

// Each script has the shell ask the program itself, so completions never go stale.
var completionScripts = map[string]string{
	"bash": "complete -o default -C chatgpt-pro chatgpt-pro\n",
	"zsh":  "autoload -U +X compinit bashcompinit && compinit && bashcompinit\ncomplete -o default -C chatgpt-pro chatgpt-pro\n",
	"fish": "complete -c chatgpt-pro -a '(COMP_LINE=(commandline -cp) chatgpt-pro)'\n",
}

func (c *completionCmd) Run(a *app) error { return a.write(completionScripts[c.Shell]) }
