//go:build !unix

package files

import (
	"io/fs"
	"os"
)

// keepOwner does nothing, because only Unix has an owner that os.File can set.
func keepOwner(*os.File, fs.FileInfo) {}
