package bundle

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/context/secrets"
	"chatgpt-pro/context/tokens"
	"chatgpt-pro/internal/fault"
)

// folder returns a plain folder with the files, and hides the user's git settings.
func folder(t *testing.T, files map[string]string) string {
	t.Helper()
	t.Setenv("GIT_CONFIG_GLOBAL", os.DevNull)
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("XDG_CONFIG_HOME", t.TempDir())
	dir := t.TempDir()
	write(t, dir, files)
	return dir
}

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		require.NoError(t, os.WriteFile(path, []byte(content), 0o644))
	}
}

func git(t *testing.T, dir string, args ...string) {
	t.Helper()
	identity := []string{"-C", dir, "-c", "user.name=Test", "-c", "user.email=test@example.com"}
	out, err := exec.Command("git", append(identity, args...)...).CombinedOutput()
	require.NoError(t, err, "git %v: %s", args, out)
}

func repository(t *testing.T, files map[string]string) string {
	t.Helper()
	dir := folder(t, files)
	git(t, dir, "init", "-q")
	git(t, dir, "add", ".")
	git(t, dir, "commit", "-qm", "first")
	return dir
}

func build(t *testing.T, opts Options) *Bundle {
	t.Helper()
	b, err := Build(t.Context(), opts)
	require.NoError(t, err)
	require.Equal(t, tokens.Count([]byte(read(t, b.ContextPath))), b.Manifest.Tokens, "every bundle's count is exact")
	return b
}

func refusal(t *testing.T, opts Options) string {
	t.Helper()
	_, err := Build(t.Context(), opts)
	require.Error(t, err)
	return fault.From(err).Code
}

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	require.NoError(t, err)
	return string(content)
}

func reasons(b *Bundle) map[string]Reason {
	found := map[string]Reason{}
	for _, file := range b.Manifest.Files {
		found[file.Path] = file.Context.Reason
	}
	return found
}

// bodies cuts each included file out of repo-context.md by the saved manifest's line ranges.
func bodies(t *testing.T, b *Bundle) map[string]string {
	t.Helper()
	var saved Manifest
	require.NoError(t, json.Unmarshal([]byte(read(t, b.ManifestPath)), &saved))
	lines := strings.SplitAfter(read(t, b.ContextPath), "\n")
	found := map[string]string{}
	for _, file := range saved.Files {
		if !file.Context.Included {
			continue
		}
		body := strings.Join(lines[file.Context.StartLine-1:file.Context.EndLine], "")
		if file.NoFinalNewline {
			body = strings.TrimSuffix(body, "\n")
		}
		found[file.Path] = body
	}
	return found
}

func fakeToken(seed uint64) string {
	const alphabet = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	random := rand.New(rand.NewPCG(seed, 1))
	token := []byte("gh" + "p_")
	for range 36 {
		token = append(token, alphabet[random.IntN(len(alphabet))])
	}
	return string(token)
}

func TestABundleFromASubfolder(t *testing.T) {
	dir := repository(t, map[string]string{
		".gitignore": "*.log\n", "build.log": "ignored", "src/a/a.go": "package a\n", "src/b.md": "```\nb", "z.bin": "\x00",
	})
	b := build(t, Options{Dir: filepath.Join(dir, "src")})
	assert.Regexp(t, `^\d{4}-\d\d-\d\dT\d\d-\d\d-\d\d-\d{3}Z-repo-context$`, b.ID)
	assert.DirExists(t, filepath.Join(dir, ".devspace/context-bundles", b.ID))

	markdown := read(t, b.ContextPath)
	_, fromTree, _ := strings.Cut(markdown, "## Tree\n\n")
	assert.Equal(t, strings.ReplaceAll(`'''text
.gitignore
src/
  a/
    a.go
  b.md
z.bin  [left out: binary]
'''

## File: .gitignore

'''gitignore
*.log
'''

## File: src/a/a.go

'''go
package a
'''

## File: src/b.md

''''md
'''
b
''''
`, "'", "`"), fromTree)

	m := b.Manifest
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte(markdown))), m.ContextSHA256)
	assert.EqualValues(t, len(markdown), m.ContextBytes)
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256([]byte("package a\n"))), m.Files[1].SHA256)
	assert.Equal(t, Directory{"src", 2, 3, 15, m.Files[1].Context.StartLine, m.Files[2].Context.EndLine}, m.Directories[1])
	summary := b.Summary()
	assert.Equal(t, LOC{Files: 4, Bytes: 22, Lines: 4}, summary.LOC)
	assert.Equal(t, 3, summary.Included)
	assert.Equal(t, []Omission{{binary, explanations[binary], 1, []string{"z.bin"}}}, summary.LeftOut)

	archive, err := zip.OpenReader(b.ZipPath)
	require.NoError(t, err)
	zipped, err := fs.ReadFile(archive, contextFile)
	require.NoError(t, err)
	require.NoError(t, archive.Close())
	assert.Equal(t, markdown, string(zipped))
	written, err := os.ReadDir(b.Dir)
	require.NoError(t, err)
	assert.Len(t, written, 3)
}

func TestByteOrderMarksAreDecodedAndOtherEncodingsNamed(t *testing.T) {
	b := build(t, Options{Dir: folder(t, map[string]string{
		"café.md": "\uFEFFé\r\n", "wide.txt": "\xff\xfe\xe9\x00\n\x00", "latin1.txt": "caf\xe9\n",
	})})
	assert.Equal(t, map[string]string{"café.md": "é\r\n", "wide.txt": "é\n"}, bodies(t, b))
	assert.Equal(t, notUTF8, reasons(b)["latin1.txt"])
}

func TestSecretsReachNoOutput(t *testing.T) {
	inText, inName, inEnv := fakeToken(1), fakeToken(2), fakeToken(3)
	source := "first\ntoken = \"" + inText + "\"\nlast\n"
	dir := folder(t, map[string]string{"config.py": source, "dump/" + inName + ".txt": "x\n", ".env": inEnv})
	b := build(t, Options{Dir: dir})

	summary, err := json.Marshal(b.Summary())
	require.NoError(t, err)
	everything := read(t, b.ContextPath) + read(t, b.ManifestPath) + string(summary)
	for _, secret := range []string{inText, inName, inEnv, fmt.Sprintf("%x", sha256.Sum256([]byte(source)))} {
		assert.NotContains(t, everything, secret)
	}
	assert.Equal(t, secretPath, reasons(b)[".env"])
	assert.Regexp(t, `^first\ntoken = ".+"\nlast\n$`, bodies(t, b)["config.py"])
	findings := b.Summary().Redacted
	require.Len(t, findings, 2)
	assert.Equal(t, []any{"config.py", 2}, []any{findings[0].File, findings[0].Line})
	assert.False(t, b.Manifest.SecurityScan.OK)

	allowed := build(t, Options{Dir: dir, Gate: secrets.NewGate(findings[0].Fingerprint)})
	assert.Equal(t, source, bodies(t, allowed)["config.py"])
}

func TestLimitsLeaveOutWholeFiles(t *testing.T) {
	dir := folder(t, map[string]string{"a": "12345", "b": "123456", "c": "1234", "d": "123", "huge": ""})
	require.NoError(t, os.Truncate(filepath.Join(dir, "huge"), 2<<30))
	b := build(t, Options{Dir: dir, MaxFileBytes: 5, MaxTotalBytes: 8, NoZip: true})
	assert.Equal(t, map[string]Reason{"a": overTotal, "b": overFileLimit, "c": included, "d": included, "huge": overFileLimit}, reasons(b))
	assert.Contains(t, read(t, b.ContextPath), "a  [left out: max_total_bytes]\n")
	assert.Equal(t, []string{"huge", "b"}, b.Summary().LeftOut[0].Files)
	assert.Empty(t, b.ZipPath)

	lifted := build(t, Options{Dir: dir, MaxFileBytes: 1 << 62, MaxTotalBytes: 1 << 62})
	assert.Equal(t, overFileLimit, reasons(lifted)["huge"])
}

func TestOurOwnRecordsAreNeverBundled(t *testing.T) {
	dir := repository(t, map[string]string{".devspace/.gitignore": "", "a": "a"})
	build(t, Options{Dir: dir})
	assert.Equal(t, map[string]Reason{".devspace/.gitignore": toolState, "a": included}, reasons(build(t, Options{Dir: dir})))
}

func TestASparseCheckoutIsNotCalledDeleted(t *testing.T) {
	dir := repository(t, map[string]string{"in/a": "a", "out/b": "b"})
	git(t, dir, "sparse-checkout", "set", "in")
	assert.Equal(t, map[string]Reason{"in/a": included, "out/b": notCheckedOut}, reasons(build(t, Options{Dir: dir})))
}

func TestAnEmptyFolderGivesAnEmptyBundle(t *testing.T) {
	assert.Contains(t, read(t, build(t, Options{Dir: folder(t, nil)}).ManifestPath), `"files": []`)
}

func TestBadOptionsWriteNothing(t *testing.T) {
	dir := folder(t, nil)
	for code, opts := range map[string]Options{
		"context.name_invalid":  {Dir: dir, Name: "../x"},
		"context.limit_invalid": {Dir: dir, MaxFileBytes: -1},
		"repo.dir_missing":      {Dir: filepath.Join(dir, "absent")},
	} {
		_, err := Build(t.Context(), opts)
		assert.True(t, fault.Is(err, code), "%s: %v", code, err)
	}
	assert.NoDirExists(t, filepath.Join(dir, ".devspace"))
}

func TestReadingStopsOnAFailedWriteOrCancellation(t *testing.T) {
	entries := slices.Repeat([]*entry{{}}, 4*readAheadFiles)
	err := inOrder(t.Context(), entries, func(*entry) {}, func(*entry) error { return fs.ErrClosed })
	assert.ErrorIs(t, err, fs.ErrClosed)

	ctx, cancel := context.WithCancel(t.Context())
	err = inOrder(ctx, entries, func(*entry) {}, func(*entry) error { cancel(); return nil })
	assert.ErrorIs(t, err, context.Canceled)
}

func TestAKeyAcrossAnyBufferBoundaryIsWithheld(t *testing.T) {
	lines, key := fakeKey()
	files := map[string]string{}
	for _, boundary := range []int{4 << 10, 32 << 10, 64 << 10, 100_000, bufferBytes} {
		files[fmt.Sprint(boundary)] = prose(boundary / 30)[:boundary-len(key)/2] + "\n" + key
	}
	b := build(t, Options{Dir: folder(t, files), MaxFileBytes: 1 << 20, NoZip: true})
	assert.Len(t, b.Summary().Redacted, len(files))
	for line := range strings.Lines(lines) {
		assert.NotContains(t, read(t, b.ContextPath), line)
	}
}
