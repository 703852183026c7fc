package main

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"chatgpt-pro/internal/testbed"
)

func TestAPersonIsToldWhatToDoNext(t *testing.T) {
	t.Parallel()
	rig := testbed.Offline(t)
	atTerminal := func(command string) string {
		process, _ := rig.StartAtTerminal(strings.Fields(command)...)
		return process.Wait().Stderr
	}
	for command, told := range map[string]string{
		"call what is this":     "put the whole question in quotes",
		"completion":            "bash|zsh|fish",
		"rooms show --alias=no": "rooms list",
		"workspace list":        "workspace add --name",
		"workspace log":         "no workspace has been added yet",
	} {
		assert.Contains(t, atTerminal(command), told)
	}
	unsent := atTerminal("call q")
	assert.Contains(t, unsent, "ChatGPT call receipt: ")
	assert.NotContains(t, unsent, "ChatGPT answer: ")
	assert.Contains(t, rig.Run("call", "q").Stdout, "ChatGPT answer: ", "a script gets all three paths")

	open := rig.Run("call", "--json", "--manual", "--alias=debug", "q").OK().Receipt()
	assert.Contains(t, atTerminal("status"), "chatgpt-pro wait "+open.RunID)

	server, _ := rig.StartAtTerminal("mcp")
	server.UntilSays("plugin install")
}
