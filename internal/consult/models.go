package consult

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"time"

	"chatgpt-pro/internal/chatgpt"
	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
	"chatgpt-pro/rooms"
)

// Models is what the picker offered when it was last read. It is only ever shown: each send reads the picker itself.
type Models struct {
	SchemaVersion int `json:"schemaVersion"`
	chatgpt.Offer
	CheckedAt time.Time `json:"checkedAt"`
	// Fresh means younger than model-cache-ttl.
	Fresh bool `json:"fresh"`
}

func (s *Service) modelsPath() string { return filepath.Join(s.Settings.Home, "state", "models.json") }

// cachedModels returns the last reading by any host, or nil if there is none.
func (s *Service) cachedModels(ctx context.Context) (*Models, error) {
	var cached, shared Models
	if err := store.LoadJSON(s.modelsPath(), 1, &cached); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	if json.Unmarshal(s.lock.Cached(ctx, "models"), &shared) == nil && shared.SchemaVersion == 1 && shared.CheckedAt.After(cached.CheckedAt) {
		cached = shared
	}
	if cached.CheckedAt.IsZero() {
		return nil, nil
	}
	cached.Fresh = time.Since(cached.CheckedAt) < s.Settings.ModelCacheTTL
	return &cached, nil
}

// ReadModels reads the picker, after setting it if a choice is given.
func (s *Service) ReadModels(ctx context.Context, choice chatgpt.Choice, patience Patience) (models *Models, err error) {
	err = s.withLock(ctx, "models", patience, func() error {
		return s.visit(ctx, rooms.Conversation{}, func(page *chatgpt.Page, view chatgpt.View, err error) error {
			if err == nil {
				err = page.Unblock(ctx, view)
			}
			if err == nil && choice != (chatgpt.Choice{}) {
				_, err = page.Choose(ctx, choice)
			}
			if err == nil {
				models, err = s.readPicker(ctx, page)
			}
			return err
		})
	})
	return models, err
}

func (s *Service) readPicker(ctx context.Context, page *chatgpt.Page) (*Models, error) {
	offer, err := page.Offered(ctx)
	if err != nil {
		return nil, err
	}
	models := &Models{SchemaVersion: 1, Offer: offer, CheckedAt: time.Now().UTC(), Fresh: true}
	if data, err := json.Marshal(models); err == nil {
		s.lock.Cache(ctx, "models", data, s.Settings.ModelCacheTTL)
	}
	if _, err := s.cachedModels(ctx); fault.Is(err, "store.newer_version") {
		return models, nil
	}
	return models, store.SaveJSON(s.modelsPath(), models)
}
