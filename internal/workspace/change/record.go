package change

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"chatgpt-pro/internal/diff"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/ledger"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/internal/workspace"
)

const (
	kindPreview = "repo_write_dry_run"
	kindApplied = "repo_write_applied"
	kindStaged  = "repo_stage_reviewed_paths"
	kindUndone  = "repo_write_undone"
)

// record is a receipt's data.
type record struct {
	id string
	// Folder is the workspace's FolderID.
	Folder string `json:"folder"`
	// Sources are the receipts that this one acts on.
	Sources        []string      `json:"source_receipt_ids,omitempty"`
	Head           string        `json:"head,omitempty"`
	PreimageSHA256 string        `json:"preimage_sha256,omitempty"`
	Files          []ChangedFile `json:"files"`
	Diff           string        `json:"diff,omitempty"`
	Blob           string        `json:"blob,omitempty"`
}

func (r record) applied(already bool) Applied { return Applied{r.id, r.Files, r.Diff, already} }

func (r record) paths() []string {
	paths := []string{}
	for _, file := range r.Files {
		paths = append(paths, file.Path)
	}
	return paths
}

// blob is a change's real bytes. It is named by its hash, which the salt keeps from confirming a guessed secret.
type blob struct {
	SchemaVersion int    `json:"schemaVersion"`
	Salt          string `json:"salt"`
	Request       string `json:"request"`
	Steps         []step `json:"steps"`
}

func requestDigest(args PreviewArgs) string {
	args.ExpectedHead = ""
	encoded, _ := json.Marshal(args)
	return store.Hash(encoded)
}

func (s *writer) blobPath(hash string) string {
	return filepath.Join(s.receipts.Dir, "changes", hash+".json")
}

func (s *writer) saveBlob(args PreviewArgs, steps []step) (hash string, err error) {
	encoded, err := json.Marshal(blob{1, rand.Text(), requestDigest(args), steps})
	if err != nil {
		return "", err
	}
	hash = store.Hash(encoded)
	return hash, store.Save(s.blobPath(hash), encoded)
}

func (s *writer) loadBlob(hash string) (saved blob, err error) {
	encoded, err := os.ReadFile(s.blobPath(hash))
	if err != nil || store.Hash(encoded) != hash || json.Unmarshal(encoded, &saved) != nil {
		return blob{}, fault.New("receipt.invalid", "the receipt's saved text is missing or was changed", "make the change anew")
	}
	if saved.SchemaVersion > 1 {
		return blob{}, store.Newer(s.blobPath(hash), saved.SchemaVersion, 1)
	}
	return saved, nil
}

// record returns a receipt of one kind that this folder made.
func (s *writer) record(id, kind string) (found record, err error) {
	receipt, err := s.receipts.Get(id)
	if err != nil {
		return found, err
	}
	if receipt.Kind != kind {
		return found, fault.New("receipt.wrong_kind", fmt.Sprintf("%s is a %s receipt", id, receipt.Kind), "give the id of a "+kind+" receipt")
	}
	found, ours := decode(receipt, s.folder)
	if !ours {
		return found, fault.New("receipt.other_workspace", id+" was made in another workspace", "switch to that workspace")
	}
	return found, nil
}

func decode(receipt ledger.Receipt, folder string) (found record, ours bool) {
	found.id = receipt.ID
	ours = receipt.Decode(&found) == nil && found.Folder == folder
	return found, ours
}

// newest returns this folder's latest receipt of a kind that acts on source, or on anything for "".
func (s *writer) newest(kind, source string) (found record, ok bool, err error) {
	matches, err := s.receipts.List(1, func(receipt ledger.Receipt) bool {
		found, ok = decode(receipt, s.folder)
		return ok && receipt.Kind == kind && (source == "" || slices.Contains(found.Sources, source))
	})
	return found, len(matches) > 0, err
}

func (s *writer) add(kind, verb string, entry record) (record, error) {
	entry.Folder = s.folder
	summary := fmt.Sprintf("%s %d files", verb, len(entry.Files))
	if len(entry.Files) == 1 {
		summary = verb + " " + s.Redact("", entry.Files[0].Path)
	}
	receipt, err := s.receipts.Add(kind, "", summary, entry)
	entry.id = receipt.ID
	return entry, err
}

// propose plans a change and signs its preview.
func (s *writer) propose(ctx context.Context, args PreviewArgs, preimage string) (record, error) {
	head, err := s.head(ctx, args.ExpectedHead)
	if err != nil {
		return record{}, err
	}
	steps, err := s.plan(ctx, args)
	if err != nil {
		return record{}, err
	}
	for _, file := range steps {
		if err := checkText(file.Path, file.After.Data); err != nil {
			return record{}, err
		}
		if err := checkIgnoreRules(file); err != nil {
			return record{}, err
		}
	}
	proposed := s.describe(steps)
	if preimage != "" && preimage != proposed.PreimageSHA256 {
		return record{}, conflict(args.Path, "has changed since it was read")
	}
	proposed.Head = head
	if proposed.Blob, err = s.saveBlob(args, steps); err != nil {
		return record{}, err
	}
	return s.add(kindPreview, "Previewed", proposed)
}

// head returns the current commit, which must be the expected one, in full or abbreviated.
func (s *writer) head(ctx context.Context, expected string) (string, error) {
	head, err := s.Repo.Head(ctx)
	if err == nil && expected != "" && (len(expected) < 7 || !strings.HasPrefix(head.Commit, expected)) {
		err = headMoved(head.Commit)
	}
	return head.Commit, err
}

func headMoved(now string) error {
	return fault.New("workspace.head_moved", fmt.Sprintf("git HEAD is %q, which is not the expected commit", now), "look at the files as they are now, and preview again")
}

// describe is steps as a client may see them.
func (s *writer) describe(steps []step) (described record) {
	var diffs, preimages strings.Builder
	room := workspace.PageBytes
	for _, file := range steps {
		before, after := s.shown(file.Path, file.Before), s.shown(file.Path, file.After)
		changed := ChangedFile{file.Path, "modify", store.Hash(before), store.Hash(after)}
		oldPath, newPath := file.Path, file.Path
		if !file.Before.Exists {
			oldPath, changed.Action, changed.PreimageSHA256 = "", "create", ""
		} else if !file.After.Exists {
			newPath, changed.Action, changed.SHA256 = "", "delete", ""
		}
		described.Files = append(described.Files, changed)
		room -= workspace.JSONSize(changed)
		described.PreimageSHA256 = store.Hash(before)
		fmt.Fprintln(&preimages, changed.PreimageSHA256, file.Path)
		diffs.Write(diff.Unified(oldPath, newPath, before, after))
	}
	if len(steps) > 1 {
		described.PreimageSHA256 = store.Hash([]byte(preimages.String()))
	}
	if described.Diff = workspace.Clip(diffs.String(), room); len(described.Diff) < diffs.Len() {
		described.Diff += "\n[The diff is cut here; the change itself is whole.]\n"
	}
	return described
}

// shown is what read_file hashes. Only text gets as far as a step, so there is no error.
func (s *writer) shown(name string, file state) []byte {
	disclosed, _ := s.Disclose(name, file.Data)
	return disclosed.Bytes
}
