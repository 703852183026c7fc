package chrome

import (
	"context"
	"math"
	"runtime"
	"time"

	"github.com/go-rod/rod"
	"github.com/go-rod/rod/lib/proto"

	"chatgpt-pro/internal/fault"
)

// Tab is a tab under our control. Every call on it is bounded in time.
type Tab struct {
	ID string

	browser  *Browser
	page     *rod.Page
	logs     logs
	painting bool
}

func (t *Tab) within(ctx context.Context, limit time.Duration, call func(*rod.Page) error) error {
	bounded, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	// Chrome never answers a call whose tab has closed.
	defer context.AfterFunc(t.page.GetContext(), cancel)()
	return call(t.page.Context(bounded))
}

func (t *Tab) do(ctx context.Context, limit time.Duration, call func(proto.Client) error) error {
	return classify(ctx, t.within(ctx, limit, func(page *rod.Page) error { return call(page) }))
}

// Navigate loads url, returning once the new document has begun.
func (t *Tab) Navigate(ctx context.Context, url string) error {
	var refusal string
	err := t.do(ctx, time.Minute, func(client proto.Client) error {
		reply, err := proto.PageNavigate{URL: url}.Call(client)
		if err == nil {
			refusal = reply.ErrorText
		}
		return err
	})
	// An HTTP error page is still a page, and the caller reads what it says.
	if refusal != "" && refusal != "net::ERR_HTTP_RESPONSE_CODE_FAILURE" {
		return fault.New("page.load_failed", "the page did not load: "+refusal, "check the network connection and try again")
	}
	return err
}

// Point is a place in the viewport.
type Point struct{ X, Y float64 }

// Click presses and releases the mouse at a point.
func (t *Tab) Click(ctx context.Context, at Point) error {
	return t.do(ctx, callTimeout, func(client proto.Client) error {
		for _, event := range []proto.InputDispatchMouseEvent{
			{Type: proto.InputDispatchMouseEventTypeMouseMoved},
			{Type: proto.InputDispatchMouseEventTypeMousePressed, Button: proto.InputMouseButtonLeft, ClickCount: 1},
			{Type: proto.InputDispatchMouseEventTypeMouseReleased, Button: proto.InputMouseButtonLeft, ClickCount: 1},
		} {
			event.X, event.Y = at.X, at.Y
			if err := event.Call(client); err != nil {
				return err
			}
		}
		return nil
	})
}

// Key is a key press, sent to the page and never to the operating system.
type Key proto.InputDispatchKeyEvent

// The keys that the driver uses.
var (
	Enter      = Key{Key: "Enter", Code: "Enter", WindowsVirtualKeyCode: 13, Text: "\r"}
	Escape     = Key{Key: "Escape", Code: "Escape", WindowsVirtualKeyCode: 27}
	Backspace  = Key{Key: "Backspace", Code: "Backspace", WindowsVirtualKeyCode: 8}
	ArrowLeft  = Key{Key: "ArrowLeft", Code: "ArrowLeft", WindowsVirtualKeyCode: 37}
	ArrowRight = Key{Key: "ArrowRight", Code: "ArrowRight", WindowsVirtualKeyCode: 39}
	SelectAll  = Key{Key: "a", Code: "KeyA", WindowsVirtualKeyCode: 65, Modifiers: shortcutModifier(), Commands: []string{"selectAll"}}
)

func shortcutModifier() int {
	const control, command = 2, 4
	if runtime.GOOS == "darwin" {
		return command
	}
	return control
}

// Press presses and releases a key.
func (t *Tab) Press(ctx context.Context, key Key) error {
	return t.do(ctx, callTimeout, func(client proto.Client) error {
		event := proto.InputDispatchKeyEvent(key)
		event.Type = proto.InputDispatchKeyEventTypeKeyDown
		if err := event.Call(client); err != nil {
			return err
		}
		event.Type, event.Text, event.Commands = proto.InputDispatchKeyEventTypeKeyUp, "", nil
		return event.Call(client)
	})
}

// InsertText types one line into the focused field.
func (t *Tab) InsertText(ctx context.Context, text string) error {
	return t.do(ctx, callTimeout, proto.InputInsertText{Text: text}.Call)
}

// SetPainting lets the tab paint at full rate, or rest. In the background it gets one frame a
// second, which slows every click and scroll, unless it is being captured. No frames are taken.
func (t *Tab) SetPainting(ctx context.Context, on bool) error {
	if t.painting == on {
		return nil
	}
	if t.painting = on; !on {
		return t.do(ctx, callTimeout, proto.PageStopScreencast{}.Call)
	}
	return t.do(ctx, callTimeout, proto.PageStartScreencast{MaxWidth: new(16), MaxHeight: new(16), EveryNthFrame: new(math.MaxInt32)}.Call)
}

// Screenshot returns the viewport as a PNG.
func (t *Tab) Screenshot(ctx context.Context) (png []byte, err error) {
	if err := t.SetPainting(ctx, true); err != nil {
		return nil, err
	}
	err = t.do(ctx, 5*time.Second, func(client proto.Client) error {
		reply, err := proto.PageCaptureScreenshot{OptimizeForSpeed: true}.Call(client)
		if err == nil {
			png = reply.Data
		}
		return err
	})
	return png, err
}

// Show brings the tab to the front. It is only for a person who has been asked to act in it.
func (t *Tab) Show(ctx context.Context) error {
	return t.do(ctx, callTimeout, proto.PageBringToFront{}.Call)
}

// Close closes the tab.
func (t *Tab) Close(ctx context.Context) error { return t.browser.CloseTab(ctx, t.ID) }
