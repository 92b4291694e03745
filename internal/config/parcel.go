package config

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"strconv"

	"stampede/internal/files"
	"stampede/internal/scenario"
)

// parcel is all that a scenario was built from, so that another machine can build it too.
type parcel struct {
	Input     Input
	Mode      Mode
	Variables map[string]string
	// Files are in the order that they were read, since their names mean nothing elsewhere.
	Files [][]byte
}

// keep reads a file, and packs it too.
func (p *parcel) keep(path string, limit int64) ([]byte, error) {
	data, err := files.ReadBytes(path, limit)
	p.Files = append(p.Files, data)
	return data, err
}

func (p *parcel) next(string, int64) (data []byte, err error) {
	if len(p.Files) == 0 {
		return nil, errors.New("the file was not sent along")
	}
	data, p.Files = p.Files[0], p.Files[1:]
	return data, nil
}

// Pack returns a Kubernetes scenario with its files and its secrets, for Unpack.
func (s *Config) Pack() ([]byte, error) {
	p := s.parcel
	p.Input = p.Input.Without(append(clusterOptions, "start-at", "out", "metrics", "dry-run")...)
	p.Input["seed"] = []Value{{Text: strconv.FormatUint(s.Seed, 10)}}
	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	err := errors.Join(gob.NewEncoder(zipper).Encode(p), zipper.Close())
	return packed.Bytes(), err
}

// Unpack builds one shard of a packed scenario. It sets the variables that came with it.
func Unpack(packed io.Reader, index, count int) (*scenario.Scenario, error) {
	var p parcel
	unzipper, err := gzip.NewReader(packed)
	if err == nil {
		err = gob.NewDecoder(unzipper).Decode(&p)
	}
	for name, value := range p.Variables {
		err = errors.Join(err, os.Setenv(name, value))
	}
	if err != nil {
		return nil, fmt.Errorf("the scenario cannot be unpacked: %w", err)
	}
	p.Input["shard"] = []Value{{Text: fmt.Sprintf("%d/%d", index, count), Place: "--kubernetes"}}
	s := new(Config)
	return &s.Scenario, s.build(&reader{in: p.Input, read: p.next}, p.Mode)
}
