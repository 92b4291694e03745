package message

import (
	"testing"

	"stampede/internal/testkit"
)

func TestAsksToClose(t *testing.T) {
	for header, want := range map[string]bool{
		"Connection: close\r\n":                          true,
		"connection:TE, CLOSE \r\n":                      true,
		"Connection: TE\r\nConnection: close\r\n":        true,
		"Connection: keep-alive\r\n":                     false,
		"Connection: closed\r\n":                         false,
		"Connection-Id: close\r\nX: Connection: close\n": false,
	} {
		testkit.Equal(t, header, AsksToClose([]byte("Host: test\r\n"+header)), want)
	}
}
