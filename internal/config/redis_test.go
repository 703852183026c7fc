package config

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"chatgpt-pro/internal/fault"
)

func TestRedisURLIsCheckedAndNeverRepeated(t *testing.T) {
	for _, bad := range []string{"host:6379", "redis://", "http://:4711@host", "redis://me:4711#x@host", "redis://me:4711/x@host", "redis://me:4711?x@host", "redis://:4711%@host"} {
		_, err := load(t, "redis-url = '"+bad+"'", "")
		require.True(t, fault.Is(err, "config.invalid"), bad)
		assert.NotContains(t, err.Error(), ":4711")
	}
	settings, err := load(t, "redis-url = 'rediss://me:4711@host:1/2'", "")
	require.NoError(t, err)
	assert.Contains(t, fmt.Sprint(settings.Describe()), "redis-url rediss://host:1 ")

	_, err = load(t, "", "redis-url = 'redis://host'")
	assert.True(t, fault.Is(err, "config.not_allowed"))
}
