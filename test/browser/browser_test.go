// Package browser tests stampede's pages in headless Chromium.
package browser

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"

	"stampede/internal/testkit"
)

// tab is a page that is open in a browser of its own.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu      sync.Mutex
	console []string // a healthy page logs nothing
}

func open(t *testing.T, url string) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.Flag("disable-component-update", true),
		chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() {
		closeTab()
		closeBrowser()
		stop()
	})
	b := &tab{t: t, ctx: ctx}
	messages := chromedp.Console(ctx)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			b.mu.Lock()
			b.console = append(b.console, message.String())
			b.mu.Unlock()
		}
	}()
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url))
	return b
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	testkit.NoError(b.t, chromedp.Do(b.ctx, actions...))
}

func get[T any](b *tab, action chromedp.Action[T]) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, action)
	testkit.NoError(b.t, err)
	return value
}

func evaluate[T any](b *tab, script string) T {
	b.t.Helper()
	return get(b, chromedp.Evaluate[T](script))
}

func (b *tab) waitForText(text string) {
	b.t.Helper()
	testkit.Eventually(b.t, text, func() bool {
		return strings.Contains(evaluate[string](b, "document.body.innerText"), text)
	})
}

// checkAppearance checks the page on a desktop and on a phone, in light and in dark.
func (b *tab) checkAppearance(name string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, view := range []struct {
		width  int64
		scheme string
	}{{1280, "light"}, {1280, "dark"}, {375, "light"}} {
		b.do(chromedp.EmulateViewport(view.width, 720))
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
			Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}},
		})
		testkit.NoError(b.t, err)
		background := evaluate[string](b, "getComputedStyle(document.body).backgroundColor")
		backgrounds[background] = true
		pageWidth := evaluate[int64](b, "document.documentElement.scrollWidth")
		testkit.Between(b.t, "the page's width", pageWidth, 1, view.width)
		labelHeight := evaluate[float64](b, `document.querySelector(".plot text").getBoundingClientRect().height`)
		testkit.Between(b.t, "the height of a chart's label", labelHeight, 11, 20)
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			path := filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, view.width, view.scheme))
			screenshot := get(b, chromedp.FullScreenshot(100))
			testkit.NoError(b.t, os.WriteFile(path, screenshot, 0o600))
		}
	}
	testkit.Equal(b.t, "backgrounds", len(backgrounds), 2)
	b.mu.Lock()
	defer b.mu.Unlock()
	testkit.Equal(b.t, "errors on the console", b.console, nil)
}
