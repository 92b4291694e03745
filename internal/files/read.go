package files

import (
	"fmt"
	"io"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MiB is the unit of the size limits.
const MiB = 1 << 20

// Reader reads a whole file of at most limit bytes. It is ReadBytes, or a function that stands in for it.
type Reader func(path string, limit int64) ([]byte, error)

// ReadBytes returns the contents of a file, or an error if it has more than limit bytes. The path "-" is standard input.
func ReadBytes(path string, limit int64) ([]byte, error) {
	if path == stdinPath {
		return readAll(os.Stdin, path, limit)
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, cannotRead(path, err)
	}
	defer file.Close()
	return readAll(file, path, limit)
}

func readAll(file *os.File, path string, limit int64) ([]byte, error) {
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", path, limit/MiB)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1)) // a pipe has no size until it is read
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// ReadText returns the contents of a file as UTF-8, without any byte order mark.
// If the mark says that the file is UTF-16, as PowerShell writes it, the text is converted.
func ReadText(path string, limit int64) (string, error) { return Reader(ReadBytes).Text(path, limit) }

// Text is like ReadText, but gets the file's bytes from read.
func (read Reader) Text(path string, limit int64) (string, error) {
	data, err := read(path, limit)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}
