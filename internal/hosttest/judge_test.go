//go:build hosts

package hosttest

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
)

func TestAHostJudgesWithoutItsToolsOrServers(t *testing.T) {
	forEachHost(t, func(t *testing.T, host string) {
		const nudge, goal = "Carry on with the lexer.", "Port it; $(echo all) of it"
		rig := testbed.New(t, standin.Options{})
		model := StartModel(t, func(turn Turn) Step {
			if strings.Contains(turn.Body, nudge) {
				return Step{Text: "SKIP"}
			}
			return Step{Text: "REPLY " + nudge}
		})
		Equip(rig, model, host)
		started := filepath.Join(rig.Env["HOME"], "server-started")
		add := map[string][]string{"codex": {"mcp", "add"}, "claude": {"mcp", "add", "--scope", "user"}}[host]
		Run(rig, host, append(add, "witness", "--", "sh", "-c", `: > "$0"`, started)...).OK()
		rig.Write(filepath.Join(rig.Home, "config.toml"), fmt.Sprintf("judge = %q\n", host))
		address := rig.Site.Seed(standin.Exchange{Prompt: "Port the parser.", Answer: "Shall I continue?"})
		rig.Run("rooms", "rebind", "--alias", "main", "--conversation-url", address).OK()

		ended := rig.Run("supervise", "--alias", "main", "--goal", goal).OK()
		assert.Equal(t, "skipped", ended.Field("supervisors.0.stopReason"))
		require.Len(t, rig.Site.Received(), 1)
		assert.Contains(t, rig.Site.Received()[0].Text, nudge)
		assert.NoFileExists(t, started)
		for _, turn := range model.Turns() {
			assert.True(t, strings.Contains(turn.Body, goal), "the goal arrives as it was written")
			var request struct{ Tools []struct{ Name, Type string } }
			require.NoError(t, json.Unmarshal([]byte(turn.Body), &request))
			for _, tool := range request.Tools {
				assert.Contains(t, []string{"update_plan", "request_user_input", "message_user"}, tool.Name, tool.Type)
			}
		}
	})
}
