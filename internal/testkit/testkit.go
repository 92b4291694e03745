// Package testkit holds what the tests of several packages share: assertions, files and loopback servers.
package testkit

import (
	"cmp"
	"reflect"
	"strings"
	"testing"
	"time"
)

// Eventually polls a condition until it holds. The timeout only ends a test that would otherwise hang,
// so the condition must be one that is bound to come about. Call it from the test's own goroutine.
func Eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	const (
		timeout  = 30 * time.Second
		interval = 5 * time.Millisecond
	)
	deadline := time.Now().Add(timeout)
	for {
		// The clock is read first, so that the condition always gets one more chance after the deadline.
		expired := time.Now().After(deadline)
		if holds() {
			return
		}
		if expired {
			t.Fatalf("gave up waiting for %s after %v", what, timeout)
		}
		time.Sleep(interval)
	}
}

// NoError ends the test if err is not nil.
func NoError(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// Equal checks that got and want are deeply equal.
func Equal[T any](t testing.TB, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}

// Between checks that got is from low to high, inclusive. NaN is in no range.
func Between[T cmp.Ordered](t testing.TB, what string, got, low, high T) {
	t.Helper()
	inRange := low <= got && got <= high
	if !inRange {
		t.Errorf("%s is %v, want %v to %v", what, got, low, high)
	}
}

// Contains checks that text holds each part. Any run of white space in text counts as one space, so wrapping does not matter.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	flat := strings.Join(strings.Fields(text), " ")
	for _, part := range parts {
		if !strings.Contains(flat, part) {
			t.Errorf("%q is missing from:\n%s", part, text)
		}
	}
}

// ErrorContains checks that err is not nil, and that its text holds each part.
func ErrorContains(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Errorf("no error, want one with %q", parts)
		return
	}
	Contains(t, err.Error(), parts...)
}
