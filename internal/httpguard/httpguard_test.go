package httpguard

import (
	"crypto/rand"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
)

func TestGuard(t *testing.T) {
	token := rand.Text()
	guard := Guard{Accepts: Token(token), Public: []string{"/healthz"}, Hosts: []string{"tunnel.invalid"}, MaxBodyBytes: 8}
	handler := guard.Wrap(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, err := io.ReadAll(r.Body)
		Reply(w, http.StatusOK, map[bool]string{true: "served", false: "cut off"}[err == nil])
	}))
	header := func(name, value string) func(*http.Request) {
		return func(r *http.Request) { r.Header.Set(name, value) }
	}
	for name, test := range map[string]struct {
		edit func(*http.Request)
		want string
	}{
		"own origin":       {header("Origin", "http://127.0.0.1:8765"), "served"},
		"another port":     {header("Origin", "http://127.0.0.1:3000"), "http.origin_refused"},
		"opaque origin":    {header("Origin", "null"), "http.origin_refused"},
		"no token":         {header("Authorization", ""), "http.unauthorized"},
		"part of a token":  {header("Authorization", "Bearer "+token[1:]), "http.unauthorized"},
		"public path":      {func(r *http.Request) { r.URL.Path, r.Header = "/healthz", nil }, "served"},
		"IPv6":             {func(r *http.Request) { r.Host = "[::1]:8765" }, "served"},
		"listed host":      {func(r *http.Request) { r.Host = "Tunnel.invalid" }, "served"},
		"rebound name":     {func(r *http.Request) { r.URL.Path, r.Host = "/healthz", "localhost.example.invalid" }, "http.host_refused"},
		"declared too big": {func(r *http.Request) { r.ContentLength = 9 }, "http.body_too_large"},
		"secretly too big": {func(r *http.Request) { r.Body = io.NopCloser(strings.NewReader("123456789")) }, "cut off"},
	} {
		request, response := httptest.NewRequest(http.MethodPost, "http://127.0.0.1:8765/mcp", nil), httptest.NewRecorder()
		request.Header.Set("Authorization", "Bearer "+token)
		test.edit(request)
		handler.ServeHTTP(response, request)
		assert.Contains(t, response.Body.String(), test.want, name)
		assert.Equal(t, strings.HasPrefix(test.want, "http."), response.Code >= 400, name)
	}
	assert.False(t, Token("")(""))
}

func TestListenTakesOnlyLoopback(t *testing.T) {
	listener, err := Listen("localhost:0")
	require.NoError(t, err)
	defer func() { _ = listener.Close() }()
	_, err = Listen(listener.Addr().String())
	assert.True(t, fault.Is(err, "http.listen_failed"), err)
	for _, address := range []string{":0", "8765"} {
		_, err := Listen(address)
		assert.True(t, fault.Is(err, "http.address_invalid"), address)
	}
}
