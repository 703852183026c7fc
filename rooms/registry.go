package rooms

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"

	"chatgpt-pro/internal/store"
)

const (
	registryVersion = 2
	registryFile    = "chatgpt-sessions.json"
	legacyRegistry  = ".devspace/state/" + registryFile
)

// document is the registry file.
type document struct {
	SchemaVersion int              `json:"schemaVersion"`
	ProjectID     string           `json:"projectId"`
	Rooms         map[string]*Room `json:"rooms"`
	FreshThreads  []FreshThread    `json:"freshThreads"`

	stored fields
}

func (d *document) UnmarshalJSON(data []byte) error {
	type plain document
	if err := decodeKeeping(data, (*plain)(d), &d.stored); err != nil {
		return err
	}
	if d.stored == nil {
		return errors.New("it is not a JSON object")
	}
	for _, olderName := range []string{"aliases", "sessions"} {
		if rooms, ok := d.stored[olderName]; ok && d.Rooms == nil {
			if err := json.Unmarshal(rooms, &d.Rooms); err != nil {
				return err
			}
			delete(d.stored, olderName)
		}
	}
	return nil
}

func (d *document) encode() ([]byte, error) { return encodeOver(d.stored, d) }

// complete brings any older form of the registry to the current one.
func (d *document) complete(projectID string) {
	d.SchemaVersion, d.ProjectID = registryVersion, projectID
	d.FreshThreads = orEmpty(d.FreshThreads)
	if d.Rooms == nil {
		d.Rooms = map[string]*Room{}
	}
	for alias, room := range d.Rooms {
		if room == nil {
			delete(d.Rooms, alias)
			continue
		}
		room.Alias, room.ProjectID = alias, cmp.Or(room.ProjectID, projectID)
		room.Lineage, room.RecentRuns = orEmpty(room.Lineage), orEmpty(room.RecentRuns)
		if conversation, bound := room.Conversation(); bound {
			room.setAddress(conversation.threadID(), conversation.URL)
		}
	}
}

func orEmpty[T any](list []T) []T {
	if list == nil {
		return []T{}
	}
	return list
}

// load reads the registry, and reports whether it exists under the home.
func (s *Store) load() (doc *document, exists bool, err error) {
	doc = &document{}
	if s.project.ID == "" && s.readOnly {
		doc.complete("")
		return doc, false, nil
	}
	if err := checkID(s.project.ID); err != nil {
		return nil, false, err
	}
	err = store.LoadJSON(s.Path(), registryVersion, doc)
	exists = !errors.Is(err, fs.ErrNotExist)
	if !exists {
		err = s.loadLegacy(doc)
	}
	if err != nil {
		return nil, false, err
	}
	doc.complete(s.project.ID)
	return doc, exists, nil
}

// loadLegacy reads the registry that the Node tool keeps in the working tree.
// One that came with a clone must not choose where prompts go.
func (s *Store) loadLegacy(doc *document) error {
	if !s.hasLegacy() {
		return nil
	}
	if tracked, err := s.repo.Tracks(context.Background(), legacyRegistry); err != nil || tracked {
		return err
	}
	if err := store.LoadJSON(filepath.Join(s.repo.Root, legacyRegistry), registryVersion, doc); err != nil {
		return err
	}
	for _, room := range doc.Rooms {
		if room != nil {
			room.StartURL = ""
		}
	}
	return nil
}

func (s *Store) hasLegacy() bool {
	if s.repo == nil {
		return false
	}
	path := filepath.Join(s.repo.Root, legacyRegistry)
	resolved, err := filepath.EvalSymlinks(path)
	return err == nil && resolved == path && isRegular(path)
}

// update applies change under the project's lock, and saves the registry if it is new or differs.
func (s *Store) update(ctx context.Context, change func(*document) error) (created bool, err error) {
	if s.readOnly {
		return false, errors.New("the rooms were opened only for reading")
	}
	if err := checkID(s.project.ID); err != nil {
		return false, err
	}
	err = withLock(ctx, filepath.Join(s.project.StateDir, "state"), func() error {
		doc, exists, err := s.load()
		if err != nil {
			return err
		}
		before, err := doc.encode()
		if err != nil {
			return err
		}
		if err := change(doc); err != nil {
			return err
		}
		after, err := doc.encode()
		if err != nil || exists && bytes.Equal(before, after) {
			return err
		}
		created = !exists
		return store.Save(s.Path(), after)
	})
	return created && err == nil, err
}
