package runs

import (
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

func refused(t *testing.T, s *Store, dir, code string) {
	t.Helper()
	_, err := s.Verify(dir)
	require.Error(t, err)
	assert.Equal(t, code, fault.From(err).Code, err)
}

func editReceipt(t *testing.T, dir string, edit func(map[string]any)) {
	t.Helper()
	var fields map[string]any
	require.NoError(t, store.LoadJSON(filepath.Join(dir, receiptFile), formatVersion, &fields))
	edit(fields)
	require.NoError(t, store.SaveJSON(filepath.Join(dir, receiptFile), fields))
}

func sentRun(t *testing.T, s *Store) *Claim {
	t.Helper()
	claim, err := s.Create(&Run{Receipt: Receipt{Kind: "call", State: Sent, Project: Project{Root: t.TempDir()}}}, "q")
	require.NoError(t, err)
	t.Cleanup(claim.Release)
	require.NoError(t, claim.Keep("screenshot", "final.png", []byte("png")))
	require.NoError(t, claim.Keep("uploads/a.txt", filepath.Join("uploads", "a.txt"), []byte("a")))
	require.NoError(t, claim.Publish())
	return claim
}

func copied(t *testing.T, dir string) string {
	t.Helper()
	elsewhere := filepath.Join(t.TempDir(), "copy")
	require.NoError(t, os.CopyFS(elsewhere, os.DirFS(dir)))
	return elsewhere
}

func TestEveryFileOfAMovedFolderIsChecked(t *testing.T) {
	s := NewStore(t.TempDir())
	run := sentRun(t, s)
	for _, name := range []string{"final.png", "uploads/a.txt", "receipt.md"} {
		dir := copied(t, run.RunDir)
		require.NoError(t, store.Save(filepath.Join(dir, name), []byte("other")))
		refused(t, s, dir, "transcript.hash_mismatch")
		require.NoError(t, os.Remove(filepath.Join(dir, name)))
		refused(t, s, dir, "transcript.missing")
	}
	dir := copied(t, run.RunDir)
	require.NoError(t, os.RemoveAll(run.RunDir))
	editReceipt(t, dir, func(map[string]any) {})
	verified, err := s.Verify(dir)
	require.NoError(t, err)
	assert.True(t, verified.Signed)
	refused(t, NewStore(t.TempDir()), dir, "transcript.key_unknown")
	editReceipt(t, dir, func(fields map[string]any) { fields["state"] = "answered" })
	refused(t, s, dir, "transcript.signature_invalid")
}

func TestStrippingTheSignatureIsNoPlainSuccess(t *testing.T) {
	s, stranger := NewStore(t.TempDir()), NewStore(t.TempDir())
	run := answered(t, s, "q", "a")
	editReceipt(t, run.RunDir, func(fields map[string]any) { delete(fields, "signature") })
	refused(t, stranger, run.RunDir, "transcript.signature_missing")

	require.NoError(t, store.SaveJSON(run.ReceiptPath(), map[string]any{"threadEcho": run.ThreadEcho}))
	refused(t, s, run.RunDir, "transcript.signature_missing")
	verified, err := stranger.Verify(run.RunDir)
	require.NoError(t, err)
	assert.False(t, verified.Signed)
	assert.NotEmpty(t, verified.Warning)

	dir := copied(t, run.RunDir)
	editReceipt(t, dir, func(fields map[string]any) { fields["runId"] = run.RunID })
	refused(t, s, dir, "transcript.signature_missing")
}

func TestAnotherSignedFolderCannotStandIn(t *testing.T) {
	s := NewStore(t.TempDir())
	run := sentRun(t, s)
	earlier := copied(t, run.RunDir)
	run.State = Answered
	require.NoError(t, run.Publish())
	for _, source := range []string{earlier, answered(t, s, "q", "b").RunDir} {
		require.NoError(t, os.RemoveAll(run.RunDir))
		require.NoError(t, os.CopyFS(run.RunDir, os.DirFS(source)))
		refused(t, s, run.RunDir, "transcript.receipt_replaced")
	}
}

func TestRotationAndRestoringKeepReceiptsVerifiable(t *testing.T) {
	s := NewStore(t.TempDir())
	run := answered(t, s, "q", "a")
	id, err := s.RotateKey()
	require.NoError(t, err)
	verified, err := s.VerifyRun(run.RunID)
	require.NoError(t, err)
	assert.NotEqual(t, id, verified.KeyID)

	require.NoError(t, os.RemoveAll(run.RunDir))
	claim, err := s.TryClaim(run.RunID)
	require.NoError(t, err)
	defer claim.Release()
	require.NoError(t, claim.Publish())
	verified, err = s.VerifyRun(run.RunID)
	require.NoError(t, err)
	assert.Equal(t, id, verified.KeyID)

	claim.Warn("seen only by this process")
	s.ReadyToShow(&claim.Receipt)
	shown, _ := json.Marshal(claim.Receipt)
	_, err = s.keyring().Verify(signedAs, shown)
	assert.NoError(t, err)
}

func TestDamagedKeyringCostsNoAnswer(t *testing.T) {
	s := NewStore(t.TempDir())
	require.NoError(t, store.Save(filepath.Join(s.home, "signing-keys.json"), []byte("{")))
	run := answered(t, s, "q", "a")
	assert.FileExists(t, run.AnswerPath())
	assert.Contains(t, run.Warnings[0], "could not be signed")
	refused(t, s, run.RunDir, "transcript.signature_missing")
}
