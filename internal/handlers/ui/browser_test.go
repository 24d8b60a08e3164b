package ui_test

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// patience bounds each wait. It is generous, for a busy machine.
const patience = 15 * time.Second

// tab is a page in headless Chromium, which a test drives as a user would.
type tab struct {
	t   *testing.T
	ctx context.Context
}

// open shows a URL in a browser of its own. The test fails on any console
// message that holds none of the expected strings.
func open(t *testing.T, url string, expected ...string) *tab {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		t.Skip("the page's tests need chromium on PATH")
	}
	// chromedp itself adds --no-sandbox, and only for root.
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(path), chromedp.WindowSize(1300, 900), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true))
	allocator, stop := chromedp.NewExecAllocator(context.WithoutCancel(t.Context()), options...)
	ctx, cancel := chromedp.NewContext(allocator)
	var listening sync.WaitGroup
	t.Cleanup(func() { cancel(); stop(); listening.Wait() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatal(err)
	}
	console := chromedp.Console(ctx)
	listening.Go(func() {
		for message, err := range console {
			harmless := message.Type == chromedp.ConsoleDebug || slices.ContainsFunc(expected, func(s string) bool { return strings.Contains(message.Text, s) })
			if err == nil && !harmless {
				t.Errorf("console %s (%s)", message, message.URL)
			}
		}
	})
	p := &tab{t, ctx}
	p.do(chromedp.Navigate(url))
	return p
}

func (p *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	if err := chromedp.Do(ctx, steps...); err != nil {
		p.t.Fatalf("%v; the page says:\n%s", err, evaluate[string](p, "document.body.innerText"))
	}
}

// script fills each %s in JavaScript with a string literal.
func script(format string, values ...string) string {
	literals := make([]any, len(values))
	for i, value := range values {
		literals[i], _ = json.Marshal(value) // a string always encodes
	}
	return fmt.Sprintf(format, literals...)
}

func evaluate[T any](p *tab, expression string) T {
	p.t.Helper()
	value, err := chromedp.Run(p.ctx, chromedp.Evaluate[T](expression))
	if err != nil {
		p.t.Fatalf("%s: %v", expression, err)
	}
	return value
}

// until waits for a JavaScript condition to hold.
func (p *tab) until(condition string) {
	p.t.Helper()
	for deadline := time.Now().Add(patience); !evaluate[bool](p, "Boolean("+condition+")"); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("never true: %s\nThe page says:\n%s", condition, evaluate[string](p, "document.body.innerText"))
		}
	}
}

// holding is JavaScript for the first visible element that matches a selector and holds some text.
func holding(selector, text string) string {
	return script(`[...document.querySelectorAll(%s)].find((e) => e.checkVisibility() && e.textContent.includes(%s))`, selector, text)
}

func (p *tab) see(selector, text string) {
	p.t.Helper()
	p.until(holding(selector, text))
}

func (p *tab) focus(selector, text string) {
	p.t.Helper()
	element := holding(selector, text)
	p.until("(" + element + "?.focus(), document.activeElement === " + element + ")")
}

// press activates a link or a button, by keyboard alone.
func (p *tab) press(selector, text string) {
	p.t.Helper()
	p.focus(selector, text)
	p.do(chromedp.KeyEvent(kb.Enter))
}

// enter types over the text of a field.
func (p *tab) enter(selector, keys string) {
	p.t.Helper()
	p.focus(selector, "")
	evaluate[bool](p, "document.activeElement.select?.(), true")
	p.do(chromedp.KeyEvent(keys, asKeyboard))
}

// asKeyboard lets a page that handles a key's press cancel its character, as on a real keyboard.
func asKeyboard(event *input.DispatchKeyEventParams) {
	if event.Type == kb.KeyDown {
		event.Type = input.DispatchKeyEventTypeRawKeyDown
	}
}

func (p *tab) text(selector string) string {
	p.t.Helper()
	p.see(selector, "")
	return evaluate[string](p, holding(selector, "")+".textContent")
}

// choose puts a file in a file input.
func (p *tab) choose(name, path string) {
	p.t.Helper()
	p.do(chromedp.SetUploadFiles(chromedp.CSS("input[name="+name+"]"), []string{path}))
}

// download presses a button, and returns the name and content of the file that it saves.
func (p *tab) download(selector, text string) (name, content string) {
	p.t.Helper()
	folder := p.t.TempDir()
	ctx, cancel := context.WithTimeout(p.ctx, patience)
	defer cancel()
	progress := chromedp.Events(ctx, browser.DownloadProgress)
	behaviour := browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: folder, EventsEnabled: new(true)}
	if _, err := chromedp.Call(ctx, browser.SetDownloadBehavior, behaviour); err != nil {
		p.t.Fatal(err)
	}
	p.press(selector, text)
	for event, err := range progress {
		if err != nil || event.State == browser.DownloadProgressStateCompleted {
			break
		}
	}
	saved, _ := os.ReadDir(folder)
	if len(saved) != 1 {
		p.t.Fatalf("saved %v, want one file", saved)
	}
	bytes, err := os.ReadFile(filepath.Join(folder, saved[0].Name()))
	if err != nil {
		p.t.Fatal(err)
	}
	return saved[0].Name(), string(bytes)
}
