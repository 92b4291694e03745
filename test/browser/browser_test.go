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
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"stampede/internal/testkit"
)

type tab struct {
	t   *testing.T
	ctx context.Context

	mu     sync.Mutex
	errors []string
}

func open(t *testing.T, url string) *tab {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.Flag("disable-component-update", true), chromedp.WSURLReadTimeout(2*time.Minute))
	ctx, stop := context.WithTimeout(context.Background(), 3*time.Minute)
	ctx, closeBrowser := chromedp.NewExecAllocator(ctx, options...)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(func() { closeTab(); closeBrowser(); stop() })
	b := &tab{t: t, ctx: ctx}
	chromedp.ListenTarget(ctx, func(event any) {
		b.mu.Lock()
		defer b.mu.Unlock()
		switch e := event.(type) {
		case *runtime.EventExceptionThrown:
			b.errors = append(b.errors, e.ExceptionDetails.Error())
		case *log.EventEntryAdded:
			if e.Entry.Level == log.LevelError {
				b.errors = append(b.errors, e.Entry.Text)
			}
		}
	})
	b.do(chromedp.EmulateViewport(1280, 720), chromedp.Navigate(url))
	return b
}

func (b *tab) do(actions ...chromedp.Action) {
	b.t.Helper()
	testkit.NoError(b.t, chromedp.Run(b.ctx, actions...))
}

func evaluate[T any](b *tab, script string) (value T) {
	b.t.Helper()
	b.do(chromedp.Evaluate(script, &value))
	return value
}

func (b *tab) await(text string) {
	b.t.Helper()
	testkit.Eventually(b.t, text, func() bool { return strings.Contains(evaluate[string](b, "document.body.innerText"), text) })
}

// look checks the page on a desktop and on a phone, in light and in dark.
func (b *tab) look(name string) {
	b.t.Helper()
	backgrounds := map[string]bool{}
	for _, view := range []struct {
		width  int64
		scheme string
	}{{1280, "light"}, {1280, "dark"}, {375, "light"}} {
		var picture []byte
		b.do(chromedp.EmulateViewport(view.width, 720),
			emulation.SetEmulatedMedia().WithFeatures([]*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: view.scheme}}),
			chromedp.FullScreenshot(&picture, 100))
		backgrounds[evaluate[string](b, "getComputedStyle(document.body).backgroundColor")] = true
		testkit.Between(b.t, "the page's width", evaluate[int64](b, "document.documentElement.scrollWidth"), 1, view.width)
		testkit.Between(b.t, "the height of a chart's label", evaluate[float64](b, `document.querySelector(".plot text").getBoundingClientRect().height`), 11, 20)
		if dir := os.Getenv("SCREENSHOTS"); dir != "" {
			testkit.NoError(b.t, os.WriteFile(filepath.Join(dir, fmt.Sprintf("%s-%d-%s.png", name, view.width, view.scheme)), picture, 0o600))
		}
	}
	testkit.Equal(b.t, "backgrounds", len(backgrounds), 2)
	b.mu.Lock()
	defer b.mu.Unlock()
	testkit.Equal(b.t, "errors on the console", b.errors, nil)
}
