package bench

import (
	"os/exec"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/testbed"
)

func BenchmarkStatus(b *testing.B) {
	const pairsPerRound = 10
	rig := testbed.Offline(b)
	rig.Run("rooms", "rebind", "--alias=main", "--registry-only", "--conversation-url="+conversation).OK()
	timed := func(cmd *exec.Cmd) time.Duration {
		cmd.Dir, cmd.Env = rig.Repo, rig.Environ()
		start := time.Now()
		out, err := cmd.CombinedOutput()
		elapsed := time.Since(start)
		require.NoError(b, err, string(out))
		return elapsed
	}

	var floors, statuses []time.Duration
	for b.Loop() {
		for range pairsPerRound {
			floors = append(floors, timed(exec.Command("git", "rev-parse", "--show-toplevel")))
			statuses = append(statuses, timed(rig.Command("status")))
		}
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(medianMs(floors), "git-ms")
	b.ReportMetric(medianMs(statuses), "status-ms")
	b.ReportMetric(medianMs(statuses)/medianMs(floors), "status/git")
}

const conversation = "https://chatgpt.com/c/68f0a1b2-3c4d-4e5f-8a6b-7c8d9e0f1a2b"
