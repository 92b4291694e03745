package testkit

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Golden fails unless got is what the file at path holds. If UPDATE_GOLDEN is set, it writes the file instead.
func Golden(t *testing.T, path, got string) {
	t.Helper()
	if os.Getenv("UPDATE_GOLDEN") != "" {
		NoError(t, os.MkdirAll(filepath.Dir(path), 0o750))
		NoError(t, os.WriteFile(path, []byte(got), 0o600))
		return
	}
	const end = "\n(the end)"
	gotLines := strings.Split(got+end, "\n")
	wantLines := strings.Split(Read(t, path)+end, "\n")
	for i := range min(len(gotLines), len(wantLines)) {
		if gotLines[i] != wantLines[i] {
			t.Errorf("%s:%d differs; if that is intended, run the test with UPDATE_GOLDEN=1\n got: %s\nwant: %s",
				path, i+1, gotLines[i], wantLines[i])
			return
		}
	}
}
