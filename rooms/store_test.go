package rooms

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/gofrs/flock"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func newStore(t *testing.T) *Store {
	return OpenProject(folder(t), Project{ID: "cgpt_1f0c", Root: "/src/app", DisplayName: "app"})
}

func thread(id string) Conversation { return Conversation{ID: id, URL: "https://chatgpt.com/c/" + id} }

func rebind(t *testing.T, s *Store, alias, id string) Room {
	t.Helper()
	room, err := s.Rebind(t.Context(), alias, thread(id).URL)
	require.NoError(t, err)
	return room
}

func record(t *testing.T, s *Store, use Use) bool {
	t.Helper()
	bound, err := s.Record(t.Context(), use)
	require.NoError(t, err)
	return bound
}

func get(t *testing.T, s *Store, alias string) Room {
	t.Helper()
	room, found, err := s.Get(alias)
	require.NoError(t, err)
	require.True(t, found)
	return room
}

func threadOf(t *testing.T, s *Store, alias string) string {
	t.Helper()
	conversation, _ := get(t, s, alias).Conversation()
	return conversation.ID
}

func list(t *testing.T, s *Store) Registry {
	t.Helper()
	registry, err := s.List()
	require.NoError(t, err)
	return registry
}

func lineage(room Room) (threads []string) {
	for _, entry := range room.Lineage {
		threads = append(threads, entry.ThreadID+" "+entry.Status)
	}
	return threads
}

func TestInitCreatesOnce(t *testing.T) {
	s := newStore(t)
	for _, want := range []bool{true, false} {
		created, err := s.Init(t.Context())
		require.NoError(t, err)
		assert.Equal(t, want, created)
	}
	assert.JSONEq(t, `{"schemaVersion":2,"projectId":"cgpt_1f0c","rooms":{},"freshThreads":[]}`, read(t, s.Path()))
}

func TestARoomKeepsItsLineage(t *testing.T) {
	s := newStore(t)
	assert.True(t, record(t, s, Use{Alias: "main", Conversation: thread("a"), RunID: "1"}))
	assert.True(t, record(t, s, Use{Alias: "main", Revision: 1, Conversation: thread("a"), RunID: "2"}))
	assert.Equal(t, 1, rebind(t, s, "main", "a").Revision, "the room did not move")
	assert.True(t, record(t, s, Use{Alias: "main", Revision: 1, Conversation: thread("b"), RunID: "3"}))
	assert.Equal(t, 3, rebind(t, s, "main", "a").Revision)

	room, err := s.Reset(t.Context(), "main", "https://chatgpt.com/g/g-p-1f/project?q=hello")
	require.NoError(t, err)
	assert.Equal(t, []string{"chatgpt:a archived", "chatgpt:b archived", "chatgpt:a archived"}, lineage(room))
	assert.Equal(t, "https://chatgpt.com/g/g-p-1f/project", room.StartURL)
	assert.Equal(t, 4, room.Revision)
	assert.Equal(t, 3, room.CallCount)
	first := room.Lineage[0]
	assert.Equal(t, []string{"1", "2", "3"}, []string{first.FirstRunID, first.LastRunID, first.ClosedByRunID})
	assert.Empty(t, threadOf(t, s, "main"))
	assert.Contains(t, read(t, s.Path()), `"activeConversationUrl": null`)
}

func TestRecordCountsARunOnce(t *testing.T) {
	s := newStore(t)
	first := Use{Alias: "main", Conversation: thread("a"), RunID: "1"}
	fresh := Use{Alias: "main", Fresh: true, Conversation: thread("f"), RunID: "2"}
	for range 2 {
		assert.True(t, record(t, s, first))
		assert.False(t, record(t, s, fresh))
		assert.False(t, record(t, s, Use{Conversation: thread("g"), RunID: "3"}))
	}
	rebind(t, s, "main", "b")
	assert.False(t, record(t, s, first))
	assert.Equal(t, "b", threadOf(t, s, "main"))
	assert.Equal(t, 1, get(t, s, "main").CallCount)
	noted := list(t, s).FreshThreads
	require.Len(t, noted, 2)
	assert.Equal(t, []string{"chatgpt:g", "main"}, []string{noted[0].ThreadID, noted[1].AliasHint})
}

func TestRecordYieldsToALaterMove(t *testing.T) {
	s := newStore(t)
	rebind(t, s, "main", "chosen")
	assert.False(t, record(t, s, Use{Alias: "main", Conversation: thread("late"), RunID: "1"}))
	assert.Equal(t, "chosen", threadOf(t, s, "main"))
	assert.Equal(t, thread("late").URL, list(t, s).FreshThreads[0].ConversationURL)
	assert.True(t, record(t, s, Use{Alias: "main", Conversation: thread("chosen"), RunID: "2"}), "moved to this very thread")

	_, err := s.Reset(t.Context(), "main", "")
	require.NoError(t, err)
	assert.False(t, record(t, s, Use{Alias: "main", Revision: 1, Conversation: thread("chosen"), RunID: "3"}))
	assert.Empty(t, threadOf(t, s, "main"))
}

func TestConcurrentRecordsAreAllKept(t *testing.T) {
	s := newStore(t)
	var wg sync.WaitGroup
	for i := range 24 {
		wg.Go(func() {
			_, err := s.Record(t.Context(), Use{Alias: "main", Fresh: i%2 == 0, Conversation: thread("a"), RunID: strconv.Itoa(i)})
			assert.NoError(t, err)
		})
	}
	wg.Wait()
	assert.Equal(t, 12, get(t, s, "main").CallCount)
	assert.Len(t, get(t, s, "main").RecentRuns, 10)
	assert.Len(t, list(t, s).FreshThreads, 10)
}

func TestAHeldLockTimesOutAndAFreeOneSurvivesCancellation(t *testing.T) {
	s := newStore(t)
	rebind(t, s, "main", "a")
	holder := flock.New(filepath.Join(s.Project().StateDir, "state.flock"))
	require.NoError(t, holder.Lock())
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err := s.Rebind(ctx, "main", thread("b").URL)
	assertCode(t, "state_lock.timeout", err)
	assert.Equal(t, "a", threadOf(t, s, "main"))

	require.NoError(t, holder.Unlock())
	bound, err := s.Record(ctx, Use{Alias: "main", Conversation: thread("a"), RunID: "1"})
	require.NoError(t, err)
	assert.True(t, bound)
}

func TestVerifiedRefreshesButNeverMoves(t *testing.T) {
	s := newStore(t)
	_, err := s.MarkVerified(t.Context(), "main", thread("a"), "")
	assertCode(t, "session.not_found", err)
	rebind(t, s, "main", "a")
	_, err = s.MarkVerified(t.Context(), "main", thread("b"), "")
	assertCode(t, "room.conversation_changed", err)

	inProject := Conversation{ID: "a", URL: "https://chatgpt.com/g/g-p-1f/c/a"}
	_, err = s.MarkVerified(t.Context(), "main", inProject, "Design")
	require.NoError(t, err)
	room := get(t, s, "main")
	assert.Equal(t, []any{"Design", inProject.URL, inProject.URL, 1}, []any{room.Title, room.URL, room.Lineage[0].ConversationURL, room.Revision})
	assert.Contains(t, string(room.LastTargetRepair), inProject.URL)

	_, err = s.Reset(t.Context(), "main", "")
	require.NoError(t, err)
	_, err = s.MarkVerified(t.Context(), "main", thread("a"), "")
	assertCode(t, "room.conversation_url_missing", err)
}

func TestBadInputWritesNoRegistry(t *testing.T) {
	s := newStore(t)
	_, err := s.Rebind(t.Context(), "../x", thread("a").URL)
	assertCode(t, "session.alias_invalid", err)
	_, _, err = s.Get("../x")
	assertCode(t, "session.alias_invalid", err)
	for _, start := range []string{"https://example.com/", thread("a").URL} {
		_, err = s.Reset(t.Context(), "main", start)
		assertCode(t, "room.conversation_url_invalid", err)
	}
	_, err = s.Record(t.Context(), Use{Alias: "main", Conversation: thread("WEB:1"), RunID: "1"})
	assertCode(t, "room.conversation_url_invalid", err)
	assert.NoFileExists(t, s.Path())
}

func TestEveryOlderFormIsRead(t *testing.T) {
	for _, table := range []string{"rooms", "aliases", "sessions"} {
		for _, field := range []string{"activeConversationUrl", "conversationUrl", "url"} {
			s := newStore(t)
			write(t, s.Path(), fmt.Sprintf("\uFEFF{%q:\r\n{\"feature/x\":{%q:%q}}}", table, field, thread("a").URL))
			assert.Equal(t, "a", threadOf(t, s, "feature/x"))
			assert.Equal(t, []string{"chatgpt:a archived", "chatgpt:b active"}, lineage(rebind(t, s, "feature/x", "b")))
			assert.Equal(t, "b", threadOf(t, s, "feature/x"))
		}
	}
}

func TestARewriteKeepsUnknownFields(t *testing.T) {
	s := newStore(t)
	write(t, s.Path(), `{"schemaVersion":2,"projectId":"cgpt_1f0c","extra":9007199254740993,
		"freshThreads":[{"runId":"f","extra":"fresh"}],"rooms":{"main":{
		"alias":"main","projectId":"cgpt_1f0c","callCount":3,"title":null,"staleAfterDays":30,"targetId":"9A41","extra":{"a":""},
		"activeThreadId":"target:9A41","activeConversationUrl":"https://chatgpt.com/c/abc","url":"https://chatgpt.com/",
		"recentRuns":[{"runId":"r","extra":"run"}],
		"lineage":[{"threadId":"target:9A41","conversationUrl":"https://chatgpt.com/","status":"active","extra":"thread"}]}}}`)
	assert.True(t, record(t, s, Use{Alias: "main", Conversation: thread("abc"), RunID: "4"}))

	saved := read(t, s.Path())
	for _, kept := range []string{
		`"extra": 9007199254740993`, `"extra": "fresh"`, `"extra": "run"`, `"extra": "thread"`, `"a": ""`,
		`"staleAfterDays": 30`, `"targetId": "9A41"`, `"callCount": 4`,
	} {
		assert.Contains(t, saved, kept)
	}
	assert.Equal(t, []string{"chatgpt:abc active"}, lineage(get(t, s, "main")))
	moved, err := json.Marshal(rebind(t, s, "main", "other"))
	require.NoError(t, err)
	assert.NotContains(t, string(moved), "9A41")
}

func TestADamagedOrNewerRegistryIsNeverOverwritten(t *testing.T) {
	for content, code := range map[string]string{
		"": "store.damaged", "null": "store.damaged", "[]": "store.damaged", `{"rooms":{"ma`: "store.damaged",
		`{"rooms":[1]}`: "store.damaged", `{"aliases":{"main":7}}`: "store.damaged", `{"schemaVersion":3,"rooms":7}`: "store.newer_version",
	} {
		s := newStore(t)
		write(t, s.Path(), content)
		_, err := s.List()
		assertCode(t, code, err, content)
		_, err = s.Init(t.Context())
		assertCode(t, code, err, content)
		_, err = s.Record(t.Context(), Use{Conversation: thread("a"), RunID: "1"})
		assertCode(t, code, err, content)
		assert.Equal(t, content, read(t, s.Path()))
	}
}

func TestAnotherProjectsRoomIsRefusedUntilClaimed(t *testing.T) {
	s := newStore(t)
	write(t, s.Path(), `{"rooms":{"main":{"projectId":"cgpt_other","url":"https://chatgpt.com/c/a"}}}`)
	_, _, err := s.Get("main")
	assertCode(t, "session.alias_project_mismatch", err)
	_, err = s.Record(t.Context(), Use{Alias: "main", Conversation: thread("a"), RunID: "1"})
	assertCode(t, "session.alias_project_mismatch", err)
	rebind(t, s, "main", "a")
	assert.Equal(t, "a", threadOf(t, s, "main"))
}

func TestTheWorkingTreesRegistryIsImportedUnlessItCameWithTheClone(t *testing.T) {
	const legacy = `{"aliases":{"main":{"url":"https://chatgpt.com/c/old","startUrl":"https://chatgpt.com/g/g-x"}}}`
	home, own, cloned := folder(t), repository(t), repository(t)
	write(t, filepath.Join(own, legacyRegistry), legacy)
	imported := OpenProject(home, open(t, home, own).Project())
	assert.Equal(t, "old", threadOf(t, imported, "main"))
	assert.Empty(t, get(t, imported, "main").StartURL)
	assert.Equal(t, legacy, read(t, filepath.Join(own, legacyRegistry)))

	write(t, filepath.Join(cloned, legacyRegistry), legacy)
	git(t, cloned, "add", ".")
	assert.Empty(t, list(t, open(t, home, cloned)).Rooms)
}
