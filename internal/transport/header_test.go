package transport

import (
	"testing"

	"stampede/internal/testkit"
)

func TestAskingToCloseIsFoundInAnySpelling(t *testing.T) {
	for header, want := range map[string]bool{
		"Connection: close\r\n":                     true,
		"A: b\r\nconnection: TE, Close\r\nC: d\r\n": true,
		"Connection: keep-alive\r\n":                false,
		"X-Connection: close\r\n":                   false,
	} {
		testkit.Equal(t, header, AsksToClose([]byte("Host: test\r\n"+header)), want)
	}
}
