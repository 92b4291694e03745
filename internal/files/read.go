package files

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// MiB is the unit of the limits.
const MiB = 1 << 20

// ReadBytes returns a file as it is. The path "-" is standard input.
func ReadBytes(path string, limit int64) ([]byte, error) {
	file := os.Stdin
	if path != "-" {
		var err error
		if file, err = os.Open(path); err != nil {
			return nil, cannotRead(path, err)
		}
		defer file.Close()
	}
	tooLarge := fmt.Errorf("%s is larger than the limit of %d MiB", path, limit/MiB)
	if info, err := file.Stat(); err == nil && info.Size() > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(file, limit+1))
	if err != nil {
		return nil, cannotRead(path, err)
	}
	if int64(len(data)) > limit {
		return nil, tooLarge
	}
	return data, nil
}

// ReadText returns a file as UTF-8, without any byte order mark. A mark also says
// when the file is UTF-16, as PowerShell writes it.
func ReadText(path string, limit int64) (string, error) { return Reader(ReadBytes).Text(path, limit) }

// Reader is ReadBytes, or something that stands in for it.
type Reader func(path string, limit int64) ([]byte, error)

// Text is ReadText, through read.
func (read Reader) Text(path string, limit int64) (string, error) {
	data, err := read(path, limit)
	if err != nil {
		return "", err
	}
	data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	return string(data), err
}

func cannotRead(path string, err error) error {
	if pathErr, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathErr.Err
	}
	return fmt.Errorf("cannot read %s: %w", path, err)
}
