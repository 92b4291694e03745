package config

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"stampede/internal/files"
	"stampede/internal/request/targets"
)

// notAScenario replaces the error for a scenario file, if the file is really something else.
func notAScenario(path, text string, err error) error {
	if text == "" && isRegularFile(path) {
		// It was too large to read as a scenario, as most recordings and logs are.
		text, _ = files.Reader(readStart).Text(path, targets.MaxRecognized)
	}
	if foreign := targets.Foreign(path, text); foreign != nil {
		return foreign
	}
	if format := targets.Format(text); format != "" {
		return fmt.Errorf("%s is %s, not a scenario; give it to --targets", path, format)
	}
	return err
}

func isRegularFile(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.Mode().IsRegular()
}

// readStart is a files.Reader that stops at its limit, where others fail.
func readStart(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, limit))
}

// notTargets replaces the error for a targets file, if the file is really something else.
func notTargets(path, text string, err error) error {
	if foreign := targets.Foreign(path, text); foreign != nil {
		return foreign
	}
	if isScenario(path, text) {
		return fmt.Errorf("%s is a scenario, not a file of requests; give it to -f", path)
	}
	return err
}

func isScenario(path, text string) bool {
	if len(text) > maxScenarioSize {
		return false
	}
	in, err := ParseYAML(path, text)
	if err != nil {
		return false
	}
	// JSON that only describes a request is more likely a mistake in vegeta's format.
	isJSON := strings.HasPrefix(strings.TrimSpace(text), "{")
	for name := range in {
		if !isJSON || !slices.Contains(optionNames(entryOptions), name) {
			return true
		}
	}
	return false
}
