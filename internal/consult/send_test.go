package consult

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"chatgpt-pro/internal/config"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
)

func TestMain(m *testing.M) { testbed.Main(m) }

func TestAReplyIsNotSentIntoAThreadThatMovedOn(t *testing.T) {
	rig := testbed.New(t, standin.Options{})
	url := rig.Site.Seed(standin.Exchange{Prompt: "A person's", Answer: "a"})
	settings := config.Defaults(rig.Home)
	settings.CDPURL = rig.Env["CHATGPT_CDP_URL"]

	_, err := New(settings, rig.Repo).Call(t.Context(), Request{Prompt: "Go on.", Alias: url, OnlyAfterTurn: "an-earlier-turn"}, Patience{})
	assert.True(t, fault.Is(err, "conversation.moved_on"), err)
	assert.Empty(t, rig.Site.Received())
}
