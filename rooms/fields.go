package rooms

import (
	"encoding/json"
	"maps"
	"time"

	"chatgpt-pro/internal/store"
)

// fields is a JSON object as it was stored. Writing a struct over it keeps what other programs put there.
type fields map[string]json.RawMessage

func decodeKeeping(data []byte, known any, stored *fields) error {
	if err := json.Unmarshal(data, known); err != nil {
		return err
	}
	return json.Unmarshal(data, stored)
}

// encodeOver renders known on top of stored. The format writes an unset value as null.
func encodeOver(stored fields, known any) ([]byte, error) {
	data, err := store.Marshal(known)
	if err != nil {
		return nil, err
	}
	var current fields
	if err := json.Unmarshal(data, &current); err != nil {
		return nil, err
	}
	merged := fields{}
	maps.Copy(merged, stored)
	for name, value := range current {
		if string(value) == `""` {
			value = nil
		}
		merged[name] = value
	}
	return store.Marshal(merged)
}

func timestamp() string { return time.Now().UTC().Format("2006-01-02T15:04:05.000Z") }

// MarshalJSON writes unset values as null.
func (p Project) MarshalJSON() ([]byte, error) {
	type plain Project
	return encodeOver(nil, plain(p))
}

// MarshalJSON writes the room with the fields that this release does not know.
func (r Room) MarshalJSON() ([]byte, error) {
	type plain Room
	return encodeOver(r.stored, plain(r))
}

// UnmarshalJSON keeps the fields that this release does not know.
func (r *Room) UnmarshalJSON(data []byte) error {
	type plain Room
	return decodeKeeping(data, (*plain)(r), &r.stored)
}

// MarshalJSON writes the thread with the fields that this release does not know.
func (t Thread) MarshalJSON() ([]byte, error) {
	type plain Thread
	return encodeOver(t.stored, plain(t))
}

// UnmarshalJSON keeps the fields that this release does not know.
func (t *Thread) UnmarshalJSON(data []byte) error {
	type plain Thread
	return decodeKeeping(data, (*plain)(t), &t.stored)
}

// MarshalJSON writes the run with the fields that this release does not know.
func (r RecentRun) MarshalJSON() ([]byte, error) {
	type plain RecentRun
	return encodeOver(r.stored, plain(r))
}

// UnmarshalJSON keeps the fields that this release does not know.
func (r *RecentRun) UnmarshalJSON(data []byte) error {
	type plain RecentRun
	return decodeKeeping(data, (*plain)(r), &r.stored)
}

// MarshalJSON writes the thread with the fields that this release does not know.
func (t FreshThread) MarshalJSON() ([]byte, error) {
	type plain FreshThread
	return encodeOver(t.stored, plain(t))
}

// UnmarshalJSON keeps the fields that this release does not know.
func (t *FreshThread) UnmarshalJSON(data []byte) error {
	type plain FreshThread
	return decodeKeeping(data, (*plain)(t), &t.stored)
}
