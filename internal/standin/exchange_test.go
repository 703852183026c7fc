package standin

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestProgressFollowsTheClock(t *testing.T) {
	sent := time.Now()
	second := func(n float64) time.Time { return sent.Add(time.Duration(n * float64(time.Second))) }
	done := stage{phase: "complete", steps: streamSteps}
	for name, c := range map[string]struct {
		reply      Reply
		events     map[event]time.Time
		at, loaded float64
		want       stage
	}{
		"starting":       {at: 0.5, want: stage{phase: "starting", stop: true}},
		"thinking":       {at: 2, want: stage{phase: "thinking", stop: true}},
		"streaming":      {at: 5.5, want: stage{phase: "streaming", steps: 2, stop: true}},
		"stop lingers":   {at: 12.5, want: stage{phase: "complete", steps: streamSteps, stop: true}},
		"done":           {at: 13, want: done},
		"held":           {reply: Reply{Hold: true}, at: 99, want: stage{phase: "streaming", steps: half, stop: true}},
		"held thinking":  {reply: Reply{HoldThinking: true}, at: 99, want: stage{phase: "thinking", stop: true}},
		"released":       {reply: Reply{Hold: true}, events: map[event]time.Time{released: second(50)}, at: 55, want: done},
		"stopped":        {events: map[event]time.Time{stopped: second(5.5)}, at: 99, want: stage{phase: "cancelled", steps: 2}},
		"error":          {reply: Reply{Ending: "error"}, at: 99, want: stage{phase: "complete", steps: half, ending: "error"}},
		"interrupted":    {reply: Reply{Ending: "interrupted"}, at: 99, want: stage{phase: "streaming", steps: half, ending: "interrupted"}},
		"reloaded":       {reply: Reply{Ending: "interrupted"}, at: 99, loaded: 9, want: done},
		"continued":      {reply: Reply{Ending: "cut-off"}, events: map[event]time.Time{continued: second(50)}, at: 99, want: done},
		"choice":         {reply: Reply{Ending: "choice"}, at: 99, want: stage{phase: "streaming", steps: streamSteps, ending: "choice", stop: true}},
		"first complete": {reply: Reply{Ending: "flicker"}, at: 12.1, want: stage{phase: "complete", steps: streamSteps, interim: true}},
		"flips back":     {reply: Reply{Ending: "flicker"}, at: 13, want: stage{phase: "streaming", steps: streamSteps, interim: true, stop: true}},
		"stop vanishes":  {reply: Reply{Ending: "stop-vanishes"}, at: 2, want: stage{phase: "thinking"}},
	} {
		c.reply.Think, c.reply.Stream = 4*time.Second, 8*time.Second
		e := newExchange(Message{At: sent}, c.reply)
		e.events = c.events
		assert.Equal(t, c.want, e.progress(second(c.at), second(c.loaded), time.Second).stage, name)
	}
}

func TestMisspeltOptionIsRefused(t *testing.T) {
	_, err := Start(Options{Generation: "clasic"})
	assert.ErrorContains(t, err, `Generation is "clasic"`)
}
