package config

import (
	"bytes"
	"os"
	"testing"

	"stampede/internal/testkit"
)

func TestTheCertificateOfACurlCommandTravelsToPods(t *testing.T) {
	pem := testkit.File(t, "c.pem", testkit.Certificate())
	commands := testkit.File(t, "t", "curl https://api.test -E '"+pem+"' --cacert '"+pem+"'")
	here, err := Build(Input{"targets": {{Text: commands}}, "kubernetes": {{Text: "2"}}, "image": {{Text: "i"}}}, Run)
	testkit.NoError(t, err)
	packed, err := here.Pack()
	testkit.NoError(t, err)
	testkit.NoError(t, os.Remove(pem))

	pod, err := Unpack(bytes.NewReader(packed), 0, 2)
	testkit.NoError(t, err)
	testkit.Equal(t, "certificate", pod.Transport.Certificate.Certificate, here.Transport.Certificate.Certificate)
	testkit.Equal(t, "has authorities", pod.Transport.Roots != nil, true)
}
