// Package ledger keeps a project's signed receipts of tasks and workspace changes.
package ledger

import (
	"cmp"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/lazy"
	"chatgpt-pro/internal/sign"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/rooms"
)

const (
	purpose = "ledger receipt"
	// noProject is not a valid id, so nothing is ever kept under it.
	noProject = "-"
)

// Receipt records one event. All of it may be shown to a client, so it holds no unredacted text.
type Receipt struct {
	SchemaVersion int             `json:"schemaVersion"`
	ID            string          `json:"id"`
	Kind          string          `json:"kind"`
	TaskID        string          `json:"task_id,omitempty"`
	CreatedAt     time.Time       `json:"created_at"`
	Summary       string          `json:"summary"`
	Data          map[string]any  `json:"data,omitempty"`
	Signature     *sign.Signature `json:"signature,omitempty"`
}

// Decode reads the receipt's data into a struct.
func (r Receipt) Decode(into any) error { return convert(r.Data, into) }

func convert(from, into any) error {
	encoded, err := json.Marshal(from)
	if err != nil {
		return err
	}
	return json.Unmarshal(encoded, into)
}

// Ledger is one project's receipts.
type Ledger struct {
	ProjectID string
	// Dir is the project's folder in the home, where the ledger's users keep their own files too.
	Dir  string
	keys *sign.Keyring
}

// Open returns the ledger of the project that holds dir.
func Open(home, dir string) (*Ledger, error) {
	project, err := rooms.Open(home, dir)
	if err != nil {
		return nil, err
	}
	return Of(home, project.Project().ID), nil
}

// Peek is Open for reading, and writes nothing. A project that has no id yet has an empty ledger.
func Peek(home, dir string) (*Ledger, error) {
	project, err := rooms.Peek(home, dir)
	if err != nil {
		return nil, err
	}
	return Of(home, cmp.Or(project.Project().ID, noProject)), nil
}

// Of returns a known project's ledger.
func Of(home, projectID string) *Ledger {
	return &Ledger{ProjectID: projectID, Dir: filepath.Join(home, "projects", projectID), keys: sign.NewKeyring(home)}
}

// NewID returns an id that sorts by time.
func NewID(prefix string) string {
	return prefix + "_" + store.Stamp(time.Now()) + "_" + strings.ToLower(rand.Text()[:6])
}

var validID = lazy.Regexp(`^[\w-]{1,80}$`)

// ValidID reports whether a client's id is safe in a file's name.
func ValidID(id string) bool { return validID().MatchString(id) }

func (l *Ledger) path(id string) string { return filepath.Join(l.Dir, "receipts", id+".json") }

// Add signs and saves a receipt. data is a struct, or nil.
func (l *Ledger) Add(kind, taskID, summary string, data any) (receipt Receipt, err error) {
	receipt = Receipt{SchemaVersion: 1, ID: NewID("receipt"), Kind: kind, TaskID: taskID, CreatedAt: time.Now().UTC(), Summary: summary}
	if err := convert(data, &receipt.Data); err != nil {
		return receipt, err
	}
	if receipt.Signature, err = l.keys.Sign(purpose, receipt); err != nil {
		return receipt, err
	}
	return receipt, store.SaveJSON(l.path(receipt.ID), receipt)
}

// Get returns a receipt whose signature holds.
func (l *Ledger) Get(id string) (receipt Receipt, err error) {
	var raw json.RawMessage
	if err = fs.ErrNotExist; ValidID(id) {
		err = store.LoadJSON(l.path(id), 1, &raw)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return receipt, fault.New("receipt.not_found", fmt.Sprintf("there is no receipt %.80q", id), "list the receipts")
	}
	if err != nil {
		return receipt, err
	}
	if _, err := l.keys.Verify(purpose, raw); err != nil || json.Unmarshal(raw, &receipt) != nil || receipt.ID != id {
		return Receipt{}, fault.New("receipt.invalid", "the receipt "+id+" was changed after it was signed", "do not rely on it; move it out of "+filepath.Dir(l.path(id)))
	}
	return receipt, nil
}

// List returns at most limit receipts that keep accepts, newest first. A limit of 0 means all.
func (l *Ledger) List(limit int, keep func(Receipt) bool) ([]Receipt, error) {
	entries, err := os.ReadDir(filepath.Join(l.Dir, "receipts"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fault.Wrap(err, "store.unreadable", "cannot list the receipts", "check the folder's permissions")
	}
	found := []Receipt{}
	for _, entry := range slices.Backward(entries) {
		id, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || !ValidID(id) || limit > 0 && len(found) == limit {
			continue
		}
		receipt, err := l.Get(id)
		if err != nil {
			return nil, err
		}
		if keep(receipt) {
			found = append(found, receipt)
		}
	}
	return found, nil
}
