package files

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"stampede/internal/testkit"
)

// writing returns a function that writes text, and then returns result.
func writing(text string, result error) func(io.Writer) error {
	return func(w io.Writer) error {
		_, err := io.WriteString(w, text)
		return errors.Join(err, result)
	}
}

func countFiles(t *testing.T, folder string) int {
	t.Helper()
	entries, err := os.ReadDir(folder)
	testkit.NoError(t, err)
	return len(entries)
}

func TestReadTextFollowsTheByteOrderMark(t *testing.T) {
	for name, content := range map[string]string{
		"no mark":  "hé",
		"UTF-8":    "\ufeffhé",
		"UTF-16LE": "\xff\xfeh\x00\xe9\x00",
		"UTF-16BE": "\xfe\xff\x00h\x00\xe9",
	} {
		text, err := ReadText(testkit.File(t, "f", content), MiB)
		testkit.NoError(t, err)
		testkit.Equal(t, name, text, "hé")
	}
}

func TestReadBytesStopsAtItsLimit(t *testing.T) {
	_, err := ReadBytes(testkit.File(t, "f", strings.Repeat("x", MiB)), MiB)
	testkit.NoError(t, err)
	_, err = ReadBytes(testkit.File(t, "f", strings.Repeat("x", MiB+1)), MiB)
	testkit.ErrorContains(t, err, "larger than the limit of 1 MiB")
}

func TestAnErrorNamesItsFileOnceAndKeepsItsCause(t *testing.T) {
	_, err := ReadBytes(filepath.Join(t.TempDir(), "missing.txt"), MiB)
	testkit.Equal(t, "is ErrNotExist", errors.Is(err, fs.ErrNotExist), true)
	testkit.Equal(t, "mentions of the file", strings.Count(err.Error(), "missing.txt"), 1)
}

func TestAFailedWriteLeavesTheOldFile(t *testing.T) {
	path := testkit.File(t, "f", "old")
	testkit.ErrorContains(t, Write(path, writing("new", errors.New("broken"))), "cannot write", "broken")
	testkit.Equal(t, "contents", testkit.Read(t, path), "old")
	testkit.Equal(t, "files in the folder", countFiles(t, filepath.Dir(path)), 1)
}

func TestCheckWritableChangesNothing(t *testing.T) {
	path := testkit.File(t, "f", "old")
	folder := filepath.Dir(path)
	testkit.NoError(t, CheckWritable(path))
	testkit.NoError(t, CheckWritable(filepath.Join(folder, "new")))
	testkit.ErrorContains(t, CheckWritable(folder), "it is a folder")
	testkit.ErrorContains(t, CheckWritable(filepath.Join(folder, "missing", "f")), "does not exist")
	testkit.Equal(t, "contents", testkit.Read(t, path), "old")
	testkit.Equal(t, "files in the folder", countFiles(t, folder), 1)
}

func TestReplacesComparesFilesAndNotTheirSpelling(t *testing.T) {
	folder := filepath.Dir(testkit.File(t, "existing", ""))
	for _, name := range []string{"existing", "new"} {
		path := filepath.Join(folder, name)
		testkit.Equal(t, name+", spelled differently", Replaces(path, folder+"/./"+name), true)
		testkit.Equal(t, name+", in another folder", Replaces(path, filepath.Join(t.TempDir(), name)), false)
		testkit.Equal(t, name+", and another name", Replaces(path, path+"2"), false)
	}
}
