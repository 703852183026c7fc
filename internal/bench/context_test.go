package bench

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/bundle"
	"chatgpt-pro/internal/testbed"
)

// BenchmarkContext packs Go's own source with the binary and with repomix, in turn.
func BenchmarkContext(b *testing.B) {
	for _, tree := range []struct {
		name, dir string
		onePair   bool
	}{{"net", "src/net", false}, {"src", "src", true}} {
		b.Run(tree.name, func(b *testing.B) {
			p := newPackers(b, tree.dir)
			b.Run("cold", func(b *testing.B) { p.race(b, false, tree.onePair) })
			b.Run("warm", func(b *testing.B) { p.race(b, true, tree.onePair) })
		})
	}
}

// packers are the two tools, set up on one repository.
type packers struct {
	rig           *testbed.Rig
	node, repomix string
}

type sample struct {
	wall   time.Duration
	peakMB float64
}

func newPackers(b *testing.B, dir string) packers {
	cache, err := filepath.Abs("../../.cache")
	require.NoError(b, err)
	repomix := filepath.Join(cache, "repomix/node_modules/repomix/bin/repomix.cjs")
	require.FileExists(b, repomix, "install it with: bash .ci/need repomix")
	node, _ := exec.LookPath(filepath.Join(cache, "node/bin/node"))

	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	rig := testbed.Offline(b).In(b.TempDir())
	require.NoError(b, os.CopyFS(rig.Repo, os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), dir))))
	rig.Git("init", "-q")
	rig.Git("add", ".")
	rig.Git("-c", "gc.auto=0", "-c", "maintenance.auto=false", "commit", "-qm", "Copy")
	rig.Env["TMPDIR"] = b.TempDir() // holds repomix's cache and its output
	rig.Env["CONTEXT_MAX_FILE_BYTES"], rig.Env["CONTEXT_MAX_TOTAL_BYTES"] = "60000000", "2000000000"
	return packers{rig, cmp.Or(node, "node"), repomix}
}

func (p packers) race(b *testing.B, warm, onePair bool) {
	p.rig = p.rig.In(p.rig.Repo)
	p.rig.T = b
	if warm {
		p.ours(b, warm)
		p.theirs(b, warm)
	}
	var ours, theirs []sample
	var packedMB float64
	for b.Loop() {
		if onePair && len(ours) > 0 {
			continue
		}
		taken, size := p.ours(b, warm)
		ours, theirs, packedMB = append(ours, taken), append(theirs, p.theirs(b, warm)), size
	}
	ourMs, ourMB := summarise(ours)
	theirMs, theirMB := summarise(theirs)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(ourMs, "bundle-ms")
	b.ReportMetric(theirMs, "repomix-ms")
	b.ReportMetric(theirMs/ourMs, "times-faster")
	b.ReportMetric(ourMs/packedMB, "bundle-ms/MB")
	if ourMB > 0 && theirMB > 0 {
		b.ReportMetric(ourMB, "peak-MB")
		b.ReportMetric(ourMB/theirMB, "peak/repomix")
	}
}

func (p packers) ours(b *testing.B, warm bool) (taken sample, packedMB float64) {
	if !warm {
		require.NoError(b, os.RemoveAll(p.rig.Home))
	}
	taken, result := p.measure(p.rig.Command("context", "bundle", "--no-zip", "--json"))
	var printed struct{ Result bundle.Summary }
	result.Decode(&printed)
	summary := printed.Result
	require.Greater(b, summary.Included, summary.LOC.Files*85/100, "a cap or a budget is still in force")
	require.NotZero(b, summary.Tokens, "repomix counts tokens, so the bundle must")
	require.NoError(b, os.RemoveAll(summary.Dir))
	return taken, float64(summary.ContextBytes) / 1e6
}

func (p packers) theirs(b *testing.B, warm bool) sample {
	output := filepath.Join(p.rig.Env["TMPDIR"], "repomix.md")
	cmd := exec.Command(p.node, p.repomix, "--quiet", "--style", "markdown", "--output", output)
	cmd.Dir, cmd.Env = p.rig.Repo, p.rig.Environ()
	if !warm {
		cmd.Env = append(cmd.Env, "REPOMIX_TOKEN_CACHE=0")
	}
	taken, _ := p.measure(cmd)
	require.NoError(b, os.Remove(output))
	return taken
}

func (p packers) measure(cmd *exec.Cmd) (sample, testbed.Result) {
	start := time.Now()
	process := p.rig.StartCommand(cmd)
	peak := watchPeakMB(process)
	result := process.Wait()
	wall := time.Since(start)
	return sample{wall, peak()}, result.OK()
}

func summarise(samples []sample) (wallMs, peakMB float64) {
	var walls []time.Duration
	for _, s := range samples {
		walls, peakMB = append(walls, s.wall), max(peakMB, s.peakMB)
	}
	return medianMs(walls), peakMB
}
