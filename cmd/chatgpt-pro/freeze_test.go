//go:build !windows

package main

import (
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"chatgpt-pro/internal/testbed"
)

func TestTheAnswerOutlivesChrome(t *testing.T) {
	t.Parallel()
	for name, signal := range map[string]syscall.Signal{"killed": syscall.SIGKILL, "frozen": syscall.SIGSTOP} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			rig := testbed.Dedicated(t, heldAnswer)
			call := rig.Start("call", "--json", "q")
			untilBound(rig)
			signalProcess(t, rig.ChromePID(), signal)
			rig.Site.Release()
			assert.Equal(t, wholeAnswer, call.Wait().OK().Receipt().Response.Text)
			onlyMessage(t, rig)
			rig.UntilTabs(0)
		})
	}
}

func TestSleepingPastTheTimeoutStillRereads(t *testing.T) {
	t.Parallel()
	rig := testbed.New(t, heldAnswer)
	drop := rig.Relay()
	call := rig.Start("call", "--json", "--timeout=8s", "q")
	untilBound(rig)
	call.Signal(syscall.SIGSTOP)
	drop()
	rig.Site.Release()
	time.Sleep(11 * time.Second)
	call.Signal(syscall.SIGCONT)
	assert.Equal(t, wholeAnswer, call.Wait().OK().Receipt().Response.Text)
	rig.UntilTabs(0)
}
