package config

import "time"

// reach says which sources may give a setting.
type reach int

const (
	variableOnly reach = iota
	userFile
	// A cloned repository is not trusted, so only harmless choices get this.
	anyFile
)

type setting struct {
	key       string
	reach     reach
	value     value
	variables []string
}

func (s *Settings) table() []setting {
	vars := func(names ...string) []string { return names }
	return []setting{
		{"level", anyFile, word(&s.Level), vars("CHATGPT_LEVEL", "CHATGPT_INTELLIGENCE")},
		{"default-level", anyFile, word(&s.DefaultLevel), vars("CHATGPT_DEFAULT_LEVEL")},
		{"model", anyFile, word(&s.Model), vars("CHATGPT_MODEL")},
		{"project", anyFile, word(&s.Project), vars("CHATGPT_PROJECT")},
		{"start-url", userFile, word(&s.StartURL), vars("BROWSER_TARGET_URL")},
		{"new-chat", variableOnly, toggle(&s.NewChat), vars("CHATGPT_NEW_CHAT")},
		{"thread-echo", userFile, toggle(&s.ThreadEcho), vars("CHATGPT_THREAD_ECHO")},

		{"timeout", userFile, span(&s.Timeout, time.Millisecond), vars("CHATGPT_RESPONSE_TIMEOUT_MS")},
		{"lock-timeout", userFile, patience(&s.LockTimeout), vars("CHATGPT_LOCK_TIMEOUT_MS")},
		{"quiet-period", userFile, span(&s.QuietPeriod, 0), vars("CHATGPT_RESPONSE_STABLE_MS")},
		{"min-send-interval", userFile, span(&s.SendInterval, 0), vars("CHATGPT_MIN_SEND_INTERVAL_MS")},
		{"cooldown", userFile, span(&s.Cooldown, 0), vars("CHATGPT_COOLDOWN_MS")},
		{"model-cache-ttl", userFile, span(&s.ModelCacheTTL, 0), vars("CHATGPT_MODEL_CACHE_TTL_MS")},
		{"max-live", userFile, number(&s.MaxLive, 1, 5), vars("CHATGPT_MAX_LIVE")},
		{"redis-url", userFile, redisAddress(&s.RedisURL), vars("CHATGPT_PRO_REDIS_URL")},
		{"redis-required", userFile, toggle(&s.RedisRequired), vars("CHATGPT_PRO_REDIS_REQUIRED")},

		{"repo-context", anyFile, word(&s.RepoContext), vars("CHATGPT_REPO_CONTEXT_MODE")},
		{"attach-repo-context", variableOnly, toggle(&s.AttachRepoContext), vars("CHATGPT_ATTACH_REPO_CONTEXT")},
		{"confirm-repo-context-upload", variableOnly, toggle(&s.ConfirmRepoContext), vars("CHATGPT_CONFIRM_REPO_CONTEXT_UPLOAD")},
		{"max-file-bytes", anyFile, number(&s.MaxFileBytes, 1, 1<<50), vars("CHATGPT_CONTEXT_MAX_FILE_BYTES", "CONTEXT_MAX_FILE_BYTES")},
		{"max-total-bytes", anyFile, number(&s.MaxTotalBytes, 1, 1<<50), vars("CHATGPT_CONTEXT_MAX_TOTAL_BYTES", "CONTEXT_MAX_TOTAL_BYTES")},
		{"include", anyFile, list(&s.Include), nil},
		{"exclude", anyFile, growingList(&s.Exclude), nil},
		{"budget", anyFile, budget(&s.Budget), vars("CHATGPT_CONTEXT_BUDGET")},
		{"encoding", anyFile, word(&s.Encoding), nil},
		{"secrets", userFile, word(&s.Secrets, "redact", "block"), vars("CHATGPT_SECRETS")},
		{"allow-secrets", userFile, list(&s.AllowSecrets), nil},

		{"judge", userFile, word(&s.Judge, "claude", "codex", "api"), nil},
		{"judge-url", userFile, address(&s.JudgeURL), nil},
		{"judge-model", userFile, word(&s.JudgeModel), nil},
		{"banned-words", userFile, list(&s.BannedWords), nil},

		{"cdp-url", userFile, address(&s.CDPURL), vars("CHATGPT_CDP_URL")},
		{"chrome-path", userFile, word(&s.ChromePath), vars("CHROME_PATH", "GOOGLE_CHROME_PATH")},
		{"profile-dir", userFile, folder(&s.ProfileDir, s.Home), vars("CHROME_USER_DATA_DIR")},
		{"port", userFile, number(&s.Port, 1, 65535), vars("CHROME_REMOTE_DEBUGGING_PORT")},
		{"posture", userFile, word(&s.Posture, "headed", "headless"), vars("BROWSER_POSTURE")},
		{"headless", variableOnly, toggle(&s.Headless), vars("CHROME_HEADLESS")},
		{"allow-existing-cdp", variableOnly, toggle(&s.AllowExistingCDP), vars("CHROME_ALLOW_EXISTING_CDP")},
	}
}
