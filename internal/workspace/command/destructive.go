package command

import (
	"strings"

	"chatgpt-pro/internal/lazy"
)

const (
	commandStart = `(?:^|[;&|(\n])\s*(?:\w+=\S*\s+)*(?:\S*/)?`
	anyWords     = `(?:[ \t]+[^\s;&|]+)*?[ \t]+`
	wordEnd      = `(?:$|[\s;&|)])`
	everything   = `(?:/\*?|(?:~|\$HOME|\$\{HOME\}|\.\.?|\.git)(?:/\*?)?|\*)`
	git          = `git(?:\s+-[Cc]\s+\S+|\s+--\S+)*\s+`
)

var destructivePattern = lazy.Regexp(commandStart + `(?:` + strings.Join([]string{
	`sudo|doas|shutdown|reboot|poweroff|halt|mkfs(?:\.\w+)?|wipefs|diskpart|format\s+\w:`,
	`rm` + anyWords + everything,
	`dd` + anyWords + `of=/dev/(?:sd|hd|vd|nvme|r?disk|mmcblk)\w*`,
	git + `reset` + anyWords + `--hard`,
	git + `clean` + anyWords + `(?:-[a-zA-Z]*f[a-zA-Z]*|--force)`,
	git + `push` + anyWords + `(?:-f|--force\S*|--mirror|--delete)`,
	git + `(?:checkout|restore)` + anyWords + `\.`,
}, "|") + `)` + wordEnd)

// destructive recognises the usual spellings of a few disasters. It is a courtesy, not a barrier.
func destructive(command string) bool {
	return destructivePattern().MatchString(strings.NewReplacer(`"`, "", `'`, "").Replace(command))
}
