package consult

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"chatgpt-pro/lock"
	"chatgpt-pro/runs"
)

func TestRulesOfPlaces(t *testing.T) {
	in := func(state runs.State, project, alias, conversation string) *runs.Run {
		run := &runs.Run{Work: runs.Work{ConversationID: conversation}}
		run.State, run.Project.ID, run.Room.Alias, run.Room.ThreadMode = state, project, alias, Continue
		return run
	}
	sent := func(alias, conversation string) *runs.Run { return in(runs.Sent, "p", alias, conversation) }
	waiting := func(alias, conversation string) *runs.Run { return in(runs.Prepared, "p", alias, conversation) }
	fresh := waiting("main", "")
	fresh.Room.ThreadMode = Fresh
	type list = []*runs.Run
	for name, test := range map[string]struct {
		run         *runs.Run
		live, ahead list
		reason      string
	}{
		"two new chats":                {waiting("", ""), list{sent("", "")}, nil, ""},
		"another room":                 {waiting("main", "a"), list{sent("debug", "b")}, nil, ""},
		"same name in another project": {waiting("main", ""), list{in(runs.Sent, "q", "main", "")}, nil, ""},
		"fresh chat in a busy room":    {fresh, list{sent("main", "")}, nil, ""},
		"room being bound":             {waiting("main", ""), list{sent("main", "")}, nil, "open question"},
		"one thread under two names":   {waiting("main", "a"), list{sent("debug", "a")}, nil, "open question"},
		"one thread on two hosts":      {waiting("main", "a"), list{asRun(lock.Place{RunID: "r", Hostname: "far", ConversationID: "a"})}, nil, "run r on far"},
		"full":                         {waiting("main", "a"), list{sent("", "b"), sent("", "c")}, nil, "max-live is 2"},
		"earlier waiter":               {waiting("main", "a"), nil, list{waiting("debug", "b")}, "ahead in the queue"},
		"earlier waiter that is stuck": {waiting("main", "a"), list{sent("debug", "b")}, list{waiting("debug", "b")}, ""},
	} {
		found := placeObstacle(test.run, test.live, test.ahead, 2)
		if test.reason == "" {
			assert.Nil(t, found, name)
		} else if assert.NotNil(t, found, name) {
			assert.Contains(t, found.reason, test.reason, name)
			assert.Equal(t, test.live, found.holders, name)
		}
	}
}
