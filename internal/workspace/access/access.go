// Package access keeps the one token that opens the workspace server, and the address under which it is public.
package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"errors"
	"io/fs"
	"net/url"
	"path/filepath"
	"time"

	"chatgpt-pro/internal/fault"
	"chatgpt-pro/internal/store"
)

// DefaultLifetime is how long a token lasts unless the user says otherwise.
const DefaultLifetime = 30 * 24 * time.Hour

// Access is workspace-access.json. A server reads it for every request, so changes hold at once.
type Access struct {
	SchemaVersion int `json:"schemaVersion"`
	// TokenSHA256 is empty once revoked.
	TokenSHA256 string    `json:"tokenSha256"`
	ExpiresAt   time.Time `json:"expiresAt,omitzero"`
	PublicURL   string    `json:"publicUrl,omitempty"`
}

func path(home string) string { return filepath.Join(home, "workspace-access.json") }

// Load returns the current access.
func Load(home string) (Access, error) {
	access := Access{SchemaVersion: 1}
	if err := store.LoadJSON(path(home), 1, &access); !errors.Is(err, fs.ErrNotExist) {
		return access, err
	}
	return access, nil
}

func update(ctx context.Context, home string, change func(*Access)) (access Access, err error) {
	err = store.Locked(ctx, path(home), func() error {
		if access, err = Load(home); err != nil {
			return err
		}
		change(&access)
		return store.SaveJSON(path(home), access)
	})
	return access, err
}

// Matches reports whether token is the one issued, in a time that tells nothing of it.
func (a Access) Matches(token string) bool {
	return subtle.ConstantTimeCompare([]byte(store.Hash([]byte(token))), []byte(a.TokenSHA256)) == 1
}

// Expired reports whether the token's time is over.
func (a Access) Expired() bool { return time.Now().After(a.ExpiresAt) }

// NeverIssued tells a first use from a revoked token, which must not be replaced unasked.
func (a Access) NeverIssued() bool { return a.ExpiresAt.IsZero() }

// Renew issues a token, ending the one before. Only its hash is kept.
func Renew(ctx context.Context, home string, lifetime time.Duration) (string, Access, error) {
	if lifetime <= 0 {
		return "", Access{}, fault.New("input.invalid", "a token's lifetime must be more than zero", "write it like --ttl 24h")
	}
	token := rand.Text() + rand.Text()
	access, err := update(ctx, home, func(a *Access) {
		a.TokenSHA256, a.ExpiresAt = store.Hash([]byte(token)), time.Now().Add(lifetime).UTC()
	})
	return token, access, err
}

// Revoke leaves no valid token.
func Revoke(ctx context.Context, home string) error {
	_, err := update(ctx, home, func(a *Access) { a.TokenSHA256, a.ExpiresAt = "", time.Now().UTC() })
	return err
}

// SetPublicURL names the origin that a tunnel gives the server; "" means none.
func SetPublicURL(ctx context.Context, home, address string) error {
	if address != "" {
		parsed, err := url.Parse(address)
		if err != nil || parsed.Host == "" || parsed.Scheme != "https" && parsed.Scheme != "http" || parsed.User != nil || len(parsed.Path) > 1 {
			return fault.New("input.url_invalid", "the public address is not an origin", "write it like --public-url https://tunnel.example.com")
		}
		address = parsed.Scheme + "://" + parsed.Host
	}
	_, err := update(ctx, home, func(a *Access) { a.PublicURL = address })
	return err
}

// ConnectorURL returns the MCP address that carries the token, for clients that can send no header.
func ConnectorURL(origin, token string) string { return origin + "/t/" + token + "/mcp" }
