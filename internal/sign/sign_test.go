package sign

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"os"
	"runtime"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

func signed(t *testing.T, ring *Keyring) string {
	t.Helper()
	document := map[string]any{"big": 9007199254740993, "list": []any{"a", "b"}, "none": nil, "text": "<é>"}
	signature, err := ring.Sign("test", document)
	require.NoError(t, err)
	document["signature"] = signature
	data, err := json.Marshal(document)
	require.NoError(t, err)
	return string(data)
}

func TestSignatureCoversMeaningAndNotLayout(t *testing.T) {
	ring := NewKeyring(t.TempDir())
	document := signed(t, ring)
	for _, test := range []struct {
		from, to string
		want     error
	}{
		{`,`, " ,\r\n\t", nil},
		{`é`, `\u00e9`, nil},
		{`"list":["a","b"],"none":null`, `"none":null,"list":["a","b"]`, nil},
		{`9007199254740993`, `9007199254740992`, ErrInvalid},
		{`9007199254740993`, `"9007199254740993"`, ErrInvalid},
		{`"a","b"`, `"b","a"`, ErrInvalid},
		{`"a","b"`, `"ab"`, ErrInvalid},
		{`"none":null,`, ``, ErrInvalid},
		{`"none":null`, `"None":null`, ErrInvalid},
		{`"none":null`, `"none":1,"none":null`, ErrInvalid},
		{`"none":null`, `"more":null,"none":null`, ErrInvalid},
		{`"keyId"`, `"more":1,"keyId"`, ErrInvalid},
		{`HMAC-SHA256`, `none`, ErrInvalid},
		{`\u003e"}`, `\u003e"}{}`, ErrInvalid},
		{`"keyId":"`, `"keyId":"x`, ErrUnknownKey},
		{`"signature"`, `"Signature"`, ErrUnsigned},
	} {
		edited := strings.Replace(document, test.from, test.to, 1)
		require.NotEqual(t, document, edited)
		_, err := ring.Verify("test", []byte(edited))
		assert.ErrorIs(t, err, test.want, edited)
	}
	_, err := ring.Verify("other", []byte(document))
	assert.ErrorIs(t, err, ErrInvalid)
}

// Stored signatures depend on these very bytes.
func TestSignedFormIsFixed(t *testing.T) {
	ring, secret := NewKeyring(t.TempDir()), make([]byte, secretBytes)
	require.NoError(t, store.SaveJSON(ring.path, keyFile{1, []key{{ID: "k", Secret: secret}}}))
	signature, err := ring.Sign("run", json.RawMessage(`{"b":[1.5,true,null],"a":"é"}`))
	require.NoError(t, err)
	mac := hmac.New(sha256.New, secret)
	mac.Write([]byte("[s3:run{s1:as2:és1:b[=1.5;=true;=null;]s9:signature{s9:algorithms11:HMAC-SHA256s5:keyIds1:k}}]"))
	assert.Equal(t, hex.EncodeToString(mac.Sum(nil)), signature.Value)
}

func TestRacingFirstUsesAndRotationsLoseNoKey(t *testing.T) {
	home := t.TempDir()
	documents := make([]string, 12)
	var users sync.WaitGroup
	for i := range documents {
		users.Go(func() {
			documents[i] = signed(t, NewKeyring(home))
			_, err := NewKeyring(home).Rotate()
			assert.NoError(t, err)
		})
	}
	users.Wait()
	ring := NewKeyring(home)
	for _, document := range documents {
		_, err := ring.Verify("test", []byte(document))
		assert.NoError(t, err)
	}
	keys, err := ring.load()
	require.NoError(t, err)
	assert.Len(t, keys, len(documents)+1)
	if info, err := os.Stat(ring.path); assert.NoError(t, err) && runtime.GOOS != "windows" {
		assert.Equal(t, os.FileMode(0o600), info.Mode().Perm())
	}
}

func TestUnusableKeyringIsLeftUntouched(t *testing.T) {
	for content, code := range map[string]string{`{"schemaVersion":2}`: "store.newer_version", `{`: "store.damaged", `{"keys":[{"id":"k"}]}`: "store.damaged"} {
		ring := NewKeyring(t.TempDir())
		require.NoError(t, store.Save(ring.path, []byte(content)))
		_, err := ring.Rotate()
		assert.True(t, fault.Is(err, code), err)
		after, _ := os.ReadFile(ring.path)
		assert.Equal(t, content, string(after))
	}
}
