package bench

import (
	"fmt"
	"runtime"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/standin"
	"chatgpt-pro/internal/testbed"
	"chatgpt-pro/runs"
)

const (
	prompt      = "Name the biggest risk in this architecture."
	quietPeriod = 3 * time.Second
	off         = -1
)

func TestMain(m *testing.M) { testbed.Main(m) }

func BenchmarkCall(b *testing.B) {
	// The picker obeys and Stop goes on time, so that neither side is charged for the site's faults.
	b.Run("late-composer", func(b *testing.B) {
		sendAndFinish(b, standin.Options{IgnoreEvery: off, StopLingers: off})
	})
	b.Run("no-delays", func(b *testing.B) {
		sendAndFinish(b, standin.Options{IgnoreEvery: off, StopLingers: off, ComposerDelay: off, TransientFor: off})
	})
	b.Run("waiting", waiting)
}

func newUser(b *testing.B, options standin.Options) *testbed.Rig {
	testbed.Binary(b)
	rig := testbed.New(b, options)
	delete(rig.Env, "CHATGPT_RESPONSE_STABLE_MS")
	return rig
}

func startCall(rig *testbed.Rig) *testbed.Process {
	return rig.Start("call", "--json", "--repo-context=off", prompt)
}

// received returns the one prompt that the site got, which must have gone out whole and at Pro.
func received(b *testing.B, rig *testbed.Rig) standin.Message {
	rig.UntilReceived(1)
	messages := rig.Site.Received()
	require.Len(b, messages, 1)
	require.Contains(b, messages[0].Text, prompt)
	require.Equal(b, "Pro", messages[0].Level)
	return messages[0]
}

func sendAndFinish(b *testing.B, options standin.Options) {
	rig := newUser(b, options)
	reset := func() {
		rig.UntilTabs(0)
		rig.Site.Reset(options)
		// Chrome goes on tidying after a tab has gone, which would slow whoever is next.
		time.Sleep(500 * time.Millisecond)
	}
	floor(b, rig) // warms the browser

	var floors, sends, finishes []time.Duration
	var peakMB float64
	var steps []runs.Step
	for b.Loop() {
		reset()
		floors = append(floors, floor(b, rig))

		reset()
		start := time.Now()
		process := startCall(rig)
		peak := watchPeakMB(process)
		result := process.Wait()
		exit := time.Now()
		steps = result.OK().Receipt().Steps
		message := received(b, rig)
		sends, finishes = append(sends, message.At.Sub(start)), append(finishes, exit.Sub(message.FinishedAt))
		peakMB = max(peakMB, peak())
	}

	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMs(floors), "floor-ms")
	b.ReportMetric(medianMs(sends), "send-ms")
	b.ReportMetric(medianMs(sends)/medianMs(floors), "send/floor")
	b.ReportMetric(medianMs(finishes)/float64(quietPeriod.Milliseconds()), "finish/quiet")
	if peakMB > 0 {
		b.ReportMetric(peakMB, "peak-MB")
	}
	b.Log("the last call's steps, in ms:", describe(steps))
}

func waiting(b *testing.B) {
	if runtime.GOOS != "linux" {
		b.Skip("CPU use is read from /proc, which only Linux has")
	}
	rig := newUser(b, standin.Options{Reply: func(standin.Message) standin.Reply {
		return standin.Reply{Markdown: "The queue is unbounded.", Hold: true}
	}})
	process := startCall(rig)
	process.UntilSays("sent at level")
	time.Sleep(2 * time.Second) // the reply reaches its hold

	product, browser := process.Cmd.Process.Pid, rig.ChromePID()
	require.NotZero(b, browser)
	productBefore, browserBefore := cpuTime(product), cpuTime(browser)
	for b.Loop() {
		time.Sleep(2 * time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*(cpuTime(product)-productBefore).Seconds()/b.Elapsed().Seconds(), "cpu-%")
	b.ReportMetric(100*(cpuTime(browser)-browserBefore).Seconds()/b.Elapsed().Seconds(), "chrome-cpu-%")

	require.True(b, process.Running(), "the call ended while the reply was held")
	rig.Site.Release()
	process.Wait().OK()
}

func describe(steps []runs.Step) (parts []string) {
	for _, step := range steps {
		parts = append(parts, fmt.Sprintf("%s=%d", step.Step, step.Ms))
	}
	return parts
}

func medianMs(samples []time.Duration) float64 {
	sorted := slices.Sorted(slices.Values(samples))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]).Seconds() * 1000 / 2
}
