package supervise

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"strings"

	"chatgpt-pro/internal/fault"
)

func apiKey() string { return strings.TrimSpace(os.Getenv("CHATGPT_PRO_JUDGE_API_KEY")) }

// withoutKey hides the API key. A placeholder such as "x", which local servers take, is no secret.
func withoutKey(text string) string {
	if key := apiKey(); len(key) >= 8 {
		return strings.ReplaceAll(text, key, "[redacted]")
	}
	return text
}

// endpointJudge asks an OpenAI-compatible API.
func endpointJudge(base, model string) (judge, error) {
	address, err := url.Parse(base)
	if err != nil || model == "" || address.User != nil || !encryptedOrLocal(address) {
		return nil, fault.New("supervisor.judge_unavailable", "the api judge needs judge-model, and a judge-url without a password that is https or on this machine",
			"set both in config.toml, and put the key in CHATGPT_PRO_JUDGE_API_KEY")
	}
	if !strings.HasSuffix(address.Path, "/chat/completions") {
		address = address.JoinPath("chat", "completions")
	}
	return func(ctx context.Context, prompt string) (string, error) {
		body, _ := json.Marshal(map[string]any{"model": model, "messages": []map[string]string{{"role": "user", "content": prompt}}})
		said, err := complete(ctx, address.String(), body)
		// The address may carry a key in its query.
		if withAddress, ok := errors.AsType[*url.Error](err); ok {
			err = withAddress.Err
		}
		return said, err
	}, nil
}

func encryptedOrLocal(address *url.URL) bool {
	host := address.Hostname()
	return address.Scheme == "https" && host != "" || address.Scheme == "http" && (host == "localhost" || net.ParseIP(host).IsLoopback())
}

func complete(ctx context.Context, address string, body []byte) (string, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return "", err
	}
	request.Header.Set("Content-Type", "application/json")
	if key := apiKey(); key != "" {
		request.Header.Set("Authorization", "Bearer "+key)
	}
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	response, err := client.Do(request)
	if err != nil {
		return "", err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		// The body of a refusal often quotes part of the key.
		return "", fmt.Errorf("the endpoint answered %d %s", response.StatusCode, http.StatusText(response.StatusCode))
	}
	var completion struct {
		Choices []struct {
			Message      struct{ Content string }
			FinishReason string `json:"finish_reason"`
		}
	}
	if json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&completion) != nil || len(completion.Choices) == 0 || completion.Choices[0].FinishReason == "length" {
		return "", errors.New("the endpoint's answer is not a whole chat completion")
	}
	return completion.Choices[0].Message.Content, nil
}
