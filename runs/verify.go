package runs

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/sign"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/text"
)

// Verification is what Verify found to be intact.
type Verification struct {
	ReceiptPath    string     `json:"receiptPath"`
	TranscriptPath string     `json:"transcriptPath"`
	Kind           string     `json:"kind"`
	ThreadEcho     ThreadEcho `json:"threadEcho"`
	// Signed is false for the Node tool's receipts, which anyone could have rewritten along with their files.
	Signed  bool   `json:"signed"`
	KeyID   string `json:"keyId,omitempty"`
	Warning string `json:"warning,omitempty"`
}

// storedReceipt has only the fields that the Node tool's receipts do not contradict.
type storedReceipt struct {
	SchemaVersion      int
	RunID, State, Sent any
	ThreadEcho         ThreadEcho

	data []byte
}

// Verify checks a run folder against its receipt, and that against its signature. path is the folder or any file in it.
func (s *Store) Verify(path string) (*Verification, error) {
	dir := path
	if info, err := os.Stat(path); err != nil {
		return nil, missing(path)
	} else if !info.IsDir() {
		dir = filepath.Dir(path)
	}
	return s.verify(dir, filepath.Base(dir))
}

// VerifyRun is Verify for the run with exactly that id.
func (s *Store) VerifyRun(id string) (*Verification, error) {
	run, err := s.Load(id)
	if err != nil {
		return nil, err
	}
	return s.verify(run.RunDir, id)
}

// verify checks a folder that stands for the run called name, if there is such a run.
func (s *Store) verify(dir, name string) (*Verification, error) {
	// Asked first: a run counts as done only after its last receipt is written.
	done := exists(s.donePath(name))
	result := &Verification{ReceiptPath: filepath.Join(dir, receiptFile), TranscriptPath: filepath.Join(dir, transcriptFile), Kind: KindCall}
	receipt, err := readReceipt(result.ReceiptPath)
	if err != nil {
		return nil, err
	}
	if result.ThreadEcho = receipt.ThreadEcho; receipt.ThreadEcho.SentSHA256 == "" {
		result.Kind = KindRead
	}
	if err := verifyEcho(dir, result.Kind, receipt.ThreadEcho); err != nil {
		return nil, err
	}
	id, _ := receipt.RunID.(string)
	state, _ := receipt.State.(string)
	result.KeyID, err = s.keyring().Verify(signedAs, receipt.data)
	switch ours := s.knows(name) || s.knows(id) || receipt.State != nil && receipt.Sent != nil; {
	case errors.Is(err, sign.ErrUnsigned) && !ours:
		result.Warning = "the receipt is not signed, so it may have been changed along with its files"
		return result, nil
	case err != nil:
		return nil, signatureFault(err)
	case id != name && s.knows(name):
		return nil, changed("transcript.receipt_replaced", "the folder of run "+name+" holds the receipt of run "+id)
	case done && !State(state).Final():
		return nil, changed("transcript.receipt_replaced", "the receipt dates from before the run ended")
	}
	if err := verifyArtifacts(dir, receipt.data); err != nil {
		return nil, err
	}
	result.Signed = true
	return result, nil
}

func (s *Store) knows(id string) bool {
	_, err := s.Load(id)
	return !fault.Is(err, "run.not_found")
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// readReceipt reads the file once, so that what is checked is what was signed.
func readReceipt(path string) (receipt storedReceipt, err error) {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return receipt, missing(path)
	}
	if err == nil {
		receipt.data, err = text.Decode(raw)
	}
	if err == nil {
		err = json.Unmarshal(receipt.data, &receipt)
	}
	if receipt.SchemaVersion > formatVersion {
		return receipt, store.Newer(path, receipt.SchemaVersion, formatVersion)
	}
	if err != nil {
		return receipt, unreadableReceipt(err)
	}
	return receipt, nil
}

func unreadableReceipt(err error) error {
	return fault.Wrap(err, "transcript.verify_failed", "cannot read the receipt", "do not rely on this record")
}

func signatureFault(err error) error {
	switch {
	case errors.Is(err, sign.ErrUnsigned):
		return changed("transcript.signature_missing", "the receipt should have a signature, and has none")
	case errors.Is(err, sign.ErrUnknownKey):
		return fault.Wrap(err, "transcript.key_unknown", "cannot check the receipt", "verify it with the home folder that made it; if that is this one, do not rely on it")
	case errors.Is(err, sign.ErrInvalid):
		return changed("transcript.signature_invalid", "the receipt was changed: "+err.Error())
	}
	return err
}

// verifyArtifacts looks for each file relative to dir, which may have moved since the run.
func verifyArtifacts(dir string, signedReceipt []byte) error {
	var receipt struct {
		RunDir                    string
		Artifacts, ArtifactHashes map[string]string
	}
	if err := json.Unmarshal(signedReceipt, &receipt); err != nil {
		return unreadableReceipt(err)
	}
	for _, artifact := range slices.Sorted(maps.Keys(receipt.ArtifactHashes)) {
		path := receipt.Artifacts[artifact]
		if inside, ok := strings.CutPrefix(path, receipt.RunDir); ok {
			path = filepath.Join(dir, inside)
		}
		hash, err := hashFile(path)
		if err != nil {
			return err
		}
		if hash != receipt.ArtifactHashes[artifact] {
			return changed("transcript.hash_mismatch", path+" does not have the hash that the receipt records")
		}
	}
	return nil
}

func hashFile(path string) (string, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return "", changed("transcript.missing", path+", which the receipt records, is gone")
	}
	hash := sha256.New()
	file, err := os.Open(path)
	if err == nil {
		_, err = io.Copy(hash, file)
		err = errors.Join(err, file.Close())
	}
	if err != nil {
		return "", fault.Wrap(err, "store.unreadable", "cannot read "+path, "check the file's permissions")
	}
	return hex.EncodeToString(hash.Sum(nil)), nil
}
