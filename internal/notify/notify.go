// Package notify raises a desktop notification through the system's own program.
package notify

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"time"
)

// Windows shows a toast only in the name of an installed program, so it goes in PowerShell's.
const toastScript = `$ErrorActionPreference = 'Stop'; ` +
	`$manager = [Windows.UI.Notifications.ToastNotificationManager, Windows.UI.Notifications, ContentType = WindowsRuntime]; ` +
	`$xml = $manager::GetTemplateContent('ToastText02'); $lines = $xml.GetElementsByTagName('text'); ` +
	`$lines.Item(0).InnerText = $env:NOTIFY_TITLE; $lines.Item(1).InnerText = $env:NOTIFY_BODY; ` +
	`$manager::CreateToastNotifier('{1AC14E77-02E7-4E5D-B744-2EB1AE5198B7}\WindowsPowerShell\v1.0\powershell.exe')` +
	`.Show([Windows.UI.Notifications.ToastNotification]::new($xml))`

// notify-send reads its body as markup with backslash escapes.
var plainBody = strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`)

// command keeps the texts in arguments or variables, and out of script source.
func command(system, title, body string) (args, env []string) {
	switch system {
	case "darwin":
		return []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)", "-e", "end run", "--", title, body}, nil
	case "windows":
		return []string{"powershell", "-NoProfile", "-NonInteractive", "-Command", toastScript}, []string{"NOTIFY_TITLE=" + title, "NOTIFY_BODY=" + body}
	}
	return []string{"notify-send", "--app-name=chatgpt-pro", "--", title, plainBody.Replace(body)}, nil
}

// Check fails when the system's notifier is not installed.
func Check() error {
	args, _ := command(runtime.GOOS, "", "")
	if _, err := exec.LookPath(args[0]); err != nil {
		return fmt.Errorf("%s is not on the PATH", args[0])
	}
	return nil
}

// Send shows a notification.
func Send(ctx context.Context, title, body string) error {
	ctx, cancel := context.WithTimeout(ctx, 10*time.Second)
	defer cancel()
	args, env := command(runtime.GOOS, title, body)
	notifier := exec.CommandContext(ctx, args[0], args[1:]...)
	notifier.Env = append(os.Environ(), env...)
	if err := notifier.Run(); err != nil {
		return fmt.Errorf("%s failed: %w", args[0], err)
	}
	return nil
}
