package bundle

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

// BenchmarkBuild bundles a copy of Go's src/net with the limits lifted.
func BenchmarkBuild(b *testing.B) {
	goroot, err := exec.Command("go", "env", "GOROOT").Output()
	require.NoError(b, err)
	dir := b.TempDir()
	require.NoError(b, os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(string(goroot)), "src", "net"))))
	for b.Loop() {
		built, err := Build(b.Context(), Options{Dir: dir, MaxFileBytes: largestFile, MaxTotalBytes: 1 << 40, NoZip: true})
		require.NoError(b, err)
		b.SetBytes(built.Manifest.LOC.Bytes)
		require.NoError(b, os.RemoveAll(built.Dir))
	}
}
