package chatgpt

import (
	"net/http"
	"slices"
	"time"

	"chatgpt-pro/internal/chrome"
)

// requestsSince lists what the page has asked of the site. Only the outcomes are known, never the contents.
func (p *Page) requestsSince(moment time.Time) []chrome.NetworkEntry {
	_, requests := p.Tab.Logs()
	return slices.DeleteFunc(requests, func(request chrome.NetworkEntry) bool { return request.At.Before(moment) || !OnSite(request.URL) })
}

// traffic says whether a request made since then is unanswered, and whether one has failed.
func (p *Page) traffic(since time.Time) (pending, failed bool) {
	for _, request := range p.requestsSince(since) {
		pending = pending || request.Unanswered()
		failed = failed || request.Status == http.StatusTooManyRequests || request.Status >= http.StatusInternalServerError ||
			request.Error != "" && request.Error != "net::ERR_ABORTED" && request.Error != "net::ERR_BLOCKED_BY_CLIENT"
	}
	return pending, failed
}

// AwaitsReply reports whether something that the page wrote to the site since the press has stayed unanswered. It may be the prompt.
func (p *Page) AwaitsReply(pressed time.Time) bool {
	return slices.ContainsFunc(p.requestsSince(pressed), func(request chrome.NetworkEntry) bool {
		return request.Method != http.MethodGet && request.Unanswered() && time.Since(request.At) > time.Second
	})
}

// ReplyMayCome is AwaitsReply for as long as that is worth waiting out.
func (p *Page) ReplyMayCome(pressed time.Time) bool {
	return time.Since(pressed) < replyTimeout && p.AwaitsReply(pressed)
}
