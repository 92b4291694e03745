package config

import (
	"bytes"
	"compress/gzip"
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"strconv"

	"stampede/internal/files"
	"stampede/internal/scenario"
)

// packedScenario is everything that a scenario was built from, so that a pod can build it too.
// It travels as gob, so pods of another build depend on the names of its fields.
type packedScenario struct {
	Input Input
	Mode  Mode
	// Variables are the environment variables that its templates use.
	Variables map[string]string
	// Files are the contents of those that were read, in that order. Their names would mean nothing in a pod.
	Files [][]byte
}

// readAndKeep is a files.Reader that keeps a copy of each file.
func (p *packedScenario) readAndKeep(path string, limit int64) ([]byte, error) {
	data, err := files.ReadBytes(path, limit)
	p.Files = append(p.Files, data)
	return data, err
}

// readKept is a files.Reader that returns those copies, in order.
func (p *packedScenario) readKept(string, int64) ([]byte, error) {
	if len(p.Files) == 0 {
		return nil, errors.New("the file is missing from the scenario that this pod was sent")
	}
	data := p.Files[0]
	p.Files = p.Files[1:]
	return data, nil
}

// Pack encodes a scenario that was built with --kubernetes, for Unpack. The result holds its files and its secrets.
func (c *Config) Pack() ([]byte, error) {
	p := c.packed
	p.Input = p.Input.Without(clusterOptions...).Without("start-at", "out", "metrics", "dry-run")
	p.Input["seed"] = []Value{{Text: strconv.FormatUint(c.Seed, 10)}} // or each pod would pick its own

	var packed bytes.Buffer
	zipper := gzip.NewWriter(&packed)
	if err := gob.NewEncoder(zipper).Encode(p); err != nil {
		return nil, err
	}
	if err := zipper.Close(); err != nil {
		return nil, err
	}
	return packed.Bytes(), nil
}

// Unpack builds one shard of a packed scenario. Templates get the variables that were packed with it.
// env is the pod's own environment, which may name a proxy.
func Unpack(packed io.Reader, index, count int, env Environment) (*scenario.Scenario, error) {
	var p packedScenario
	unzipper, err := gzip.NewReader(packed)
	if err == nil {
		err = gob.NewDecoder(unzipper).Decode(&p)
	}
	if err != nil {
		return nil, fmt.Errorf("the scenario cannot be unpacked: %w", err)
	}
	p.Input["shard"] = []Value{{Text: fmt.Sprintf("%d/%d", index, count), Place: "--kubernetes"}}

	c := new(Config)
	r := &reader{in: p.Input, env: env.with(p.Variables), read: p.readKept}
	if err := c.read(r, p.Mode); err != nil {
		return nil, err
	}
	return &c.Scenario, nil
}
